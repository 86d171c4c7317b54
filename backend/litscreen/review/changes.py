"""What was changed after screening had begun, as a journal's reviewer would want to know."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from litscreen.review.log import (
    Amendment,
    Arrival,
    PilotEnd,
    Protocol,
    ReaderPlan,
    Rescreening,
    Separation,
    Stop,
    StopWithdrawal,
    Teaching,
)
from litscreen.review.sequence import screening_began
from litscreen.review.state import ReviewState
from litscreen.review.wording import RULE_NAMES, day, percent, words_of
from litscreen.text import count

_SETTINGS: dict[str, tuple[str, Any]] = {
    "stopping_rule": ("the stopping rule", lambda rule: f"the {RULE_NAMES[rule]}"),
    "recall": ("the recall target", percent),
    "confidence": ("the confidence", percent),
    "reviewers": ("the number of reviewers per record", str),
    "second_reading": ("the targeted second reading", lambda is_on: "on" if is_on else "off"),
    "second_reading_floor": ("the floor of the second reading", percent),
    "spot_check": ("the share for the spot check", percent),
    "reader": ("the language model", lambda is_on: "on" if is_on else "off"),
    "score_column": ("the column of scores", lambda name: name or "none"),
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


@dataclass(frozen=True)
class Rewording:
    amendment: Amendment
    parts: tuple[tuple[str, str, str], ...]
    """The name of each that was edited, with its wording before and after."""
    kind: str


def rewordings(state: ReviewState) -> list[Rewording]:
    """Every amendment of the question, criteria or reasons, oldest first."""
    began, found = screening_began(state), []
    events = (event for event in state.history.events if isinstance(event, Amendment))
    for earlier, event in pairwise(events):
        before, after = _wordings(earlier.protocol), _wordings(event.protocol)
        parts = tuple(
            (name, old, new)
            for name, old in before.items()
            if old.split() != (new := after.get(name, "")).split()
        )
        if began is None or event.at < began:
            kind = "Before screening began"
        elif words_of(earlier.protocol.question) == words_of(event.protocol.question):
            kind = "Reasons only: the evidence stood"
        elif event.clarification:
            kind = "Clarification: the evidence stood"
        else:
            kind = "Change: the evidence was gathered afresh"
        found += [Rewording(event, parts, kind)] if parts else []
    return found


def _wordings(protocol: Protocol) -> dict[str, str]:
    """Only those that had been stated."""
    wordings = {}
    if question := protocol.question:
        pico = {name.capitalize(): text for name, text in asdict(question.pico).items()}
        wordings = {"Question": question.text, "Criteria": question.criteria, **pico}
    reasons = "\n".join(protocol.reasons)
    return wordings | ({"Reasons for exclusion": reasons} if reasons else {})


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


def amendments(before: Protocol, after: Protocol, clarification: bool = False) -> Iterator[str]:
    if before.question and words_of(before.question) != words_of(after.question):
        yield f"the question or criteria were {'clarified' if clarification else 'edited'}"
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
    protocol, stopped_on, plans = Protocol(), "", state.history.reader_plans
    for event in state.history.events:
        if isinstance(event, Amendment):
            for text in amendments(protocol, event.protocol, event.clarification):
                yield Change(event.at, text, event.by, event.why)
            protocol = event.protocol
        elif isinstance(event, Rescreening):
            records = count(len(event.tasks), "excluded record was", "excluded records were")
            yield Change(event.at, f"{records} put back for screening", event.by)
        elif isinstance(event, Teaching):
            papers = count(len(event.tasks), "key paper was", "key papers were")
            what = "taught to the model" if event.taught else "put back for screening"
            yield Change(event.at, f"{papers} {what}", event.by)
        elif isinstance(event, Separation):
            yield Change(event.at, "a merge of duplicates was undone", event.by)
        elif isinstance(event, ReaderPlan) and event in plans:
            yield Change(event.at, f"the language model {event.model} got a checklist", event.by)
        elif isinstance(event, PilotEnd):
            yield Change(event.at, "the pilot was ended before everyone had finished it", event.by)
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
