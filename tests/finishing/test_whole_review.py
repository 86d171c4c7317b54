"""From several exports through two simulated reviewers to the report, in real Label Studio."""

import csv
import json
from dataclasses import replace
from itertools import count

import pytest

from litscreen.demo.sample import QUESTION, sample_review
from litscreen.projects.overview import load_overview
from litscreen.projects.terminal import status_json
from litscreen.records.writing import write_records
from litscreen.store.projects import project_by_id
from tests.finishing.reviews import svg_text
from tests.support.team import conflicts_project
from tests.support.waiting import wait_until

INCLUDES, EXCLUDES, DUPLICATES = 10, 26, 6


def write_exports(folder):
    """Three overlapping searches. Returns their files, and whether each title is an include."""
    sample = sample_review(400)
    complete = [record for record in sample.records if record.abstract]
    includes = [record for record in complete if sample.labels[record.id]][:INCLUDES]
    excludes = [record for record in complete if not sample.labels[record.id]][:EXCLUDES]
    for place, title in enumerate(["Corrosion of steel bridges", "Tax law in medieval Flanders"]):
        excludes[place] = replace(excludes[place], title=title, abstract="")
    records = sorted(includes + excludes, key=lambda record: record.title[::-1])
    records = [replace(record, doi=f"10.0000/{record.id}") for record in records]
    searches = {
        "pubmed.ris": records[:18],
        "embase.csv": records[15:30],
        "trials.xlsx": records[27:],
    }
    for name, found in searches.items():
        write_records(folder / name, found)
    truth = {record.title: sample.labels[record.id] for record in records}
    return [folder / name for name in searches], truth


class Team:
    def __init__(self, backend, label_studio, project, truth):
        self.backend, self.project, self.truth = backend, project, truth
        self.first, self.second = label_studio.new_reviewer(), label_studio.new_reviewer()
        self.read = []

    def screen_one(self, disagree=False):
        """Both reviewers take their next record from Label Studio, and the round is awaited."""
        for reviewer in (self.first, self.second):
            task = reviewer.next_task(self.project)
            include = self.truth[task["data"]["title"]] != (disagree and reviewer is self.second)
            reasons = () if include else ["Wrong population"]
            reviewer.decide(task["id"], "Include" if include else "Exclude", reasons=reasons)
        self.read.append(task)
        return wait_until(self._caught_up, "the round and its upkeep")

    def _caught_up(self):
        engine = self.backend.engine
        status = status_json(load_overview(engine, project_by_id(engine.store, self.project)))
        voted = status["decided"] + status["decisions"]["conflict"]
        idle = all(job["state"] == "finished" for job in status["jobs"])
        return status if idle and voted == len(self.read) else None


@pytest.mark.slow
def test_a_double_screened_review_from_exports_to_report(backend, label_studio, tmp_path):
    files, truth = write_exports(tmp_path)
    options = ["--question", QUESTION, "--reviewers", 2, "--recall", 0.6, "--model", "words"]
    project = json.loads(backend.cli("create", *files, *options, "--json").stdout)["project"]
    team, admin = Team(backend, label_studio, project, truth), label_studio.admin

    for turn in count():
        status = team.screen_one(disagree=turn == 1)
        if status["stopping"]["status"] != "continue":
            break
    assert status["stopping"]["status"] == "held"
    assert status["stopping"]["to_do"][0] == "Settle 1 conflict."
    assert status["stopping"]["evidence"]["read"] == len(team.read) - 1
    assert "open conflict" in backend.cli("stop", project, "--anyway", check=False).stderr

    disputed = team.read[1]
    conflicts = conflicts_project(backend.engine, project)
    served = admin.next_task(conflicts)
    assert served["data"]["title"] == disputed["data"]["title"]
    right = "Include" if truth[disputed["data"]["title"]] else "Exclude"
    admin.decide(served["id"], right)
    assert admin.next_task(conflicts) is None

    for _ in range(sum(len(group["unread_task_ids"]) for group in status["at_risk"])):
        team.screen_one()
    titles = {task["data"]["title"] for task in team.read}
    assert {"Corrosion of steel bridges", "Tax law in medieval Flanders"} <= titles

    assert "get 2 records" in backend.cli("check", project, "random", "--size", 2, "--yes").stdout
    assert "only once" in backend.cli("check", project, "random", "--yes", check=False).stderr
    team.screen_one()
    status = team.screen_one()
    assert status["random_check"]["recall_bound"] is not None
    assert status["stopping"]["status"] == "may stop"

    backend.cli("stop", project)
    methods = backend.cli("report", project, "-o", tmp_path / "report.html").stdout
    status = json.loads(backend.cli("status", project, "--json").stdout)
    read, found = len(team.read), sum(truth[task["data"]["title"]] for task in team.read)
    unread = INCLUDES + EXCLUDES - read
    assert unread > 0
    assert found >= 0.6 * INCLUDES
    assert status["prisma"] == {
        "sources": {"pubmed.ris": 18, "embase.csv": 15, "trials.xlsx": 9},
        "identified": 42,
        "duplicates": DUPLICATES,
        "ineligible_by_automation": unread,
        "removed_otherwise": 0,
        "pending": 0,
        "screened": read,
        "excluded": read - found,
        "sought": found,
        "imported": 0,
        "registers": [],
        "columns": [],
        "full_text": None,
        "studies": None,
    }
    assert status["agreement"]["observed"] == (read - 1) / read
    for part in ["(blind mode)", "It was met", f"{unread} records were left unread"]:
        assert part in methods
    assert f"automation tools* (n = {unread})" in svg_text(tmp_path / "report-prisma.svg")
    assert "Wrong population" in (tmp_path / "report.html").read_text("utf-8")

    with (tmp_path / "report-audit.csv").open(encoding="utf-8") as file:
        audit = list(csv.DictReader(file))
    assert len(audit) == 2 * read + 1
    assert {row["reviewer"] for row in audit} == {admin.email, team.first.email, team.second.email}
    ranked = [row for row in audit if row["reached_by"] == "ranking"]
    assert len(ranked) == 2 * status["stopping"]["evidence"]["read"]
    for column in ("model", "created", "probability_before_first_vote"):
        assert all(row[column] for row in ranked), column
    assert [row["reached_by"] for row in audit[-4:]] == ["random check"] * 4

    write_records(tmp_path / "update.ris", sample_review(2, seed=5).records)
    backend.cli("add", project, tmp_path / "update.ris")
    text = " ".join(backend.cli("status", project).stdout.split())
    assert "Keep screening" in text
    assert "no longer holds, because records were added" in text
