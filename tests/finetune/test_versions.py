"""The job and what rounds serve from it, on a real store and with no Label Studio."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
import requests
from click.testing import CliRunner
from sqlalchemy import select

from litscreen.cli import main
from litscreen.demo.sample import QUESTION
from litscreen.engine import open_engine
from litscreen.finetune import highlights, starting
from litscreen.finetune.job import decisions_in_order
from litscreen.labelstudio.question import render_config
from litscreen.projects.overview import job_lines
from litscreen.records.record import Choice, Record
from litscreen.review.log import Vote
from litscreen.rounds import versions
from litscreen.rounds.round import run_round_now
from litscreen.rounds.version_scores import load_scores
from litscreen.store import projects
from litscreen.store.lease import RunningJob, try_claim
from litscreen.store.ledger import cancel_job, due_jobs, finish, get_job, request_job
from litscreen.store.log import amend, append, set_connected
from litscreen.store.rankings import load_ranking
from litscreen.store.tables import ModelVersion, PicoSpans
from litscreen.store.tasks import delete_tasks, save_records
from litscreen.store.vectors import content_hash
from litscreen.worker import following
from litscreen.worker.run import run_job
from screeners.adapters.blending import calibrated_log_odds
from screeners.adapters.screener import AdapterScreener
from screeners.errors import ScreeningError
from screeners.interface import Question
from screeners.metrics import auc
from tests.finetune import tiny, unique_words
from tests.support.backend import Backend

KEY = "1.1800000000"
TASKS = range(1, 151)


class Team:
    def __init__(self, settings, records=tiny.SAMPLE.records):
        self.engine = open_engine()
        self.store, self._votes = self.engine.store, 0
        question = Question(QUESTION)
        project = projects.ensure_project(self.store, KEY, render_config(question), connected=True)
        chosen = {"model": "words", "fine_tune_options": settings}
        amend(self.store, project, chosen, question=question)
        save_records(self.store, KEY, dict(zip(TASKS, records, strict=False)))

    @property
    def project(self):
        return projects.get_project(self.store, KEY)

    @property
    def versions(self):
        return versions.list_versions(self.store, KEY)

    def decide(self, tasks, is_include=lambda task: task % 3 == 0):
        for task in tasks:
            self._votes += 1
            choice, at = Choice.INCLUDE if is_include(task) else Choice.EXCLUDE, datetime.now(UTC)
            vote = Vote(
                at=at, began=at, task=task, annotation=self._votes, reviewer="a", choice=choice
            )
            append(self.store, KEY, [vote])

    def run(self, kind="fine-tune", **settings):
        job_id = request_job(self.store, KEY, kind, {"settings": settings})
        run_job(self.engine, job_id)
        return get_job(self.store, job_id)

    def served(self):
        run_round_now(self.engine, KEY)
        return load_ranking(self.store, KEY)

    def promote(self, number):
        """These decisions follow no rule that a screener could learn, so none wins by itself."""
        with self.store.transaction() as session:
            row = session.get_one(ModelVersion, (KEY, number))
            row.promoted, row.validation = True, row.validation | {"weight": 0.5}


@pytest.fixture
def team(tiny_settings):
    return Team(tiny_settings)


@pytest.fixture
def trained(team):
    team.decide(range(1, 46))
    assert team.run().message.startswith("finetuned-v1 is ready.")
    return team


def cli(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def test_decisions_are_in_the_order_made(team):
    team.decide([9, 2, 5, 9])
    assert list(decisions_in_order(team.store, team.project)) == [9, 2, 5]


def test_too_few_includes_make_no_version_and_say_how_many_more(team):
    team.decide(range(1, 22))
    job = team.run()
    assert (job.state, job.message) == ("refused", "Fine-tuning needs 3 more includes.")
    assert "was refused: Fine-tuning needs 3 more" in cli("versions", 1).output
    refused = cli("finetune", 1)
    assert refused.exit_code == 1
    assert "3 more includes" in refused.output
    assert team.versions == []


def test_a_version_that_did_not_win_changes_nothing_and_is_not_trained_twice(team):
    team.decide(range(1, 46))
    before = team.served()
    team.run()

    (version,) = team.versions
    assert (version.decisions, version.promoted) == (45, False)
    assert version.method == "Houlsby fusion of pico, pubmedqa, screening"
    assert np.array_equal(team.served().ranking.scores, before.ranking.scores)
    assert "finetuned" not in team.served().model_version
    job = team.run()
    assert (job.state, job.message) == (
        "refused",
        "Nothing has changed since finetuned-v1 was trained.",
    )
    assert team.run(configuration="compacter").message.startswith("finetuned-v2 is ready.")


def test_a_pinned_version_serves_the_scores_of_its_saved_weights(trained):
    learner = calibrated_log_odds(trained.served().ranking)
    versions.pin(trained.engine, trained.project, "1")
    served = trained.served()

    assert "finetuned-v1" in served.model_version
    screener = AdapterScreener.load(trained.engine.config.data_dir / trained.versions[0].folder)
    scores = screener.score_documents(tiny.DOCUMENTS[: len(TASKS)])
    assert np.corrcoef(scores, served.ranking.scores - learner)[0, 1] > 0.999


def test_added_deleted_and_reworded_tasks_get_the_right_scores(trained):
    versions.pin(trained.engine, trained.project, "v1")
    before = trained.served().probabilities_by_task()
    delete_tasks(trained.store, KEY, [60])
    reworded = replace(tiny.SAMPLE.records[69], abstract="Something else.")
    save_records(trained.store, KEY, {70: reworded, 999: Record("new", "Yoga for depression")})
    after = trained.served().probabilities_by_task()
    versions.pin(trained.engine, trained.project, versions.ACTIVE_LEARNER)
    learner = trained.served().probabilities_by_task()

    for task, probability in after.items():
        assert probability == pytest.approx((learner if task in (70, 999) else before)[task])
    scores = load_scores(trained.store, trained.project, trained.versions[0], [1, 70, 999])
    assert np.isnan(scores.log_odds).tolist() == [False, True, True]


def test_promotion_pinning_and_rolling_back_show_in_the_model_version(trained):
    learner = trained.served()
    trained.run(seed=1)
    trained.promote(1)
    trained.promote(2)
    assert "finetuned-v2-blend" in trained.served().model_version
    assert not np.array_equal(trained.served().best_first, learner.best_first)

    assert (
        "active learner ranks the queue (pinned)"
        in cli("versions", 1, "--pin", "active-learner").output
    )
    assert "finetuned" not in trained.served().model_version
    cli("versions", 1, "--unpin")
    assert "Rolled back." in cli("versions", 1, "--roll-back").output
    assert "finetuned-v1-blend" in trained.served().model_version
    assert json.loads(cli("versions", 1, "--json").output)["in_use"] == "finetuned-v1"
    cli("versions", 1, "--roll-back")
    assert np.array_equal(trained.served().best_first, learner.best_first)
    assert "nothing to roll back" in cli("versions", 1, "--roll-back").output
    assert "It has: active-learner, finetuned-v1" in cli("versions", 1, "--pin", 9).output


def test_a_version_wins_on_its_merits_is_served_as_a_blend_and_is_rolled_back():
    team, decided = Team({}, unique_words.RECORDS), unique_words.DECIDED
    labels = np.array(list(unique_words.REVIEW.labels.values()))
    team.decide(range(1, decided + 1), lambda task: labels[task - 1])
    learner = team.served().ranking

    assert team.run().message.endswith("Better when blended.")
    served = team.served()
    assert "finetuned-v1-blend" in served.model_version
    assert auc(labels[decided:], learner.scores[decided:]) < 0.8
    assert auc(labels[decided:], served.ranking.scores[decided:]) > 0.95
    assert sorted(served.ranking.probabilities) == sorted(learner.probabilities)

    assert "The active learner ranks the queue." in cli("versions", 1, "--roll-back").output
    assert np.array_equal(team.served().ranking.scores, learner.scores)
    assert "finetuned" not in team.served().model_version


@pytest.mark.parametrize("stage", ["Training on all decisions", "Saving"])
def test_a_cancelled_run_leaves_no_version_and_the_next_one_works(team, monkeypatch, stage):
    team.decide(range(1, 46))
    report = RunningJob.progress

    def cancel_at_stage(job, done, total, message=""):
        if message == stage:
            cancel_job(team.store, KEY, "fine-tune")
            job._should_stop = True  # Not waiting for the heartbeat to notice.
        report(job, done, total, message)

    with monkeypatch.context() as patch:
        patch.setattr(RunningJob, "progress", cancel_at_stage)
        assert team.run().state == "cancelled"
    assert team.versions == []
    assert team.run().message.startswith("finetuned-v1 is ready.")


def test_weights_that_cannot_be_written_leave_no_version(team):
    team.decide(range(1, 46))
    (team.engine.config.data_dir / "versions").write_text("in the way")
    assert team.run().state == "failed"
    assert team.versions == []


def test_every_n_decisions_asks_for_a_fine_tune(trained):
    amend(trained.store, trained.project, {"fine_tune_every": 5})
    trained.decide(range(46, 50))
    trained.served()
    assert due_jobs(trained.store, ["training"]) == []
    trained.decide([50])
    trained.served()
    assert [job.kind for job in due_jobs(trained.store, ["training"])] == ["fine-tune"]


def test_with_no_backend_running_the_command_trains_by_itself(team, monkeypatch, tiny_bert):
    monkeypatch.setattr(following, "PATIENCE_SECONDS", 0)
    team.decide(range(1, 46))
    result = cli("finetune", 1, "--method", "adapter", "--backbone", tiny_bert, "--keep")

    assert "finetuned-v1 is ready." in result.output
    assert team.project.settings.fine_tune_options == {"method": "adapter", "backbone": tiny_bert}
    assert "Houlsby adapter without knowledge" in cli("versions", 1).output


def test_a_waiting_fine_tune_is_listed_kept_from_other_settings_and_cancelled(team):
    team.decide(range(1, 46))
    assert "is queued" in cli("finetune", 1, "--background").output
    assert "Waiting for a worker" in cli("versions", 1).output
    with pytest.raises(ScreeningError, match="under way"):
        starting.start_fine_tune(team.engine, team.project, {"epochs": 1})
    assert cli("finetune", 1, "--cancel").output == "Cancelled.\n"
    assert due_jobs(team.store, ["training"]) == []


@pytest.mark.parametrize("outcome", ["finished", "refused", "failed"])
@pytest.mark.parametrize("asked_during_the_run", [False, True])
def test_a_message_does_not_stay_on_the_next_run(team, outcome, asked_during_the_run):
    job = try_claim(team.store, request_job(team.store, KEY, "fine-tune"))
    steps = [
        lambda: finish(team.store, job, outcome, "About the last run.", 1.0),
        lambda: request_job(team.store, KEY, "fine-tune"),
    ]
    for step in reversed(steps) if asked_during_the_run else steps:
        step()
    (line,) = job_lines(team.engine, team.project)
    assert (line.state, line.message) == ("waiting", "")


def test_with_only_the_url_highlights_are_refused_and_name_the_token(team):
    set_connected(team.store, team.project, False)
    refused = cli("set", 1, "--pico-highlights")
    assert (refused.exit_code, team.project.settings.pico_highlights) == (1, False)
    assert "Give litscreen a token" in refused.output

    amend(team.store, team.project, {"pico_highlights": True})
    job = team.run("pico")
    assert (job.state, job.message) == ("refused", highlights.NEEDS_THE_POOL)


def test_highlights_that_were_turned_off_halfway_go_on_when_turned_on(team):
    for is_on in (True, False, True):
        amend(team.store, team.project, {"pico_highlights": is_on})
        team.served()
        assert ("pico" in [line.kind for line in job_lines(team.engine, team.project)]) == is_on
        assert cancel_job(team.store, KEY, "pico")


def test_shipped_adapters_on_another_backbone_fail_with_the_cure(team):
    team.decide(range(1, 46))
    assert team.run(adapters=None).state == "failed"
    assert "litscreen train adapter" in cli("versions", 1).output


def test_highlights_start_at_the_top_of_the_queue_and_go_on_in_further_runs(team, monkeypatch):
    monkeypatch.setattr(highlights, "RECORDS_PER_RUN", 3)
    best = team.served().best_first[:3]
    amend(team.store, team.project, {"pico_highlights": True})

    assert team.run("pico").state == "waiting"
    with team.store.transaction() as session:
        stored = {row.content_hash: row.spans for row in session.scalars(select(PicoSpans))}
    assert stored.keys() == {content_hash(tiny.DOCUMENTS[task - 1]) for task in best}
    assert {"P", "I", "O"} <= {label for spans in stored.values() for _, _, label in spans}


HIDE_THE_EXTRA = """
import sys
from importlib.machinery import PathFinder

class WithoutTheExtra(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name not in ("torch", "transformers", "adapters"):
            return super().find_spec(name, path, target)

sys.meta_path[sys.meta_path.index(PathFinder)] = WithoutTheExtra
"""
WITHOUT_THE_EXTRA = """
from click.testing import CliRunner
from litscreen.cli import main
from litscreen.engine import open_engine
from litscreen.store import ledger
from litscreen.worker import run
from litscreen.rounds.round import run_round_now
from litscreen.store.rankings import load_ranking

key, file = sys.argv[1:]
for command in (["finetune", "1"], ["pico", file, "-o", file + ".jsonl"],
                ["train", "adapter", "pico", file, "-o", file + "-out"]):
    print(CliRunner().invoke(main, command).output)
engine = open_engine()
job = ledger.request_job(engine.store, key, "fine-tune")
run.run_job(engine, job)
print(ledger.get_job(engine.store, job).message)
CliRunner().invoke(main, ["versions", "1", "--pin", "1"])
run_round_now(engine, key)
print(load_ranking(engine.store, key).model_version)
"""


def test_without_the_extra_a_version_is_still_served_and_training_names_the_extra(
    trained, tmp_path
):
    file = tiny.SAMPLE.write(tmp_path / "records.jsonl")
    command = [sys.executable, "-c", HIDE_THE_EXTRA + WITHOUT_THE_EXTRA, KEY, file]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert output.count('pip install ".[train]"') == 4
    assert "finetuned-v1" in output


def test_the_button_refuses_or_queues_and_needs_no_torch_on_the_web_host(team, redis_url, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(HIDE_THE_EXTRA)
    web = Backend(tmp_path / "web", data_dir=team.engine.config.data_dir, redis_url=redis_url)
    paths = [str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])]
    web.environment["PYTHONPATH"] = os.pathsep.join(paths)
    headers = {"Authorization": f"Bearer {team.engine.credentials.admin_token}"}

    def press():
        return requests.post(f"{web.url}/admin/1/fine-tune", headers=headers, timeout=60).json()

    try:
        web.start()
        assert "`train` extra" in web.cli("pico", __file__, "-o", "x.jsonl", check=False).stderr
        page = requests.get(f"{web.url}/admin/1", headers=headers, timeout=60).text
        assert "/admin/1/fine-tune" in page
        assert "needs 10 more includes" in press()["error"]
        team.decide(range(1, 46))
        assert "is queued" in press()["message"]
    finally:
        web.close()
    (job,) = due_jobs(team.store, ["training"])
    run_job(team.engine, job.id)
    assert [version.decisions for version in team.versions] == [45]
