"""The shipped adapters, real Label Studio, Redis, RQ workers and Chromium."""

import math

import pytest

from litscreen.demo.sample import SampleReview, sample_review
from litscreen.rounds.order import SHORTEST_HEAD
from litscreen.rounds.round import run_round_now
from litscreen.rounds.version_scores import load_scores
from litscreen.rounds.versions import list_versions
from litscreen.store.ledger import list_jobs
from litscreen.store.projects import project_by_id
from litscreen.store.rankings import load_ranking
from screeners.adapters.blending import NOT_DECIDED
from tests.finetune import unique_words
from tests.support.browser import log_in
from tests.support.waiting import wait_until

SAMPLE = sample_review(300)
INCLUDES = [record for record in SAMPLE.records if SAMPLE.labels[record.id]][:13]
EXCLUDES = [record for record in SAMPLE.records if not SAMPLE.labels[record.id]][:23]


class Review:
    """A project with ten includes and ten excludes decided."""

    def __init__(self, backend, user, folder, *options):
        self.store = backend.engine.store
        file = SampleReview(INCLUDES + EXCLUDES, SAMPLE.labels).write(folder / "review.jsonl")
        self.id = backend.create(*options, file=file)
        self.key = project_by_id(self.store, self.id).key
        self.tasks = {task["data"]["title"]: task["id"] for task in user.tasks(self.id)}
        for include, exclude in zip(INCLUDES[:10], EXCLUDES, strict=False):
            user.decide(self.tasks[include.title], "Include")
            user.decide(self.tasks[exclude.title], "Exclude")

    def job(self, kind):
        return next((job for job in list_jobs(self.store, self.key) if job.kind == kind), None)

    def wait_for(self, kind):
        def has_ended():
            return (job := self.job(kind)) and job.state not in ("waiting", "running")

        # Training runs at the lowest priority, so a busy machine starves it.
        wait_until(has_ended, f"the {kind} job", timeout=450)
        assert self.job(kind).state == "finished", self.job(kind).message

    def model_version(self):
        return load_ranking(self.store, self.key).model_version


@pytest.mark.slow
def test_start_training_in_the_browser_gives_a_version_whose_score_the_next_task_carries(
    start_backend, label_studio, redis_url, page, tmp_path
):
    backend = start_backend(label_studio, ["rounds encoding", "training"], redis_url=redis_url)
    user = label_studio.admin
    review = Review(backend, user, tmp_path, "--pico-highlights")

    log_in(page, user)
    page.goto(f"{user.url}/projects/{review.id}/settings/ml", wait_until="domcontentloaded")
    page.get_by_label("Machine learning model options").click()
    page.get_by_text("Start Training", exact=True).click()
    page.get_by_role("button", name="Start Training").click()
    review.wait_for("fine-tune")
    review.wait_for("pico")

    (version,) = list_versions(review.store, review.key)
    assert (version.decisions, version.settings["method"]) == (20, "fusion")
    backend.cli("versions", review.id, "--pin", version.name)
    wait_until(lambda: version.name in review.model_version() and not review.job("round").owner)
    wait_until(
        lambda: version.name in user.get("/api/ml/", project=review.id)[0]["model_version"],
        "Label Studio to show the version",
    )

    task_ids = sorted(review.tasks.values())
    scores = load_scores(review.store, project_by_id(review.store, review.id), version, task_ids)
    unread = {
        task: log_odds
        for task, log_odds, taught in zip(task_ids, scores.log_odds, scores.taught, strict=True)
        if taught == NOT_DECIDED
    }
    task = user.next_task(review.id)
    (prediction,) = task["predictions"]
    assert task["id"] == max(unread, key=unread.get)
    assert version.name in prediction["model_version"]
    assert prediction["score"] == pytest.approx(1 / (1 + math.exp(-unread[task["id"]])))
    highlighted = {label for r in prediction["result"] for label in r["value"].get("labels", ())}
    assert {"Population", "Intervention", "Outcome"} <= highlighted

    page.goto(f"{user.url}/projects/{review.id}/data?labeling=1", wait_until="domcontentloaded")
    page.get_by_text(f"relevant ({min(prediction['score'], 0.99):.0%})").wait_for()


@pytest.mark.slow
def test_a_fine_tune_delays_no_round_survives_a_killed_worker_and_can_be_cancelled(
    start_backend, label_studio, redis_url, tmp_path
):
    backend = start_backend(label_studio, ["rounds encoding", "training"], redis_url=redis_url)
    user = label_studio.admin
    review = Review(backend, user, tmp_path)

    def is_training():
        job = review.job("fine-tune")
        return job.state == "running" and job.message.startswith(("Validating", "Training"))

    backend.cli("finetune", review.id, "--epochs", 5000, "--background")
    wait_until(is_training, "training")
    user.decide(review.tasks[EXCLUDES[-1].title], "Exclude")
    wait_until(lambda: "21-decisions" in review.model_version(), "a round during training")
    assert is_training()
    backend.cli("finetune", review.id, "--cancel")
    wait_until(lambda: review.job("fine-tune").state == "cancelled", "the cancellation")

    backend.cli("finetune", review.id, "--epochs", 40, "--background")
    wait_until(is_training, "training")
    backend.workers[1].kill()
    assert list_versions(review.store, review.key) == []
    backend.add_worker("training")
    review.wait_for("fine-tune")
    (version,) = list_versions(review.store, review.key)
    assert (version.number, version.settings["epochs"]) == (1, 40)


@pytest.mark.slow
def test_a_promoted_version_reorders_the_queue_until_it_is_rolled_back(
    backend, label_studio, tmp_path
):
    user, review, decided = label_studio.admin, unique_words.REVIEW, unique_words.DECIDED
    project = backend.create("--model", "words", file=review.write(tmp_path / "review.jsonl"))
    by_title = {task["data"]["title"]: task["id"] for task in user.tasks(project)}
    labels = {by_title[record.title]: review.labels[record.id] for record in review.records}
    for task in list(labels)[:decided]:
        user.decide(task, "Include" if labels[task] else "Exclude")
    unread = set(list(labels)[decided:])

    def head():
        return [task for task in user.queue(project) if task in unread][:SHORTEST_HEAD]

    def model_version():
        return user.get("/api/ml/", project=project)[0]["model_version"]

    key = project_by_id(backend.engine.store, project).key
    run_round_now(backend.engine, key, full=True)
    by_the_learner = head()
    assert not all(map(labels.get, by_the_learner))

    assert "Better when blended" in backend.cli("finetune", project).stdout
    wait_until(lambda: "finetuned-v1-blend" in model_version(), "the blend to be named")
    wait_until(lambda: all(map(labels.get, head())), "the queue to follow the blend")

    backend.cli("versions", project, "--roll-back")
    wait_until(lambda: "finetuned" not in model_version(), "the active learner to be named")
    wait_until(lambda: head() == by_the_learner, "the queue to follow the learner")
