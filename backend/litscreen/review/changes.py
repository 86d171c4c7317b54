"""What was changed after screening had begun, as a journal's reviewer would want to know."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from litscreen.review.log import Amendment, Arrival, Protocol, Stop, StopWithdrawal
from litscreen.review.sequence import screening_began, words_of
from litscreen.review.state import ReviewState
from litscreen.review.wording import RULE_NAMES, day, percent
from litscreen.text import count

_SETTINGS: dict[str, tuple[str, Any]] = {
    "stopping_rule": ("the stopping rule", lambda rule: f"the {RULE_NAMES[rule]}"),
    "recall": ("the recall target", percent),
    "confidence": ("the confidence", percent),
    "reviewers": ("the number of reviewers per record", str),
    "mode": ("the display mode", str),
    "model": ("the starting model", lambda model: model or "the default"),
}
"""The settings that bear on the method: each one's name, and how to print a value."""
_ONE_ACT = timedelta(minutes=5)
"""Records that come or go this close together are reported together."""


@dataclass(frozen=True)
class Change:
    at: datetime
    text: str
    by: str = ""
    why: str = ""


def changes_during_screening(state: ReviewState) -> list[Change]:
    began, history = screening_began(state), state.history
    if began is None:
        return []
    added = ((e.at, len(e.tasks)) for e in history.events if isinstance(e, Arrival))
    deleted = [(gone.removal.at, gone) for gone in history.removed if gone.removal.at > began]
    # Store format 0001 did not keep whether a deleted task had been read.
    unread = [(at, 1) for at, gone in deleted if gone.was_unread and gone.removal.task > 0]
    others = [(at, 1) for at, gone in deleted if not gone.was_unread or gone.removal.task < 0]
    changes = [
        *(change for change in _of_events(state) if change.at > began),
        *_together((item for item in added if item[0] > began), "added"),
        *_together(others, "deleted"),
        *_together(unread, "deleted unread"),
    ]
    return sorted(changes, key=lambda change: change.at)


def amendments(before: Protocol, after: Protocol) -> Iterator[str]:
    if before.question and words_of(before.question) != words_of(after.question):
        yield "the question or criteria were edited"
    if before.reasons and before.reasons != after.reasons:
        yield "the list of exclusion reasons was edited"
    for value, meaning in after.meanings.items():
        if meaning and (earlier := before.meanings.get(value)) not in (None, meaning):
            yield f'the meaning of the choice "{value}" was changed from {earlier} to {meaning}'
    for key, (name, show) in _SETTINGS.items() if before.settings and after.settings else ():
        old, new = getattr(before.settings, key), getattr(after.settings, key)
        if old != new:
            yield f"{name} was changed from {show(old)} to {show(new)}"


def _of_events(state: ReviewState) -> Iterator[Change]:
    protocol, stopped_on = Protocol(), ""
    for event in state.history.events:
        if isinstance(event, Amendment):
            for text in amendments(protocol, event.protocol):
                yield Change(event.at, text, event.by, event.why)
            protocol = event.protocol
        elif isinstance(event, Stop):
            stopped_on = day(event.at)
        elif isinstance(event, StopWithdrawal):
            yield Change(event.at, f"the stop of {stopped_on} was withdrawn because {event.cause}")


def _together(counts: Iterable[tuple[datetime, int]], verb: str) -> list[Change]:
    acts: list[tuple[datetime, int]] = []
    for at, number in sorted(counts):
        so_far = acts.pop()[1] if acts and at - acts[-1][0] < _ONE_ACT else 0
        acts.append((at, so_far + number))
    return [Change(at, f"{count(n, 'record was', 'records were')} {verb}") for at, n in acts]
