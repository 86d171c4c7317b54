"""What was changed after screening had begun, as a journal's reviewer would want to know."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from litscreen.review.sequence import screening_began
from litscreen.review.state import Event, ReviewState
from litscreen.review.wording import RULE_NAMES, percent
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


@dataclass(frozen=True)
class Change:
    at: datetime
    text: str


def changes_during_screening(state: ReviewState) -> list[Change]:
    began = screening_began(state)
    return [
        Change(event.at, text)
        for event in state.events
        if began and event.at > began
        for text in _describe(event)
    ]


def _describe(event: Event) -> Iterator[str]:
    detail = event.detail
    if event.kind == "settings":
        for key, (name, show) in _SETTINGS.items():
            if key in detail["after"]:
                before, after = show(detail["before"][key]), show(detail["after"][key])
                yield f"{name} was changed from {before} to {after}"
    elif event.kind == "question":
        yield "the question or criteria were edited"
    elif event.kind == "tasks_added":
        yield f"{count(detail['count'], 'record was', 'records were')} added"
    elif event.kind == "tasks_deleted":
        yield f"{count(detail['count'], 'record was', 'records were')} deleted"
