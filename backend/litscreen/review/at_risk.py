"""Records that a ranking trained on English abstracts may put last unfairly."""

from dataclasses import dataclass

from litscreen.records.record import Record
from litscreen.review.decisions import Decision
from litscreen.review.sequence import is_screened_here
from litscreen.review.state import Entry, ReviewState
from screeners.interface import Document

NO_ABSTRACT = "No abstract"
OTHER_LANGUAGE = "Not in English"


@dataclass(frozen=True)
class RiskGroup:
    name: str
    records: int
    unread_task_ids: tuple[int, ...]
    found_by_ranking: int
    found_otherwise: int

    @property
    def includes(self) -> int:
        return self.found_by_ranking + self.found_otherwise

    @property
    def ranking_recall(self) -> float | None:
        """The share of the group's includes that the ranking drew. Known once all are read."""
        is_known = self.includes and not self.unread_task_ids
        return self.found_by_ranking / self.includes if is_known else None


def risk_of(record: Record) -> str | None:
    """The group that a record belongs to, if any.

    A language field would not do: a German paper with an English abstract is ranked fairly.
    """
    document = Document(record.title, record.abstract)
    if document.is_ranked_by_title:
        return NO_ABSTRACT
    return OTHER_LANGUAGE if document.is_in_other_language else None


def risk_groups(state: ReviewState) -> tuple[RiskGroup, ...]:
    members: dict[str, list[Entry]] = {NO_ABSTRACT: [], OTHER_LANGUAGE: []}
    for entry in filter(is_screened_here, state.entries):
        if name := risk_of(entry.record):
            members[name].append(entry)
    return tuple(_group(name, entries) for name, entries in members.items() if entries)


def _group(name: str, entries: list[Entry]) -> RiskGroup:
    unread = tuple(entry.task_id for entry in entries if entry.decision is Decision.UNREAD)
    drawn = [entry.drawn for entry in entries if entry.decision.label]
    return RiskGroup(name, len(entries), unread, sum(drawn), len(drawn) - sum(drawn))
