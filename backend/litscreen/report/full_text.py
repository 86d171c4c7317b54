"""The sentences on the full texts."""

from collections import Counter
from collections.abc import Iterator

from litscreen.review.log import FullTextCounts
from litscreen.review.summary import Summary
from litscreen.text import count, listed


def sentences(summary: Summary) -> Iterator[str]:
    stage, counts = summary.state.history.full_text, summary.prisma
    if stage is None:
        return
    if (flow := counts.full_text) is None:
        yield "[The counts for the full texts were typed in for other includes. Enter them again.]"
        return
    if isinstance(stage, FullTextCounts):
        yield "The full texts were assessed outside litscreen, and their counts entered by hand."
    else:
        yield from _people(summary)
    if flow.pending:
        yield f"[The full-text stage is not finished: {count(flow.pending, 'report')} to decide.]"
    yield (
        f"We could not retrieve {count(flow.not_retrieved, 'report')}, "
        if flow.not_retrieved
        else "We "
    ) + (
        f"assessed {count(flow.assessed, 'report')} for eligibility, excluded "
        f"{flow.assessed - flow.included:,}, and included "
        f"{count(counts.studies or 0, 'study', 'studies')} in {count(flow.included, 'report')}."
    )


def _people(summary: Summary) -> Iterator[str]:
    done = [report.entry.trail.full_text for report in summary.reports.values() if report.outcome]
    twice = sum(assessing.people > 1 for assessing in done)
    readers = {"two reviewers independently": twice, "one reviewer": len(done) - twice}
    used = {who: number for who, number in readers.items() if number}
    if len(used) == 1:
        yield f"Each full text was judged by {next(iter(used))}, with one reason for an exclusion."
    elif used:
        parts = [f"{number:,} by {who}" for who, number in used.items()]
        yield f"Full texts were judged, {listed(parts)}, with one reason for an exclusion."
    settled = Counter(assessing.is_disputed for assessing in done if assessing.settlement)
    if settled[True]:
        disagreements = count(settled[True], "disagreement was", "disagreements were")
        yield f"At that stage {disagreements} settled with the votes in view."
    if settled[False]:
        yield f"{count(settled[False], 'outcome was', 'outcomes were')} later set by one person."
