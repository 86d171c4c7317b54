from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from litscreen.engine import Engine
from litscreen.store import ledger
from litscreen.store.lease import try_claim
from litscreen.worker import run
from screeners.errors import ScreeningError
from tests.support.waiting import wait_until


@pytest.fixture
def runs(monkeypatch):
    """The options of each run of a stand-in round. Callables in `steps` run inside it in turn."""

    class Runs(list):
        steps = ()

    found = Runs()

    def stand_in(engine, key, job):
        found.append(job.options)
        if len(found) <= len(found.steps):
            found.steps[len(found) - 1](job)

    monkeypatch.setitem(run.FUNCTIONS, "round", stand_in)
    return found


@pytest.fixture
def drain(config, store):
    def run_all():
        while jobs := ledger.due_jobs(store, ["rounds"]):
            run.run_job(Engine(config, store), jobs[0].id)

    return run_all


def test_a_burst_makes_one_run_and_a_request_during_it_another(store, key, runs, drain):
    runs.steps = [lambda job: ledger.request_job(store, key, "round")]
    for options in (None, {"full": True}, None):
        ledger.request_job(store, key, "round", options)
    drain()
    assert runs == [{"full": True}, {}]


def test_a_repeated_queue_message_runs_nothing(config, store, key, runs):
    job_id = ledger.request_job(store, key, "round")
    for _ in range(2):
        run.run_job(Engine(config, store), job_id)
    assert len(runs) == 1


def test_only_one_of_many_workers_gets_a_job(store, key):
    job_id = ledger.request_job(store, key, "round")
    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(lambda _: try_claim(store, job_id), range(8)))
    assert sum(claim is not None for claim in claims) == 1


def test_a_dead_workers_job_is_run_again_with_its_options(store, key, runs, drain, monkeypatch):
    job_id = ledger.request_job(store, key, "round", {"full": True})
    dead = try_claim(store, job_id)
    assert ledger.due_jobs(store, ["rounds"]) == []

    monkeypatch.setattr(ledger, "LEASE", timedelta(0))
    drain()

    assert runs == [{"full": True}]
    assert not ledger.renew(store, dead)


def test_a_job_that_keeps_killing_its_worker_is_given_up(store, key, runs, drain):
    job_id = ledger.request_job(store, key, "round")
    ledger.release(store, try_claim(store, job_id), attempts=run.MOST_ATTEMPTS)
    drain()
    assert (runs, ledger.get_job(store, job_id).state) == ([], "failed")


def test_a_failure_is_kept_with_its_cause_until_a_run_succeeds(store, key, runs, drain):
    def fail(job):
        raise ScreeningError("No luck.")

    runs.steps = [fail]
    job_id = ledger.request_job(store, key, "round")
    drain()
    failed = ledger.get_job(store, job_id)
    ledger.request_job(store, key, "round")
    drain()

    assert (failed.state, failed.message, failed.failures) == ("failed", "No luck.", 1)
    assert ledger.get_job(store, job_id).state == "finished"


def test_cancelling_stops_a_running_job_and_drops_a_waiting_one(store, key, runs, drain):
    def work_until_cancelled(job):
        assert ledger.cancel_job(store, key, "round")
        wait_until(lambda: job.progress(1, 2), "the cancellation", timeout=30)

    runs.steps = [work_until_cancelled]
    job_id = ledger.request_job(store, key, "round")
    drain()
    assert ledger.get_job(store, job_id).state == "cancelled"

    ledger.request_job(store, key, "round")
    ledger.cancel_job(store, key, "round")
    drain()
    assert len(runs) == 1
