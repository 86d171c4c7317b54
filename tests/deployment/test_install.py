"""litscreen installed from a wheel or a git URL works with no checkout in sight."""

import ast
import csv
import os
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions, version

import pytest
import requests
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from litscreen.demo.sample import QUESTION, sample_review
from litscreen.demo.service import Service, free_port, is_healthy
from litscreen.labelstudio.question import render_config
from screeners.interface import Question
from tests.support.compose import ROOT
from tests.support.requirements import slow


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


def imported_by_the_packages():
    modules = set()
    for path in (*ROOT.glob("backend/**/*.py"), *ROOT.glob("models/**/*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module.partition(".")[0])
    providers = packages_distributions()
    others = modules - sys.stdlib_module_names - {"litscreen", "screeners"}
    return {canonicalize_name(providers.get(module, [module])[0]) for module in others}


def declared(*extras):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    groups = [project["dependencies"], *(project["optional-dependencies"][e] for e in extras)]
    return [Requirement(line) for group in groups for line in group]


def test_what_is_imported_is_declared_and_nothing_else():
    names = {canonicalize_name(each.name) for each in declared("train", "ml-backend")}
    assert imported_by_the_packages() == names


def lowest_versions(folder):
    """A constraints file that holds each dependency at its lower bound."""
    pins = [
        f"{each.name}=={bound.version}\n"
        for each in declared()
        for bound in each.specifier
        if bound.operator == ">="
    ]
    assert len(pins) == len(declared())
    (folder / "lowest.txt").write_text("".join(pins))
    return folder / "lowest.txt"


@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    ("source", "versions"), [("wheel", "newest"), slow("git", "newest"), slow("wheel", "lowest")]
)
def test_a_clean_install_ranks_and_serves(request, source, versions, tmp_path, monkeypatch):
    """Dependencies are installed afresh and without our pins, as a user gets them."""
    if versions == "lowest" and sys.version_info[:2] != (3, 11):
        pytest.skip("needs Python 3.11, which the oldest releases have wheels for")
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    requirement = request.getfixturevalue("wheel") if source == "wheel" else f"git+{ROOT.as_uri()}"
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    run(sys.executable, "-m", "venv", "environment")
    programs = tmp_path / "environment" / "bin"
    options = ["--constraint", lowest_versions(tmp_path)] if versions == "lowest" else []
    run(programs / "pip", "install", "--no-compile", requirement, *options)
    assert "torch" not in run(programs / "pip", "freeze")
    assert "demo" in run(programs / "litscreen", "--help")

    review = sample_review(60)
    search = review.write(tmp_path / "search.jsonl")

    def rank(*options):
        run(programs / "litscreen", "rank", search, "--question", QUESTION, "-o", "o.csv", *options)
        with (tmp_path / "o.csv").open(encoding="utf-8-sig") as file:
            return [row["id"] for row in csv.DictReader(file)]

    order = rank()
    assert order != rank("--model", "words"), "The encoder had no say"
    labels = [review.labels[record] for record in order]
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
