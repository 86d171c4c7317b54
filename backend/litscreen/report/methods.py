"""The methods paragraph, after item 8 of PRISMA 2020, from the review's own figures."""

from collections.abc import Iterator

from litscreen.report import screening
from litscreen.review.changes import changes_during_screening
from litscreen.review.decisions import Decision
from litscreen.review.random_check import RandomCheck
from litscreen.review.summary import Summary
from litscreen.review.verdict import Status
from litscreen.review.wording import day, estimate_text, p_text, percent, target_text
from litscreen.text import count


def methods_text(summary: Summary) -> str:
    parts = (_search, screening.people, screening.order, _stopping, _safeguards, _outcome)
    return " ".join(sentence for part in parts for sentence in part(summary))


def _search(summary: Summary) -> Iterator[str]:
    counts = summary.prisma
    removed = count(counts.duplicates, "duplicate")
    if counts.removed_otherwise:
        removed += f" and {count(counts.removed_otherwise, 'other record')}"
    yield (
        f"The searches gave {count(counts.identified, 'record')}, from which we removed {removed}."
    )
    origins = {e.record.imported.origin for e in summary.state.entries if e.record.imported}
    if counts.imported:
        yield (
            f"We reused {count(counts.imported, 'decision')} from earlier screening "
            f"({', '.join(sorted(origins))}), which trained the model but did not count towards "
            "the stopping rule."
        )


def _stopping(summary: Summary) -> Iterator[str]:
    verdict, settings = summary.verdict, summary.state.settings
    if verdict.status is Status.COMPLETE:
        yield "Every record was screened, so no stopping rule was applied."
    else:
        yield (
            "The stopping rule was the hypergeometric test of Callaghan and Müller-Hansen (2020, "
            f"doi:10.1186/s13643-020-01521-4), for {target_text(settings)}."
            if settings.stopping_rule == "test"
            else f"The stopping rule was litscreen's empirical rule for {target_text(settings)}, "
            "which estimates the includes that remain from the model's scores and the recall "
            "curve, and gives no statistical guarantee."
        )
        yield (
            "Recall is relative to the reviewers' own decisions: the rule does not cover a study "
            "that they excluded in error."
        )
        yield from _rule_result(summary)
    for change in changes_during_screening(summary.state):
        yield f"On {day(change.at)}, after screening had begun, {change.text}."


def _rule_result(summary: Summary) -> Iterator[str]:
    verdict, evidence = summary.verdict, summary.verdict.evidence
    is_met = evidence is not None and evidence.rule_met
    if evidence is None:
        yield "It could not be applied, as the order of screening had not been logged."
    else:
        figures = f"hypergeometric test, {p_text(evidence.p)}"
        if summary.state.settings.stopping_rule == "estimate" and evidence.estimate:
            figures = f"estimated includes left, {estimate_text(evidence.estimate)}; {figures}"
        met = "was met" if is_met else "had not been met"
        if is_met and verdict.stopped_at and not verdict.claim_holds:
            met = "did not allow a stop when we recorded one, though it was met"
        yield (
            f"It {met} after {count(evidence.read, 'record')} drawn by the ranking, which held "
            f"{count(evidence.found, 'include')} ({figures})."
        )
        if (outside := summary.curve.read - evidence.read) > 0:
            yield f"The rule did not count {count(outside, 'other record')} that we screened."
    unread = count(summary.decisions[Decision.UNREAD], "record was", "records were")
    if verdict.stopped_at:
        yield (
            f"We {'' if verdict.claim_holds else 'nevertheless '}stopped on "
            f"{day(verdict.stopped_at)}; {unread} left unread, and so excluded on machine "
            "assessment alone."
        )
        reached = (entry.reached_at for entry in summary.state.entries if entry.votes)
        if later := sum(bool(at and at > verdict.stopped_at) for at in reached):
            yield f"These figures include {count(later, 'record')} screened after the stop."
    else:
        yield f"[Screening is not finished: {count(summary.prisma.pending, 'record')} to decide.]"


def _safeguards(summary: Summary) -> Iterator[str]:
    at_risk = sum(group.records for group in summary.risk_groups)
    unread = len(summary.at_risk)
    if at_risk and summary.verdict.status is Status.STOPPED:
        outcome = f"{unread:,} remained unread" if unread else "none was left unread"
        yield f"Of {count(at_risk, 'record')} with no abstract or not in English, {outcome}."
    if summary.skipped and summary.verdict.status is Status.STOPPED:
        yield f"The unread records include {summary.skipped:,} that a reviewer had skipped."
    if summary.random_check:
        yield from _random_check(summary.random_check)


def _random_check(check: RandomCheck) -> Iterator[str]:
    drawn = (
        f"A random sample of {check.size:,} of the {count(check.unread_at_draw, 'record')} then "
        f"unread was drawn once on {day(check.drawn_at)}"
    )
    if check.recall_bound is None:
        yield f"{drawn}; only {check.decided:,} of the sample were decided, so it gives no bound."
        return
    yield (
        f"{drawn} and screened without scores. It held {count(check.includes, 'include')}, which "
        f"puts recall at {percent(check.recall_bound)} or more with {percent(check.confidence)} "
        "confidence."
    )
    if check.outdated:
        yield "That bound does not cover the later change to the search or criteria."


def _outcome(summary: Summary) -> Iterator[str]:
    counts = summary.prisma
    maybe = summary.decisions[Decision.MAYBE]
    undecided = f" ({maybe:,} of them marked Maybe)" if maybe else ""
    yield (
        f"Of {count(counts.screened, 'record')} screened, we excluded {counts.excluded:,} and "
        f"sought {counts.sought:,} in full text{undecided}."
    )
