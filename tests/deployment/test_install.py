"""litscreen installed from a wheel or a git URL works with no checkout in sight."""

import csv
import os
import subprocess
import sys
import zipfile
from importlib.metadata import version

import pytest
import requests

from litscreen.demo.sample import QUESTION, sample_review
from litscreen.demo.service import Service, free_port, is_healthy
from litscreen.labelstudio.question import render_config
from screeners.interface import Question
from tests.support.compose import ROOT


def run(*command, cwd=None):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    [built] = folder.iterdir()
    return built


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    places = {
        "backend/litscreen": "litscreen",
        "models/screeners": "screeners",
        "label_config": "litscreen/label_config",
    }
    expected = {
        f"{inside}/{path.relative_to(ROOT / source)}"
        for source, inside in places.items()
        for path in (ROOT / source).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_the_citation_names_this_version():
    assert f"\nversion: {version('litscreen')}\n" in (ROOT / "CITATION.cff").read_text()


@pytest.mark.slow
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_clean_install_ranks_and_serves(request, source, tmp_path, monkeypatch):
    """Dependencies are installed afresh and unpinned, as a user gets them."""
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    requirement = request.getfixturevalue("wheel") if source == "wheel" else f"git+{ROOT.as_uri()}"
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    run(sys.executable, "-m", "venv", "environment")
    programs = tmp_path / "environment" / "bin"
    run(programs / "pip", "install", "--no-compile", requirement)
    assert "torch" not in run(programs / "pip", "freeze")
    assert "demo" in run(programs / "litscreen", "--help")

    review = sample_review(60)
    search = review.write(tmp_path / "search.jsonl")
    run(programs / "litscreen", "rank", search, "--question", QUESTION, "-o", "ranked.csv")
    with (tmp_path / "ranked.csv").open(encoding="utf-8-sig") as file:
        labels = [review.labels[row["id"]] for row in csv.DictReader(file)]
    assert len(labels) == 60
    assert sum(labels[:20]) > sum(labels[20:])

    port = str(free_port())
    url, command = f"http://127.0.0.1:{port}", [programs / "litscreen", "serve", "--port", port]
    server = Service("serve", command, os.environ, tmp_path / "log", lambda: is_healthy(url))
    config, record = render_config(Question(QUESTION)), review.records[0]
    task = {"id": 1, "data": {"title": record.title, "abstract": record.abstract}}
    try:
        server.start()
        message = {"project": "1.1", "label_config": config, "tasks": [task]}
        reply = requests.post(f"{url}/predict", json=message, timeout=180)
        assert 0 < reply.json()["results"][0]["score"] < 1
        assert requests.get(url, timeout=180).ok
    finally:
        server.stop()
    assert "Traceback" not in server.output()
