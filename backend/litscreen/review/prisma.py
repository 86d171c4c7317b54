"""The counts of the PRISMA 2020 flow diagram, as far as title and abstract screening goes."""

from collections import Counter
from dataclasses import dataclass

from litscreen.review.decisions import Decision
from litscreen.review.sources import count_sources
from litscreen.review.state import ReviewState

NO_REASON = "No reason given"


@dataclass(frozen=True)
class Prisma:
    sources: dict[str, int]
    """Records by search, before de-duplication."""
    duplicates: int
    ineligible_by_automation: int
    """Left unread after a stop. No person decided these."""
    removed_otherwise: int
    pending: int
    """Not decided yet. Zero once screening is over."""
    excluded: int
    sought: int
    imported: int
    """Those of `screened` whose decision came in with the files."""

    @property
    def identified(self) -> int:
        return sum(self.sources.values())

    @property
    def screened(self) -> int:
        return self.excluded + self.sought


def prisma_counts(state: ReviewState, stopped: bool) -> Prisma:
    decisions = Counter(entry.decision for entry in state.entries)
    sources, deleted = count_sources(state)
    merged = sum(sources.values()) - len(state.entries) - deleted
    left_unread = decisions[Decision.UNREAD] if stopped else 0
    tidied = min(state.history.unread_and_deleted_since_the_stop, deleted) if stopped else 0
    return Prisma(
        sources=sources,
        duplicates=merged + decisions[Decision.DUPLICATE],
        ineligible_by_automation=left_unread + tidied,
        removed_otherwise=deleted - tidied,
        pending=sum(n for decision, n in decisions.items() if decision.is_open) - left_unread,
        excluded=decisions[Decision.EXCLUDE],
        sought=decisions[Decision.INCLUDE] + decisions[Decision.MAYBE],
        imported=sum(e.decision.label is not None and not e.trail.deciding for e in state.entries),
    )


def exclusion_reasons(state: ReviewState) -> dict[str, int]:
    """Excluded records by reason, commonest first. A record can have several reasons."""
    tally: Counter[str] = Counter()
    for entry in state.entries:
        if entry.decision is Decision.EXCLUDE:
            imported = None if entry.trail.deciding else entry.record.imported
            tally.update({*(imported or entry.trail).reasons} or [NO_REASON])
    return dict(sorted(tally.items(), key=lambda item: (item[0] == NO_REASON, -item[1], item[0])))
