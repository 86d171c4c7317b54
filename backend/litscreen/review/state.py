"""A project at one moment: all that status, stopping, export and the report are made from."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from litscreen.records.record import Record
from litscreen.review.decisions import Decision, Vote
from litscreen.review.settings import ProjectSettings
from screeners.interface import Question


@dataclass(frozen=True, slots=True)
class Entry:
    """One task in Label Studio."""

    task_id: int
    record: Record
    decision: Decision
    votes: tuple[Vote, ...] = ()
    drawn: bool = False
    """The log of rounds had it at the top of the queue before it was first decided."""
    probability: float | None = None
    """The latest calibrated score."""
    probability_when_drawn: float | None = None
    """The calibrated score it had just before its first vote, so not fitted to that vote."""
    added_at: datetime | None = None
    priority: int | None = None
    """If set, it was put ahead of the ranking and is served blind."""


@dataclass(frozen=True)
class Event:
    """A line of the project's log.

    | kind | detail |
    |---|---|
    | import | files: [{file, records}], added, duplicates |
    | settings | before, after: the settings that changed |
    | question | before, after: {text, criteria, pico} |
    | tasks_added | count: tasks that appeared in Label Studio after screening began |
    | tasks_deleted | count, records: with their merged duplicates |
    """

    at: datetime
    kind: str
    detail: dict[str, Any]


@dataclass(frozen=True)
class ReviewState:
    project_id: int
    title: str
    question: Question | None
    settings: ProjectSettings
    entries: tuple[Entry, ...]
    events: tuple[Event, ...] = ()
    ranks_queue: bool = True
    """False if only the backend URL was added: the pool is then unknown."""
    history_lost: bool = False
    """Screening began under a log of rounds that is gone."""
    model_version: str = ""
    terms_for: tuple[str, ...] = ()
    terms_against: tuple[str, ...] = ()
    key: str = ""
    """The project's name in the store."""
    versions: dict[str, str] = field(default_factory=dict)
    """Software and models, for the methods paragraph."""
