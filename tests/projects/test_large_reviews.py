"""What a step asks of Label Studio follows what has changed, and not the size of the review."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from types import SimpleNamespace

import pytest

from litscreen import Project as Review
from litscreen.config import Config
from litscreen.demo.sample import QUESTION, SampleReview, sample_review
from litscreen.engine import open_engine
from litscreen.labelstudio import changes
from litscreen.projects import sending
from litscreen.records.record import Choice, ImportedDecision, Record
from litscreen.rounds.round import run_round_now
from litscreen.rounds.state import load_state
from litscreen.store.rankings import load_ranking
from screeners.errors import ScreeningError
from tests.support.proxy import Proxy
from tests.support.team import Project

RECORDS = sample_review(450).records


class Watched(Proxy):
    """As under uWSGI, replies have no Date header."""

    def __init__(self, backend, label_studio):
        super().__init__(label_studio.url)
        self.engine = open_engine(Config(**backend.settings | {"label_studio_url": self.url}))
        self.handle = self.noted
        self.clear()

    def clear(self):
        self.calls, self.tasks_read = [], 0

    def noted(self, call):
        reply = self.forward(call)
        del reply.headers["Date"]
        self.calls.append(f"{call.method} {call.path}")
        if call.path.startswith("/api/tasks/?") and "data" in call.path.partition("query")[0]:
            self.tasks_read += len(reply.json()["tasks"])
        return reply

    def count(self, start):
        return sum(call.startswith(start) for call in self.calls)


@pytest.fixture(scope="module")
def backend(start_module_backend, label_studio):
    return start_module_backend(label_studio, reconcile_seconds=3600)


@pytest.fixture
def watched(backend, label_studio, monkeypatch):
    monkeypatch.setattr(changes, "LOOK_BACK", timedelta(0))
    with Watched(backend, label_studio) as proxy:
        yield proxy


def unheard(project, admin):
    """Only the test's own rounds run then."""
    for webhook in admin.get("/api/webhooks/", project=project.id):
        admin.delete(f"/api/webhooks/{webhook['id']}/")
    project.round()
    return project


@pytest.fixture(scope="module")
def large(backend, label_studio):
    return unheard(Project.create(backend, RECORDS), label_studio.admin)


def test_an_export_reads_only_what_has_changed(watched, large, label_studio, tmp_path):
    run_round_now(watched.engine, large.row.key)
    vote = large.screen(label_studio.admin, "Include")
    watched.clear()

    Review.open(large.id, engine=watched.engine).export(tmp_path / "out.jsonl")

    rows = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [r["litscreen_task"] for r in rows if r["litscreen_decision"] == "include"] == [
        vote["task"]
    ]
    assert 1 <= watched.tasks_read <= 10


def test_votes_that_leave_no_stamp_are_found_while_people_screen(watched, large, label_studio):
    admin = label_studio.admin
    vote, chosen = large.screen(admin, "Maybe"), admin.queue(large.id)[100:103]
    body = {"selectedItems": {"all": False, "included": chosen}, "source_annotation_id": vote["id"]}
    admin.post("/api/dm/actions", body, id="propagate_annotations", project=large.id)

    entries = Review.open(large.id, engine=watched.engine).state().entries

    assert {e.task_id for e in entries if e.decision == "maybe"} == {vote["task"], *chosen}
    assert watched.tasks_read <= 20


def test_a_command_leaves_a_large_review_to_the_worker(watched, large, label_studio, monkeypatch):
    monkeypatch.setattr("litscreen.rounds.round.SLOW_TO_PREPARE", 100)
    monkeypatch.setattr("litscreen.rounds.round.PATIENCE_SECONDS", 60)
    key = large.row.key
    before = load_ranking(watched.engine.store, key).model_version
    large.screen(label_studio.admin, "Exclude")

    run_round_now(watched.engine, key)

    assert load_ranking(watched.engine.store, key).model_version != before
    assert watched.calls == []


def test_deleted_tasks_are_found_without_reading_the_rest(watched, large, label_studio):
    admin, key, store = label_studio.admin, large.row.key, watched.engine.store
    large.screen(admin, "Exclude")
    run_round_now(watched.engine, key)
    before = load_ranking(store, key).probabilities_by_task()
    last = admin.queue(large.id)[-1]
    admin.delete(f"/api/tasks/{last}/")
    watched.clear()

    run_round_now(watched.engine, key)

    del before[last]
    assert {entry.task_id for entry in load_state(store, key).entries} == before.keys()
    assert load_ranking(store, key).probabilities_by_task() == pytest.approx(before)
    assert watched.tasks_read <= changes.USUAL_MOST + 10
    assert not watched.count("GET /api/predictions/?project")

    many = sorted(before)[::7]
    chosen = {"selectedItems": {"all": False, "included": many}}
    admin.post("/api/dm/actions", chosen, id="delete_tasks", project=large.id)
    run_round_now(watched.engine, key)
    assert {e.task_id for e in load_state(store, key).entries} == before.keys() - set(many)
    assert set(load_ranking(store, key).task_ids) == before.keys() - set(many)


def test_earlier_decisions_cost_no_request_each_with_two_reviewers(watched, label_studio):
    earlier = ImportedDecision(Choice.EXCLUDE, "another tool")
    records = [replace(r, imported=earlier) if n % 10 else r for n, r in enumerate(RECORDS[:60])]

    project = Project.create(watched, records, reviewers=2)

    assert watched.count("PATCH /api/tasks/") <= 2
    found = {
        (bool(task["annotations"]), task["overlap"], task["is_labeled"])
        for task in label_studio.admin.tasks(project.id)
    }
    assert found == {(True, 1, True), (False, 2, False)}
    assert project.row.settings.reviewers == 2
    assert project.summary.decisions == {"exclude": 54, "unread": 6}


def test_a_second_reviewer_reopens_no_earlier_decision(watched, label_studio):
    admin, earlier = label_studio.admin, ImportedDecision(Choice.EXCLUDE, "another tool")
    records = [r if n % 5 else replace(r, imported=earlier) for n, r in enumerate(RECORDS[:25])]
    project = unheard(Project.create(watched, records), admin)
    watched.clear()

    Review.open(project.id, engine=watched.engine).set(reviewers=2)

    found = {
        (bool(t["annotations"]), t["overlap"], t["is_labeled"]) for t in admin.tasks(project.id)
    }
    assert found == {(True, 1, True), (False, 2, False)}
    assert watched.count("PATCH /api/tasks/") <= 5


def test_what_was_deleted_is_counted_as_it_was(watched, label_studio, tmp_path):
    admin, found = label_studio.admin, [r for r in RECORDS if r.abstract][:8]
    first = SampleReview(found, {}).write(tmp_path / "2025.jsonl")
    again = SampleReview(found[::-1], {}).write(tmp_path / "2026.jsonl")
    review = Review.create([first, again], QUESTION, model="words", engine=watched.engine)
    read, unread, *_ = admin.queue(review.id)
    admin.decide(read, "Include")
    review.state()

    for task in (read, unread):
        admin.delete(f"/api/tasks/{task}/")

    removed = review.state().history.removed
    assert {gone.removal.task: gone.was_unread for gone in removed} == {read: False, unread: True}
    review.add(again)
    counts = review.overview().summary.prisma
    assert (counts.identified, counts.duplicates) == (16, 8)


def test_a_search_that_is_run_again_leaves_its_tasks_alone(watched, label_studio, tmp_path):
    admin, found = label_studio.admin, [r for r in RECORDS if r.abstract][:31]
    first = SampleReview(found[:30], {}).write(tmp_path / "2025.jsonl")
    again = SampleReview(found[::-1], {}).write(tmp_path / "2026.jsonl")
    review = Review.create(first, QUESTION, model="words", engine=watched.engine)
    watched.clear()

    assert review.add(again).known == 30

    assert not watched.count("PATCH /api/tasks/")
    assert (
        sum(t["data"]["source"] == "2025.jsonl; 2026.jsonl" for t in admin.tasks(review.id)) == 30
    )
    task = admin.decide(admin.tasks(review.id)[0]["id"], "Include")["task"]
    assert review.add(again).added == 0
    entries = review.state(full=True).entries
    assert sorted(len(entry.record.sources) for entry in entries) == [1] + 30 * [2]
    assert [file.records for file in review.overview().summary.files] == [30, 31]

    later = entries[0].record.sources[1]
    review.separate(task, later.digest, later.position)
    entries = review.state(full=True).entries
    assert sorted(len(entry.record.sources) for entry in entries) == 3 * [1] + 29 * [2]
    assert [file.records for file in review.overview().summary.files] == [30, 31]


def test_a_large_import_carries_its_rank_rows(watched, label_studio, monkeypatch, tmp_path):
    monkeypatch.setattr(sending, "LARGE_POOL", 50)
    monkeypatch.setattr(sending, "IMPORTED_TOGETHER", 25)

    project = Project.create(watched, RECORDS[:60])

    assert not any("import/predictions" in call for call in watched.calls)
    ranking = load_ranking(watched.engine.store, project.row.key)
    assert label_studio.admin.queue(project.id) == ranking.best_first.tolist()

    stray = Record("x", "Corrosion of steel pipelines", "We measured pitting in buried steel. " * 9)
    file = SampleReview([stray], {}).write(tmp_path / "stray.jsonl")
    Review.open(project.id, engine=watched.engine).add(file)
    queue = label_studio.admin.queue(project.id)
    assert queue.index(max(queue)) > 30


def test_rank_rows_outlast_a_proxy_that_gives_up(watched, label_studio):
    def impatient(call):
        reply = watched.noted(call)
        if "import/predictions" in call.path:
            reply.status_code = 504
        return reply

    watched.handle = impatient
    assert len(label_studio.admin.queue(Project.create(watched, 12).id)) == 12


def test_the_enterprise_edition_is_refused_before_anything_is_made(watched):
    def as_enterprise(call):
        reply = watched.noted(call)
        reply._content = reply.content.replace(b'"Community"', b'"Enterprise"')
        return reply

    watched.handle = as_enterprise
    with pytest.raises(ScreeningError, match="Enterprise edition"):
        Project.create(watched, 12)
    assert not watched.count("POST")


def sizes_by_project(admin):
    listed = admin.get("/api/projects/", page_size=1000, include="id,task_number")
    return {project["id"]: project["task_number"] for project in listed["results"]}


def test_a_request_that_label_studio_starts_over_makes_nothing_twice(watched, label_studio):
    def as_when_busy(call):
        if call.method == "POST" and re.match(r"/api/projects/($|\d+/import\?)", call.path):
            watched.forward(call)
        return watched.noted(call)

    watched.handle, before = as_when_busy, sizes_by_project(label_studio.admin)
    project = Project.create(watched, 12)

    assert sizes_by_project(label_studio.admin) == before | {project.id: 12}


def test_the_same_create_twice_at_once_makes_two_whole_projects(backend, label_studio):
    def create(_):
        own = SimpleNamespace(engine=open_engine(Config(**backend.settings)))
        return Project.create(own, 30).id

    before = sizes_by_project(label_studio.admin)
    first, second = ThreadPoolExecutor(2).map(create, range(2))

    assert first != second
    assert sizes_by_project(label_studio.admin) == before | {first: 30, second: 30}
