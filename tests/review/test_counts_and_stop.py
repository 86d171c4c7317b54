import json
import shutil
from dataclasses import replace
from importlib.resources import files

import pytest

from litscreen.demo.sample import QUESTION
from litscreen.projects.actions import record_stop
from litscreen.projects.connect import connect_project
from litscreen.records.writing import write_records
from litscreen.review.log import Route
from screeners.interface import Question
from tests.support.team import WITH_ABSTRACTS, Project

EASY_STOP = {"recall": 0.6, "confidence": 0.6}
RECORDS = [replace(record, doi=f"10.1000/{record.id}") for record in WITH_ABSTRACTS]


@pytest.fixture
def export(tmp_path):
    def write(name, records, decisions=None):
        path = tmp_path / str(len(list(tmp_path.iterdir()))) / name
        path.parent.mkdir()
        write_records(path, records, decisions and [{"asreview_label": d} for d in decisions])
        return path

    return write


def created(backend, *paths):
    reply = backend.cli("create", *paths, "--question", QUESTION, "--model", "words", "--json")
    return Project(backend, json.loads(reply.stdout)["project"])


def counts(project):
    prisma = project.summary.prisma
    return list(prisma.sources.values()), prisma.duplicates, prisma.pending + prisma.screened


def test_counts_depend_on_neither_name_nor_order_and_a_file_counts_once(backend, export, tmp_path):
    vague = replace(RECORDS[0], id="e", title="Editorial", abstract="", doi="", year="", journal="")
    first, rerun = export("embase.ris", RECORDS[:14]), export("embase.ris", [*RECORDS[2:17], vague])
    renamed = shutil.copy(rerun, tmp_path / "copy.ris")
    project, other = created(backend, first), created(backend, rerun, renamed)

    for path in (rerun, renamed, first):
        backend.cli("add", project.id, path)
    backend.cli("add", other.id, first)

    assert project.summary.prisma.sources == {"embase.ris": 14, "embase.ris, search 2": 16}
    assert (counts(project), counts(other)) == (([14, 16], 12, 18), ([16, 14], 12, 18))


def test_key_papers_and_exports_with_decisions_are_no_search(backend, export, people, tmp_path):
    project = created(backend, export("pubmed.ris", RECORDS[:10]))
    voted = project.screen(people[0], "Include")["task"]
    backend.cli("export", project.id, "-o", own := tmp_path / "own.csv")
    key_papers = export("known.csv", RECORDS[8:11], [1, 1, 1])
    elsewhere = export("asreview.csv", RECORDS[:4], [0, 1, 0, ""])

    for path in (own, key_papers, elsewhere):
        backend.cli("add", project.id, path)

    prisma = project.summary.prisma
    assert prisma.sources == {"pubmed.ris": 10, "Key papers in known.csv": 1}
    assert prisma.duplicates == 0
    assert project.summary.verdict.evidence.found == 1
    assert "own.csv" not in project.export()[voted]["litscreen_sources"]


@pytest.mark.slow
def test_a_record_that_was_open_while_rounds_moved_others_ahead_counts(backend, people):
    project, (a, b, _) = Project.create(backend, 40, mode="blind"), people
    backend.stop()
    for _ in range(8):
        project.screen(a)
    held = b.next_task(project.id)["id"]
    backend.start()
    for _ in range(4):
        project.round()
        project.screen(a)
    project.round()
    unread = [task for task in a.queue(project.id) if not project.state.history.trail(task).answers]

    b.decide(held, "Include")
    b.decide(unread[-1], "Exclude")

    routes = {entry.task_id: entry.route for entry in project.state.entries if entry.votes}
    assert routes.pop(unread[-1]) is Route.OUTSIDE
    assert (len(routes), set(routes.values())) == (13, {Route.RANKING})


def test_votes_from_an_outage_claim_no_suggestion_and_no_model(backend, people):
    project, a = Project.create(backend), people[0]
    before = project.screen(a)["task"]
    project.round()
    backend.stop()
    during = [project.screen(a)["task"] for _ in range(2)]
    backend.start()

    assert project.audit(during[1], "mode", "model", "reached_by") == [
        ("no suggestion", "", "ranking")
    ]
    [(mode, model)] = project.audit(before, "mode", "model")
    assert (mode, "-0-decisions" in model) == ("suggest", True)
    assert "For 2 votes, reviewers were shown no suggestion" in project.methods
    assert "could not be reached while 2 of the ranked records" in project.methods


def test_a_withdrawn_stop_never_revives(backend, people):
    project, a = Project.create(backend, 30, **EASY_STOP), people[0]
    last = project.screen_until_the_rule_is_met(a)[-1]
    record_stop(project.engine, project.id)

    a.edit(last["id"], "Include")
    a.edit(last["id"], "Exclude")

    verdict = project.summary.verdict
    assert verdict.status == "may stop"
    assert "no longer holds, because a decision was changed" in verdict.notes[0]
    assert project.summary.prisma.ineligible_by_automation == 0
    record_stop(project.engine, project.id)
    assert project.summary.verdict.status == "stopped"
    assert "was withdrawn because a decision was changed" in project.methods


@pytest.mark.slow
def test_after_a_stop_added_records_come_first_and_are_named_as_the_cause(backend, export, people):
    project, a = Project.create(backend, RECORDS[:30], **EASY_STOP), people[0]
    project.screen(a)
    connect_project(project.engine, project.id, Question(QUESTION, "Trials only."))
    project.screen_until_the_rule_is_met(a)
    record_stop(project.engine, project.id)
    off_topic = [
        replace(r, title=f"Bees and {r.id}", abstract="Of the bees " * 9) for r in RECORDS[40:47]
    ]

    backend.cli("add", project.id, export("update.ris", off_topic))

    verdict = project.summary.verdict
    assert verdict.explanation.startswith("7 added records are unread")
    assert "because records were added" in verdict.notes[0]
    assert "criteria" not in " ".join(verdict.notes)
    for _ in off_topic:
        assert project.entry(project.screen(a)["task"]).record.title.startswith("Bees")
        project.round()
    assert project.summary.verdict.status == "may stop"


def test_decisions_come_out_after_the_screeners_folder_has_moved(backend, people, tmp_path):
    folder = shutil.copytree(files("screeners") / "weights" / "default", tmp_path / "ours")
    project = Project.create(backend, 3, model=str(folder))
    project.screen(people[0], "Include")
    folder.rename(tmp_path / "moved")

    assert "include: 1" in backend.cli("export", project.id, "-o", tmp_path / "out.csv").stdout
    assert "sought 1" in backend.cli("report", project.id, "-o", tmp_path / "report.html").stdout
