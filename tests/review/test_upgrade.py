"""A review that the release of store format 0001 really ran, opened by today's code."""

import csv
import json
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from litscreen.demo.sample import QUESTION
from litscreen.records.writing import write_records
from tests.support.backend import Backend
from tests.support.label_studio import decision_result
from tests.support.team import WITH_ABSTRACTS, Project, conflicts_project
from tests.support.waiting import wait_until

RELEASE = "37b836c"
RECORDS = [replace(record, doi=f"10.1000/{record.id}") for record in WITH_ABSTRACTS[:20]]
FINAL = {"final": "Final decision"}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The value of PYTHONPATH that runs it."""
    folder = tmp_path_factory.mktemp("release")
    command = ["git", "-C", Path(__file__).parents[2], "archive", RELEASE]
    archive = subprocess.run(command, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs commit {RELEASE} in the repository's history")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return f"{folder / 'backend'}:{folder / 'models'}"


def screen_with_the_release(backend, people, folder):
    a, b, c = people
    for name, records in (("pubmed.ris", RECORDS[:14]), ("update.ris", RECORDS[10:])):
        write_records(folder / name, records)
    project = backend.create("--reviewers", 2, "--model", "words", file=folder / "pubmed.ris")

    def first(choice):
        task = a.next_task(project)["id"]
        return task, a.skip(task) if choice == "skip" else a.decide(task, choice)

    b.decide(first("Include")[0], "Include", note="A trial")
    b.decide(first("Exclude")[0], "Exclude", reasons=["Off topic"])
    (third, _), (own, by_a), (others, _), (blind, _) = (first("Include") for _ in range(4))
    b.decide(third, "Exclude"), b.decide(own, "Exclude")
    by_b = b.decide(others, "Exclude")
    b.decide(blind, "Exclude", **FINAL)
    b.decide(first("skip")[0], "Maybe", **FINAL)
    backend.cli("status", project)
    c.decide(third, "Exclude", reasons=["Wrong outcome"], **FINAL)
    a.edit(by_a["id"], "Exclude", **FINAL)
    a.edit(by_b["id"], "Include", **FINAL)
    backend.cli("add", project, folder / "update.ris")
    a.delete(f"/api/tasks/{a.queue(project)[-1]}/")
    backend.cli("set", project, "--recall", 0.9)
    backend.cli("stop", project, "--anyway")
    return project, others


def figures(backend, project, path, **settings):
    status = json.loads(backend.cli("status", project, "--json", **settings).stdout)
    backend.cli("export", project, "-o", path, **settings)
    with path.open(encoding="utf-8-sig", newline="") as file:
        columns = [
            f"litscreen_{name}" for name in ("decision", "reasons", "notes", "sources", "time")
        ]
        rows = {row["id"]: [row[name] for name in columns] for row in csv.DictReader(file)}
    added_since = {"registers": [], "columns": [], "full_text": None, "studies": None}
    status["prisma"] = added_since | status["prisma"]
    kept = ("prisma", "decisions", "agreement", "exclusion_reasons", "question", "recall_curve")
    return rows, status["stopping"]["status"], {name: status[name] for name in kept}


@pytest.mark.parametrize("database", ["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def test_it_opens_with_the_same_decisions_and_counts_and_screening_goes_on(
    database, release, label_studio, people, tmp_path, request
):
    url = request.getfixturevalue("postgres_url") if database == "postgresql" else ""
    backend, (a, b, c) = Backend(tmp_path, label_studio, database_url=url), people
    request.addfinalizer(backend.close)
    current = backend.environment.get("PYTHONPATH", "")
    backend.environment["PYTHONPATH"] = release
    backend.start()
    number, overwritten = screen_with_the_release(backend, people, tmp_path)
    before = figures(backend, number, tmp_path / "before.csv")
    assert (before[1], before[2]["prisma"]["screened"]) == ("stopped", 7)
    assert "Final decision" in a.get(f"/api/projects/{number}/")["label_config"]
    backend.stop()

    backend.environment["PYTHONPATH"] = current
    offline = figures(backend, number, tmp_path / "offline.csv", label_studio_token="")
    backend.start()
    project = Project(backend, number)
    project.round()

    assert offline == figures(backend, number, tmp_path / "after.csv") == before
    assert project.state.question.text == QUESTION
    assert "the recall target was changed from 95% to 90%" in project.methods
    row = project.export()[overwritten]
    assert (row[f"litscreen_vote ({b.email})"], row["litscreen_settled_by"]) == ("exclude", a.email)
    backend.cli("add", number, tmp_path / "pubmed.ris")
    assert project.summary.prisma.identified == before[2]["prisma"]["identified"]
    assert 'whenChoiceValue="retired"' in a.get(f"/api/projects/{number}/")["label_config"]

    task = project.screen(a, "Include")["task"]
    b.annotate(task, decision_result("Exclude", **FINAL))
    assert project.entry(task).decision == "conflict"
    c.decide(c.next_task(conflicts_project(project.engine, number))["id"], "Include")
    assert (project.entry(task).decision, project.entry(task).drawn) == ("include", True)
    wait_until(lambda: "no longer holds" in project.summary.verdict.notes[0])
