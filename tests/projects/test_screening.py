"""The main job in real Label Studio: create, screen, and see the order follow."""

import time

import pytest

from litscreen.demo.sample import CRITERIA, QUESTION, sample_review
from litscreen.gateway.inbox import SETTLE_SECONDS
from litscreen.projects.state import find_project
from litscreen.rounds.state import load_state
from litscreen.store.ledger import list_jobs
from tests.support.browser import open_stream
from tests.support.waiting import wait_until

OTHER_TOPIC = [
    f'{{"id": "bee{n}", "title": "Honeybee colonies and pesticide {n}", '
    '"abstract": "Pesticide exposure reduced foraging in honeybee colonies."}\n'
    for n in ("one", "two", "three", "four", "five")
]


@pytest.fixture(scope="module")
def backend(start_module_backend, label_studio):
    return start_module_backend(label_studio, reconcile_seconds=3600)


@pytest.fixture
def records(tmp_path):
    """The sample, and five records on bees that the question puts last."""
    path = sample_review(40, seed=1).write(tmp_path / "records.jsonl")
    path.write_text(path.read_text() + "".join(OTHER_TOPIC))
    return path


class Review:
    def __init__(self, backend, user, project):
        self.user, self.id = user, project
        self.engine = backend.engine
        self.titles = {task["id"]: task["data"]["title"] for task in user.tasks(project)}
        self.bees = [task for task, title in self.titles.items() if "Honeybee" in title]

    def state(self):
        return load_state(self.engine.store, find_project(self.engine, self.id).key)

    def first_unread(self):
        read = {task["id"] for task in self.user.tasks(self.id) if task["annotations"]}
        return next(task for task in self.user.queue(self.id) if task not in read)

    def wait_for_bees(self, first):
        wait_until(lambda: (self.first_unread() in self.bees) == first, "the order to change")

    def teach_bees(self):
        """Exclude the top of the queue and include two records on bees."""
        made = [self.user.decide(self.user.next_task(self.id)["id"], "Exclude") for _ in range(4)]
        return made + [self.user.decide(task, "Include") for task in self.bees[:2]]


def text_of(task, tag):
    [shown] = task["predictions"]
    return [result["value"] for result in shown["result"] if result["from_name"] == tag]


@pytest.mark.parametrize("runner", ["serve", "rq"])
def test_decisions_edits_and_deletions_reorder_the_queue(runner, request, label_studio, records):
    if runner == "rq":
        services = {
            name: request.getfixturevalue(f)
            for name, f in [("redis_url", "redis_url"), ("database_url", "postgres_url")]
        }
        backend = request.getfixturevalue("start_backend")(label_studio, workers=[""], **services)
    else:
        backend = request.getfixturevalue("backend")
    admin = label_studio.admin
    review = Review(backend, admin, backend.create(file=records))

    first = admin.next_task(review.id)
    best = max(review.state().entries, key=lambda entry: entry.probability)
    assert first["id"] == best.task_id
    assert "relevant" in text_of(first, "suggestion")[0]["text"][0]
    assert text_of(first, "evidence")
    assert not text_of(first, "decision")

    made = review.teach_bees()
    review.wait_for_bees(first=True)
    drawn = {entry.task_id for entry in review.state().entries if entry.drawn}
    assert drawn >= {annotation["task"] for annotation in made[:4]}
    assert review.bees[0] not in drawn

    for annotation in made[4:]:
        admin.edit(annotation["id"], "Exclude")
    review.wait_for_bees(first=False)

    for annotation in made:
        admin.undo(annotation["id"])
    wait_until(lambda: review.first_unread() == first["id"], "the first order to return")


def test_a_reviewer_screens_with_two_keys_and_sees_the_order_change(
    backend, label_studio, records, page
):
    admin = label_studio.admin
    review = Review(backend, admin, backend.create("--criteria", CRITERIA, file=records))
    at_first = admin.queue(review.id)
    for task in review.bees[:2]:
        admin.decide(task, "Include")
    open_stream(page, admin, review.id)
    heading, served = page.locator(".record h2"), []

    page.get_by_text(QUESTION).wait_for()
    page.get_by_text(CRITERIA.splitlines()[0]).wait_for()
    page.locator(".suggestion").get_by_text("relevant (").wait_for()
    while "Honeybee" not in (title := heading.inner_text()):
        served.append(title)
        page.keyboard.press("e")
        page.get_by_text("Wrong population").wait_for()
        page.keyboard.press("1")
        page.keyboard.press("Enter")
        wait_until(lambda title=title: heading.inner_text() != title, "the next record")
        wait_until(
            lambda: sum(bool(e.votes) for e in review.state().entries) == 2 + len(served), "a round"
        )

    assert len(served) < 15 < min(at_first.index(task) for task in review.bees)
    votes = [vote for entry in review.state().entries for vote in entry.votes]
    assert [vote.reasons for vote in votes if vote.choice == "exclude"] == [
        ("Wrong population",)
    ] * len(served)


def test_editing_the_question_reranks(backend, label_studio, records):
    admin = label_studio.admin
    review = Review(backend, admin, backend.create(file=records))
    config = admin.get(f"/api/projects/{review.id}/")["label_config"]

    edited = config.replace(QUESTION, "Do pesticides harm honeybee colonies?")
    admin.patch(f"/api/projects/{review.id}/", {"label_config": edited})

    review.wait_for_bees(first=True)
    assert "honeybee" in review.state().question.text


def test_start_training_finds_decisions_whose_webhooks_were_lost(backend, label_studio, records):
    admin = label_studio.admin
    review = Review(backend, admin, backend.create(file=records))
    time.sleep(3 * SETTLE_SECONDS)
    wait_until(
        lambda: all(job.state == "finished" for job in list_jobs(review.engine.store)), "rest"
    )
    [webhook] = admin.get("/api/webhooks/", project=review.id)
    admin.patch(f"/api/webhooks/{webhook['id']}/", {"is_active": False})
    review.teach_bees()

    admin.start_training(review.id)

    review.wait_for_bees(first=True)
    assert admin.get("/api/webhooks/", project=review.id)[0]["is_active"]


def test_a_task_imported_in_label_studio_joins_the_ranking(backend, label_studio):
    admin = label_studio.admin
    project = backend.create(count=10)
    task = {"title": QUESTION, "abstract": f"A randomised controlled trial. {QUESTION}"}
    [added] = admin.post(f"/api/projects/{project}/import", [task], return_task_ids="true")[
        "task_ids"
    ]
    wait_until(lambda: added in admin.queue(project)[:5], "the new task to be ranked")


def test_settings_that_break_the_ranking_are_put_right(backend, label_studio):
    admin, project = label_studio.admin, backend.create(count=10)
    path = f"/api/projects/{project}/"

    admin.patch(path, {"sampling": "Sequential sampling", "show_collab_predictions": False})

    wait_until(lambda: admin.get(path)["model_version"] == "litscreen", "the repair")
    wait_until(lambda: admin.get(path)["sampling"] == "Uncertainty sampling", "the repair")
    assert "mode: blind" in backend.cli("set", project).stdout
    assert not admin.next_task(project)["predictions"]

    backend.cli("set", project, "--mode", "prefill")
    assert text_of(admin.next_task(project), "decision")


@pytest.mark.parametrize("reviewers", [1, 2])
def test_imported_decisions_teach_and_are_not_served(backend, label_studio, tmp_path, reviewers):
    file = tmp_path / "earlier.csv"
    rows = [
        ("Honeybee foraging", 1),
        ("Exercise for depression", 0),
        ("Depression and exercise in adults", ""),
        ("Honeybee foraging in spring", ""),
    ]
    file.write_text(
        "title,asreview_label\n" + "".join(f"{title},{label}\n" for title, label in rows)
    )
    admin = label_studio.admin
    review = Review(backend, admin, backend.create("--reviewers", reviewers, file=file))
    colleague, served = label_studio.new_reviewer(), []

    while task := colleague.next_task(review.id):
        served.append(task["data"]["title"])
        colleague.skip(task["id"])

    assert sorted(served) == [rows[2][0], rows[3][0]]
    assert "-2-decisions" in review.state().model_version
    assert [entry.decision for entry in review.state().entries][:2] == ["include", "exclude"]
