import threading

import pytest

from litscreen.doctor.jobs import check_redis
from litscreen.store.lease import exclusively
from tests.support.requirements import slow
from tests.support.screening import Screening
from tests.support.waiting import wait_until

MOMENTS = {"reading": ("GET", "/api/tasks/"), "reordering": ("PATCH", "/api/predictions/")}


@pytest.mark.parametrize(
    ("victim", "on_redis", "moment"),
    [
        ("worker", True, "reordering"),
        slow("backend", False, "reading"),
        slow("backend", False, "reordering"),
        slow("backend", True, "reordering"),
        slow("worker", True, "reading"),
        slow("redis", True, "reordering"),
        slow("label-studio", False, "reading"),
        slow("label-studio", True, "reordering"),
    ],
)
def test_the_round_is_made_up_for(start_site, label_studio, undisturbed, victim, on_redis, moment):
    site = start_site(on_redis)
    screening = Screening(site.backend, label_studio.admin)
    with exclusively(site.backend.engine.store, screening.key, "round"):
        screening.decide_all()
        struck = site.proxy.strike_after(
            *MOMENTS[moment],
            site.parts[victim].kill,
            reply_arrives=victim != "label-studio",
        )
    wait_until(struck.is_set, "the round to reach that moment")
    site.parts[victim].start()
    screening.assert_ends_like(undisturbed)


@pytest.mark.slow
@pytest.mark.parametrize(("victim", "on_redis"), [("backend", False), ("redis", True)])
def test_decisions_made_meanwhile_are_caught_up(
    start_site, label_studio, undisturbed, victim, on_redis
):
    site = start_site(on_redis)
    screening = Screening(site.backend, label_studio.admin)
    site.parts[victim].kill()
    screening.decide_all()
    assert len(screening.outcome().decisions) < len(undisturbed.decisions)
    site.parts[victim].start()
    screening.assert_ends_like(undisturbed)


@pytest.mark.slow
def test_a_busy_worker_is_seen_after_redis_restarts_but_not_once_killed(start_site, label_studio):
    site, is_held, may_go_on = start_site(on_redis=True), threading.Event(), threading.Event()
    screening = Screening(site.backend, label_studio.admin)

    def hold():
        is_held.set()
        may_go_on.wait(120)

    def is_missed():
        findings = check_redis(site.backend.engine.config)
        return "no-rounds-worker" in [finding.code for finding in findings]

    with exclusively(site.backend.engine.store, screening.key, "round"):
        screening.decide_all()
        site.proxy.strike_after(*MOMENTS["reordering"], hold)
    wait_until(is_held.is_set, "the round to reach that moment")
    site.parts["redis"].kill()
    site.parts["redis"].start()
    wait_until(lambda: not is_missed(), "the worker to be seen", 30)
    assert screening.job("round").state == "running"
    site.parts["worker"].kill()
    may_go_on.set()
    wait_until(is_missed, "the worker to be missed", 60)
