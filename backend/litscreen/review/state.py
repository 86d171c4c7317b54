"""A project at one moment: all that status, stopping, export and the report are made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from litscreen.records.record import ImportedDecision, Record
from litscreen.review.decisions import Decision, current_decision
from litscreen.review.history import History
from litscreen.review.log import Route, Vote
from litscreen.review.settings import ProjectSettings
from litscreen.review.trail import Trail
from screeners.question import Question


@dataclass(frozen=True, slots=True)
class Entry:
    """One task in Label Studio."""

    task_id: int
    record: Record
    trail: Trail
    decision: Decision
    added_at: datetime | None
    probability: float | None
    """The latest calibrated score."""
    route: Route | None
    reached_at: datetime | None
    probability_when_drawn: float | None

    @property
    def votes(self) -> tuple[Vote, ...]:
        return self.trail.standing

    @property
    def imported(self) -> ImportedDecision | None:
        """The decision that came with the file, unless someone has decided since."""
        return None if self.trail.deciding else self.record.imported

    @property
    def awaits_rescreening(self) -> bool:
        """It is served with the conflicts, and holds a stop back as they do."""
        return self.decision is Decision.CONFLICT and self.trail.rescreened

    @property
    def drawn(self) -> bool:
        return self.route is Route.RANKING


@dataclass(frozen=True)
class ReviewState:
    project_id: int
    title: str
    history: History
    entries: tuple[Entry, ...]
    key: str = ""
    """The project's name in the store."""
    model_version: str = ""
    terms_for: tuple[str, ...] = ()
    terms_against: tuple[str, ...] = ()
    reader_chances: Mapping[int, float] = field(default_factory=dict)
    """By task, under the latest `ReaderPlan`."""

    @property
    def question(self) -> Question | None:
        return self.history.protocol.question

    @property
    def name(self) -> str:
        return whole_title(self.title, self.question)

    @property
    def settings(self) -> ProjectSettings:
        return self.history.settings

    @property
    def ranks_queue(self) -> bool:
        """False if only the backend URL was added: the pool is then unknown."""
        return self.history.ranks_queue

    @property
    def doubtful_choices(self) -> list[str]:
        return [value for value, choice in self.history.protocol.meanings.items() if not choice]


def whole_title(title: str, question: Question | None) -> str:
    """Label Studio's titles are short, so one that is a question cut off is given whole."""
    text = " ".join(question.text.split()) if question else ""
    return text if title.endswith("…") and text.startswith(title[:-1]) else title


def entries_of(
    history: History, records: Mapping[int, Record], probabilities: Mapping[int, float]
) -> tuple[Entry, ...]:
    reviewers, entries = history.settings.reviewers, []
    for task, record in records.items():
        trail = history.trail(task)
        first = trail.first_reading if trail.answers or trail.carried else None
        entries.append(
            Entry(
                task_id=task,
                record=record,
                trail=trail,
                decision=current_decision(
                    trail, reviewers, record.imported.choice if record.imported else None
                ),
                added_at=history.arrived.get(task),
                probability=probabilities.get(task),
                route=first.route if first else None,
                reached_at=trail.reached_at if first else None,
                probability_when_drawn=first.probability if first else None,
            )
        )
    return tuple(entries)
