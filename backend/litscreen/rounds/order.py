"""The arithmetic of the queue. Pure, so that it can be tested without Label Studio."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta

from litscreen.review.history import History

ACTIVE_FOR = timedelta(minutes=15)
STEP = 1e-8
"""Between neighbours moved to the front. It leaves room for 50 million moves."""
FRONT, LAST = -1.0, 1.0
"""Rows from `FRONT` to 0 stay ahead of the ranking, however often that moves."""
SHORTEST_HEAD = 5
LONGEST_HEAD = 40


def head_size(active_reviewers: int, new_decisions: int) -> int:
    """Enough for each reviewer's open record and the next, and for the pace of late."""
    return min(max(2 * active_reviewers + 2 * new_decisions + 1, SHORTEST_HEAD), LONGEST_HEAD)


def moves(scores: Mapping[int, float], head: Sequence[int], lowest: float) -> dict[int, float]:
    """The fewest rows to put in front, so that the queue starts with `head`.

    `scores` are the rank rows of all unread tasks, and none is under `lowest`. Every move is a
    request to Label Studio, so the end of `head` stays where it is if it already leads the rest.
    """
    in_head = set(head)
    bar = min((score for task, score in scores.items() if task not in in_head), default=2.0)
    count = len(head)
    while count and scores[head[count - 1]] < bar:
        count -= 1
        bar = scores[head[count]]
    return {task: lowest - (count - place) * STEP for place, task in enumerate(head[:count])}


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
