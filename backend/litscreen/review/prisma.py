"""The counts of the PRISMA 2020 flow diagram."""

from collections import Counter
from dataclasses import dataclass, replace

from litscreen.records.origin import SourceKind
from litscreen.review.decisions import Decision
from litscreen.review.full_text import Flow, Report
from litscreen.review.log import FullTextCounts
from litscreen.review.sources import CountedFile, Identification
from litscreen.review.state import Entry, ReviewState

NO_REASON = "No reason given"


@dataclass(frozen=True)
class Prisma:
    sources: dict[str, int]
    """Records by source, before de-duplication."""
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
    registers: tuple[str, ...] = ()
    """Among the sources."""
    columns: tuple["Prisma", ...] = ()
    """If there were other methods: the share of databases and registers, and then theirs."""
    full_text: Flow | None = None
    """None until that stage is begun, and while counts that were typed in no longer fit."""
    studies: int | None = None

    @property
    def identified(self) -> int:
        return sum(self.sources.values())

    @property
    def screened(self) -> int:
        return self.excluded + self.sought


def prisma_counts(
    state: ReviewState, found: Identification, stopped: bool, reports: dict[int, Report]
) -> Prisma:
    stage = state.history.full_text

    def flow(*columns: bool) -> Prisma:
        files = [f for f in found.files if (f.details.kind is SourceKind.OTHER) in columns]
        entries = [entry for entry, is_other in found.present if is_other in columns]
        deleted = [gone for gone, is_other in found.deleted if is_other in columns]
        stop = state.history.stop if stopped else None
        tidied = sum(gone.was_unread for gone in deleted if stop and gone.stop == stop)
        counts = _flow(files, entries, len(deleted), tidied, stopped)
        if not state.history.full_text_plan:
            return counts
        own = [reports[entry.task_id] for entry in entries if entry.task_id in reports]
        studies = {report.study for report in own} - {None}
        return replace(counts, full_text=Flow.of(own), studies=len(studies))

    whole = flow(False, True)
    if any(file.records and file.details.kind is SourceKind.OTHER for file in found.files):
        whole = replace(whole, columns=(flow(False), flow(True)))
    return _with_typed(whole, stage) if isinstance(stage, FullTextCounts) else whole


def _with_typed(whole: Prisma, typed: FullTextCounts) -> Prisma:
    if [each.sought for each in whole.columns or [whole]] != [each.sought for each in typed.flows]:
        return whole
    pairs = zip(whole.columns, typed.flows, strict=False)
    columns = tuple(replace(column, full_text=Flow.typed([flow])) for column, flow in pairs)
    return replace(whole, columns=columns, full_text=Flow.typed(typed.flows), studies=typed.studies)


def _flow(
    files: list[CountedFile], entries: list[Entry], deleted: int, tidied: int, stopped: bool
) -> Prisma:
    """`tidied` are those of the deleted that were unread at the stop."""
    decisions = Counter(entry.decision for entry in entries)
    sources: Counter[str] = Counter()
    registers = {file.key: file.name for file in files if file.details.kind is SourceKind.REGISTER}
    others = {file.name for file in files if file.key not in registers}
    registers = {key: f"{n}, register" if n in others else n for key, n in registers.items()}
    for file in files:
        sources[registers.get(file.key, file.name)] += file.records
    merged = sources.total() - len(entries) - deleted
    left_unread = decisions[Decision.UNREAD] if stopped else 0
    return Prisma(
        sources=dict(+sources),
        duplicates=merged + decisions[Decision.DUPLICATE],
        ineligible_by_automation=left_unread + tidied,
        removed_otherwise=deleted - tidied,
        pending=sum(n for decision, n in decisions.items() if decision.is_open) - left_unread,
        excluded=decisions[Decision.EXCLUDE],
        sought=decisions[Decision.INCLUDE] + decisions[Decision.MAYBE],
        imported=sum(e.decision.label is not None and not e.trail.deciding for e in entries),
        registers=tuple(dict.fromkeys(registers.values())),
    )


def exclusion_reasons(state: ReviewState) -> dict[str, int]:
    """Excluded records by reason, commonest first. A record can have several reasons."""
    tally: Counter[str] = Counter()
    for entry in state.entries:
        if entry.decision is Decision.EXCLUDE:
            tally.update({*(entry.imported or entry.trail).reasons} or [NO_REASON])
    return dict(sorted(tally.items(), key=lambda item: (item[0] == NO_REASON, -item[1], item[0])))
