"""A language model's answers, and how they compare with the team's decisions."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from msgspec import Struct

from litscreen.review.decisions import Decision
from litscreen.review.state import Entry, ReviewState
from screeners.agreement import Agreement
from screeners.interface import Opinions

WOULD_INCLUDE = 0.5


class Finding(StrEnum):
    MET = "met"
    NOT_MET = "not met"
    UNCLEAR = "unclear"


class Reading(Struct, frozen=True):
    """Nothing in it is the model's own wording, so a record cannot put words in its mouth."""

    chance: float
    findings: tuple[Finding, ...]
    quotes: tuple[str, ...]
    """For each criterion, a piece of the record. Empty where the model gave none that is there."""


@dataclass(frozen=True)
class ReaderRecord:
    read: int
    agreement: Agreement
    """The team is the first, and the language model the second."""
    would_include: tuple[Entry, ...]
    """Of the team's excludes, likeliest first."""


def checklist_key(model: str, prompt: str) -> str:
    """Answers are stored under this, whichever review asked and wherever the model ran."""
    return hashlib.sha256(ascii((model, prompt)).encode()).hexdigest()[:32]


def opinions_of(
    readings: Sequence[Reading | None], criteria: int, scores: Sequence[float] | None
) -> Opinions:
    """`scores` are another tool's. With no `criteria` there is no reader."""
    signs = {Finding.MET: 1.0, Finding.NOT_MET: -1.0, Finding.UNCLEAR: 0.0}
    sources = [[each.chance if each else np.nan for each in readings]] if criteria else []
    sources += [] if scores is None else [list(scores)]
    answers = np.full((len(readings), criteria), np.nan)
    for row, reading in enumerate(readings):
        if reading:
            answers[row] = [signs[finding] for finding in reading.findings]
    return Opinions(np.array(sources, float).reshape(-1, len(readings)).T, answers)


def reader_record(state: ReviewState) -> ReaderRecord | None:
    """None unless the review has had a reader."""
    if state.history.reader_plan is None:
        return None
    chances = state.reader_chances
    judged = [e for e in state.entries if e.task_id in chances and e.decision.label is not None]
    pairs = [(bool(e.decision.label), chances[e.task_id] >= WOULD_INCLUDE) for e in judged]
    excluded = (entry for entry in judged if entry.decision is Decision.EXCLUDE)
    doubted = [entry for entry in excluded if chances[entry.task_id] >= WOULD_INCLUDE]
    doubted.sort(key=lambda entry: -chances[entry.task_id])
    return ReaderRecord(len(chances), Agreement.of(pairs), tuple(doubted))
