"""Each case takes a site and a large review in it, and gives figures by name."""

import random
import statistics
import time
from collections.abc import Callable
from functools import partial

from benchmarks.team.site import Review, Site
from tests.support.label_studio import User

Figures = dict[str, float]
READING_SECONDS = 2.5
"""Long enough for each decision to get a round of its own."""


def screening(
    site: Site, review: Review, user: User, pace: float, goes_on: Callable[[], bool]
) -> None:
    # An even pace would fall into step with the rounds.
    chance = random.Random(user.email)
    while goes_on():
        due = time.perf_counter() + pace * chance.uniform(0.5, 1.5)
        site.decide(review, user)
        time.sleep(max(due - time.perf_counter(), 0))


def for_seconds(seconds: float) -> Callable[[], bool]:
    end = time.perf_counter() + seconds
    return lambda: time.perf_counter() < end


def round_cpu(site: Site, review: Review, decisions: int = 16) -> Figures:
    site.decide(review, site.admin)
    site.settle()
    before, (_, rounds) = site.cpu_seconds(), site.learnt(review)
    for _ in range(decisions):
        site.decide(review, site.admin)
        site.settle()
    rounds, after = site.learnt(review)[1] - rounds, site.cpu_seconds()
    return {
        "CPU of a round, s": (after[0] - before[0]) / rounds,
        "CPU of all the backend's processes for a decision, s": (after[1] - before[1]) / decisions,
    }


def reviewers(site: Site, review: Review, seconds: float = 40) -> Figures:
    figures = {}
    for team in ([site.admin], [site.admin, *(site.label_studio.new_reviewer() for _ in range(3))]):
        goes_on = for_seconds(seconds)
        delays = site.delays(
            review, *(partial(screening, site, review, u, 1, goes_on) for u in team)
        )
        name = f"{len(team)} at a record a second"
        figures[f"{name}: decisions a second"] = len(delays) / seconds
        figures[f"{name}: median to the new order, s"] = statistics.median(delays)
        figures[f"{name}: longest, s"] = max(delays)
    return figures


def exporting(site: Site, review: Review) -> Figures:
    def delays(goes_on: Callable[[], bool]) -> list[float]:
        return site.delays(
            review, partial(screening, site, review, site.admin, READING_SECONDS, goes_on)
        )

    figures = {"longest to the new order, undisturbed, s": max(delays(for_seconds(12)))}
    for command, file in (("export", "export.csv"), ("report", "report.html")):
        started = time.perf_counter()
        with site.backend.spawn(command, review.id, "-o", site.backend.folder / file) as process:
            longest = max(delays(lambda process=process: process.poll() is None))
            assert process.wait() == 0, process.stderr.read()
        figures[f"longest to the new order during {command}, s"] = longest
        figures[f"{command} and the round after it, s"] = time.perf_counter() - started
    return figures


def deleting(site: Site, review: Review) -> Figures:
    small = site.ready(site.create(site.search(300, start=-300)))

    def delay() -> float:
        [seconds] = site.delays(small, partial(site.decide, small, site.admin))
        site.settle()
        return seconds

    usual, disturbed = statistics.median(delay() for _ in range(5)), []
    query = "SELECT id FROM tasks WHERE project_key = ? ORDER BY rank_score DESC LIMIT 3"
    for (task,) in site.ask(query, review.key):
        site.admin.delete(f"/api/tasks/{task}/")
        disturbed.append(delay())
    return {
        "a small review's decision to its new order, s": usual,
        "the same after a deletion in the large one, s": statistics.median(disturbed),
    }


def earlier_decisions(site: Site, _review: Review) -> Figures:
    figures, file = {}, site.search(4000, decided=3000, start=-4400)
    for people in (1, 2):
        requests, started = site.requests(), time.perf_counter()
        made = site.create(file, "--reviewers", str(people), "--model", "words")
        figures[f"create for {people}, s"] = time.perf_counter() - started
        figures[f"create for {people}, requests"] = site.requests() - requests
        assert site.admin.get(f"/api/projects/{made.id}/")["finished_task_number"] > 2900
        site.settle()
    return figures


def rerun(site: Site, _review: Review) -> Figures:
    made = site.create(site.search(2000, start=-2400), "--model", "words")
    site.settle()
    requests, started = site.requests(), time.perf_counter()
    site.backend.cli("add", made.id, site.search(2000, start=-2400, name="rerun"))
    return {
        "add of 2,000 known records and a new one, s": time.perf_counter() - started,
        "add, requests": site.requests() - requests,
    }
