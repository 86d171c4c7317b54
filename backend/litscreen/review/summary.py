"""All that the status page, the terminal and the report say about a review, worked out once."""

from collections import Counter
from dataclasses import astuple, dataclass

from litscreen.records.bulk import collector_paused
from litscreen.review.at_risk import RiskGroup, risk_groups
from litscreen.review.decisions import Decision
from litscreen.review.full_text import Report, reports
from litscreen.review.log import Route
from litscreen.review.prisma import Prisma, exclusion_reasons, prisma_counts
from litscreen.review.random_check import RandomCheck, random_check
from litscreen.review.reader import ReaderRecord, reader_record
from litscreen.review.reviewers import (
    PairAgreement,
    doubted_excludes,
    pair_agreements,
)
from litscreen.review.samples import Sample, has_open_pilot, samples
from litscreen.review.second_reading import SecondReading, second_reading
from litscreen.review.sequence import in_screening_order, is_screened_here, label_so_far
from litscreen.review.sources import CountedFile, identify
from litscreen.review.state import Entry, ReviewState
from litscreen.review.verdict import Status, Verdict, verdict
from litscreen.review.waiting import Waiting, count_records, waiting_for_reviewers
from screeners.agreement import Agreement


@dataclass(frozen=True)
class RecallCurve:
    """The records decided in this project, in order. Imported and duplicate ones are left out."""

    records: int
    read: int
    includes_at: tuple[int, ...]
    """How many records had been read when each include was found."""


@dataclass(frozen=True)
class Summary:
    state: ReviewState
    decisions: Counter[Decision]
    verdict: Verdict
    curve: RecallCurve
    risk_groups: tuple[RiskGroup, ...]
    random_check: RandomCheck | None
    agreements: tuple[PairAgreement, ...]
    waiting: tuple[Waiting, ...]
    doubted: tuple[Entry, ...]
    files: list[CountedFile]
    prisma: Prisma
    reasons: dict[str, int]
    samples: tuple[Sample, ...]
    second_reading: SecondReading | None
    reader: ReaderRecord | None
    reports: dict[int, Report]
    """Those that are sought in full text, once that stage is begun here."""

    @property
    def pilot_is_running(self) -> bool:
        return has_open_pilot(self.samples)

    @property
    def decided(self) -> int:
        return sum(n for decision, n in self.decisions.items() if not decision.is_open)

    @property
    def skipped(self) -> int:
        return count_records(self.waiting, "skipped")

    @property
    def conflicts(self) -> list[Entry]:
        disputed = (entry for entry in self.state.entries if entry.decision is Decision.CONFLICT)
        return [entry for entry in disputed if not entry.awaits_rescreening]

    @property
    def to_screen_again(self) -> int:
        return sum(entry.awaits_rescreening for entry in self.state.entries)

    @property
    def agreement(self) -> Agreement:
        """Over all pairs of reviewers."""
        cells = zip(*(astuple(pair.agreement) for pair in self.agreements), strict=True)
        return Agreement(*map(sum, cells))

    @property
    def at_risk(self) -> list[int]:
        """The tasks of the unread records that the ranking may misjudge."""
        return [task for group in self.risk_groups for task in group.unread_task_ids]

    @property
    def finished(self) -> bool:
        return self.verdict.status in (Status.STOPPED, Status.COMPLETE)


@collector_paused()
def summarise(state: ReviewState) -> Summary:
    groups, check = risk_groups(state), random_check(state)
    waiting, found = waiting_for_reviewers(state), identify(state)
    second, sought = second_reading(state), reports(state)
    result = verdict(state, groups, check, waiting, second)
    return Summary(
        state=state,
        decisions=Counter(entry.decision for entry in state.entries),
        verdict=result,
        curve=_recall_curve(state),
        risk_groups=groups,
        random_check=check,
        agreements=pair_agreements(state),
        waiting=waiting,
        doubted=doubted_excludes(state),
        files=found.files,
        prisma=prisma_counts(state, found, result.status is Status.STOPPED, sought),
        reasons=exclusion_reasons(state),
        samples=samples(state),
        second_reading=second,
        reader=reader_record(state),
        reports=sought,
    )


def _recall_curve(state: ReviewState) -> RecallCurve:
    def label(entry: Entry) -> bool | None:
        """A record keeps its place while it is read again."""
        route = state.history.selected.get(entry.task_id)
        return entry.decision.label if route in (None, Route.PILOT) else label_so_far(entry)

    entries = list(filter(is_screened_here, state.entries))
    decided = in_screening_order(entry for entry in entries if label(entry) is not None)
    includes_at = (read for read, (_, entry) in enumerate(decided, 1) if label(entry))
    return RecallCurve(len(entries), len(decided), tuple(includes_at))
