"""The arithmetic of the queue. Pure, so that it can be tested without Label Studio."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from litscreen.review.history import History

ACTIVE_FOR = timedelta(minutes=15)
STEP = 1e-8
"""Between neighbours moved to the front. It leaves room for 50 million moves."""
SMALLEST_STEP = 1e-14
"""A hundred times what a float can tell apart."""
FRONT, LAST = -1.0, 1.0
"""Rows from `FRONT` to 0 stay ahead of the ranking, however often that moves."""
SHORTEST_HEAD = 5
LONGEST_HEAD = 40


def head_size(active_reviewers: int) -> int:
    """Enough for each reviewer's open record and the next.

    It must not grow with a backlog of decisions: a longer round would leave a longer backlog.
    """
    return min(max(2 * active_reviewers + 1, SHORTEST_HEAD), LONGEST_HEAD)


def moves(head: Mapping[int, float], bar: float, lowest: float) -> dict[int, float]:
    """New scores for the fewest rows, so that the queue starts with `head` in its order.

    `head` has their present scores. The other unread rows start at `bar`, and no row is under
    `lowest`. Every move is a request to Label Studio.
    """
    tasks, staying = list(head), _longest_rising(list(head.values()), bar)
    if not staying:
        return _before(tasks, lowest)
    moved = _before(tasks[: staying[0]], lowest)
    for place, following in pairwise([*staying, len(tasks)]):
        low, high = head[tasks[place]], head[tasks[following]] if following < len(tasks) else bar
        step = min((high - low) / (following - place), STEP)
        if step < SMALLEST_STEP and following > place + 1:
            return _before(tasks, lowest)
        moved |= {task: low + n * step for n, task in enumerate(tasks[place + 1 : following], 1)}
    return moved


def _before(tasks: Sequence[int], score: float) -> dict[int, float]:
    return {task: score - (len(tasks) - place) * STEP for place, task in enumerate(tasks)}


def _longest_rising(scores: Sequence[float], bar: float) -> list[int]:
    """The places of the most scores under `bar` that are in order already."""
    runs: list[list[int]] = [[]]
    for place, score in enumerate(scores):
        if score < bar:
            fitting = (run for run in runs if not run or scores[run[-1]] < score)
            runs.append([*max(fitting, key=len), place])
    return max(runs, key=len)


def within_reach(queue: Sequence[int], passed: Collection[int], open_records: int) -> list[int]:
    """The start of `queue`, as far as Label Studio can have served it.

    Reviewers have got past `passed`, and may have so many others open. A record further down can
    only have been picked by hand.
    """
    reach = []
    for task in queue:
        if task not in passed and (open_records := open_records - 1) < 0:
            break
        reach.append(task)
    return reach


def active_reviewers(history: History, moment: datetime) -> set[str]:
    since = moment - ACTIVE_FOR
    return {a.reviewer for trail in history.trails.values() for a in trail.answers if a.at > since}
