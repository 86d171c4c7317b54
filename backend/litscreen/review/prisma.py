"""The counts of the PRISMA 2020 flow diagram, as far as title and abstract screening goes."""

from collections import Counter
from dataclasses import dataclass

from litscreen.review.decisions import Decision, deciding_votes
from litscreen.review.state import Entry, ReviewState

NO_FILE = "Added in Label Studio"
NO_REASON = "No reason given"


@dataclass(frozen=True)
class Prisma:
    sources: dict[str, int]
    """Records by export file, before de-duplication."""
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
    deletions = [event.detail for event in state.events if event.kind == "tasks_deleted"]
    deleted = sum(deletion["count"] for deletion in deletions)
    sources = _sources(state, sum(deletion["records"] for deletion in deletions))
    merged = sum(sources.values()) - len(state.entries) - deleted
    left_unread = decisions[Decision.UNREAD] if stopped else 0
    return Prisma(
        sources=sources,
        duplicates=merged + decisions[Decision.DUPLICATE],
        ineligible_by_automation=left_unread,
        removed_otherwise=deleted,
        pending=sum(n for decision, n in decisions.items() if decision.is_open) - left_unread,
        excluded=decisions[Decision.EXCLUDE],
        sought=decisions[Decision.INCLUDE] + decisions[Decision.MAYBE],
        imported=sum(
            entry.decision.label is not None and not deciding_votes(entry.votes, 1)
            for entry in state.entries
        ),
    )


def _sources(state: ReviewState, deleted_records: int) -> dict[str, int]:
    """The log knows the files of deleted tasks; the tasks know their files if the log is lost."""
    logged: Counter[str] = Counter()
    for event in state.events:
        if event.kind == "import":
            for file in event.detail["files"]:
                logged[file["file"]] += file["records"]
    present = Counter(file for entry in state.entries for file in _files(entry))
    sources = logged | present
    unexplained = present.total() + deleted_records - sources.total()
    return dict(sources + Counter({NO_FILE: max(unexplained, 0)}))


def _files(entry: Entry) -> list[str]:
    return [source.file for source in entry.record.sources] or [NO_FILE]


def exclusion_reasons(state: ReviewState) -> dict[str, int]:
    """Excluded records by reason, commonest first. A record can have several reasons."""
    tally: Counter[str] = Counter()
    for entry in state.entries:
        if entry.decision is Decision.EXCLUDE:
            votes = deciding_votes(entry.votes, state.settings.reviewers)
            given = votes or filter(None, [entry.record.imported])
            tally.update({reason for each in given for reason in each.reasons} or [NO_REASON])
    return dict(sorted(tally.items(), key=lambda item: (item[0] == NO_REASON, -item[1], item[0])))
