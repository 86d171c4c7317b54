"""Whatever the status page asks for can be reached through Label All Tasks.

Label Studio serves nobody a record that they have skipped, and a postponed one only at the very
end. It also keeps a record for a day for whoever opened it, and tells no program of that.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from datetime import timedelta
from functools import cache

from litscreen.engine import Engine
from litscreen.labelstudio.client import unless_deleted
from litscreen.projects.skips import lift_skips
from litscreen.review.decisions import Decision, decision_of
from litscreen.review.history import History
from litscreen.review.log import Recall
from litscreen.review.summary import Summary
from litscreen.review.verdict import Status
from litscreen.rounds.overlap import set_overlap
from litscreen.store.log import append
from litscreen.store.tables import Project, Task, now
from litscreen.store.tasks import select_tasks

PASSED_OVER_AFTER = 3
"""Label Studio serves half-screened records first. One that someone gets past this many times
is being kept for another person."""
A_PAUSE, A_BREAK = timedelta(seconds=10), timedelta(minutes=10)
LARGEST_TEAM = 100
ONLOOKERS = 2
"""People who may have opened a record without ever voting."""


def recall_skips(engine: Engine, project: Project, history: History) -> None:
    """A skip comes back as soon as someone else has given the record its first vote."""
    tasks = {
        task
        for task in _awaiting_second(history)
        for trail in [history.trail(task)]
        if trail.skipped_by and max(trail.answers, key=lambda answer: answer.at) in trail.standing
    }
    _bring_back(engine, project, history, tasks)


def unblock_passed_over(engine: Engine, project: Project, history: History) -> None:
    awaiting = _awaiting_second(history)
    if not awaiting:
        return
    readings = defaultdict(list)
    for first in filter(None, (trail.first_reading for trail in history.trails.values())):
        readings[first.reviewer].append(first.began)
    got_past = {
        reviewer: sorted(times)[-PASSED_OVER_AFTER]
        for reviewer, times in readings.items()
        if len(times) >= PASSED_OVER_AFTER
    }
    passed = [
        task
        for task in awaiting
        for trail in [history.trail(task)]
        if any(
            at > trail.standing[-1].at and all(a.reviewer != reviewer for a in trail.answers)
            for reviewer, at in got_past.items()
        )
    ]
    if len(passed) <= len(readings) + ONLOOKERS + len(history.with_drafts):
        _widen(engine, project, history, passed, engine.label_studio.people_count)


def unblock(engine: Engine, project: Project, summary: Summary) -> bool:
    """Once the rule is met or the queue has run out. True if time alone may call for more."""
    history = summary.state.history
    open_entries = [entry for entry in summary.state.entries if entry.decision.needs_a_vote]
    put_off = {item.entry.task_id for item in summary.waiting if item.entry.decision.needs_a_vote}
    begun = put_off | {entry.task_id for entry in open_entries if entry.votes}
    wanted = {entry.task_id for entry in open_entries}
    if summary.verdict.status is Status.HELD:
        wanted &= begun | history.asked_first.keys()
    if summary.verdict.status is Status.HELD or wanted <= begun:
        # What a second reader has just skipped waits until the rest of that reading is done.
        second = summary.second_reading
        later = {entry.task_id for entry in second.open} if second else set()
        is_last = second is None or second.to_go == len(later & put_off)
        _bring_back(engine, project, history, put_off if is_last else put_off - later)
    # With more records left than people, any of them will find one that is free.
    answers = [answer for trail in history.trails.values() for answer in trail.answers]
    quiet = now() - max((answer.at for answer in answers), default=now())
    people = len({answer.reviewer for answer in answers}) + ONLOOKERS
    count_accounts = cache(engine.label_studio.people_count)
    everyone = count_accounts() if len(wanted) <= LARGEST_TEAM else people
    most = len(history.with_drafts) + (everyone if quiet > A_BREAK else min(people, everyone))
    if len(wanted) <= most:
        _widen(
            engine, project, history, wanted if quiet > A_PAUSE else wanted & begun, count_accounts
        )
    return bool(put_off and summary.verdict.status is Status.HELD) or (
        0 < len(wanted) <= everyone + len(history.with_drafts)
    )


def _awaiting_second(history: History) -> list[int]:
    tasks = history.trails if history.settings.reviewers > 1 else history.selected
    return [task for task in tasks if decision_of(history, task) is Decision.AWAITING_SECOND]


def _bring_back(engine: Engine, project: Project, history: History, tasks: set[int]) -> None:
    _log_recall(engine, project, history, tasks)
    for task in sorted(tasks):
        lift_skips(engine, project, history, task)
    for draft in (d for task in sorted(tasks) for d in history.trail(task).drafts if d.postponed):
        with unless_deleted():
            engine.label_studio.patch(f"/api/drafts/{draft.draft}/", {"was_postponed": False})


def _log_recall(engine: Engine, project: Project, history: History, tasks: set[int]) -> None:
    if new := tuple(sorted(tasks - history.asked_first.keys())):
        append(engine.store, project.key, [Recall(at=now(), tasks=new)])


def _widen(
    engine: Engine,
    project: Project,
    history: History,
    tasks: Collection[int],
    count_accounts: Callable[[], int],
) -> None:
    """Make room beside every lock. The round takes it away when the record is decided."""
    people = count_accounts() if tasks else 0
    if people > history.settings.reviewers:
        among = Task.id.in_(tasks) & (Task.overlap < people)
        for (task,) in select_tasks(engine.store, project.key, Task.id, where=among):
            set_overlap(engine, project.key, task, {"overlap": people})
