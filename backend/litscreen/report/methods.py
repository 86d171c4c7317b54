"""The methods paragraph, after item 8 of PRISMA 2020, from the review's own figures."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date

from litscreen.report import automation, full_text, rereading, screening
from litscreen.review.changes import changes_during_screening
from litscreen.review.decisions import Decision
from litscreen.review.key_papers import KEY_PAPER, is_taught
from litscreen.review.random_check import RandomCheck
from litscreen.review.sources import KEY_PAPERS
from litscreen.review.summary import Summary
from litscreen.review.verdict import Status
from litscreen.review.wording import day, estimate_text, p_text, percent, target_text
from litscreen.text import count, listed


def methods_text(summary: Summary) -> str:
    parts = (
        _search,
        rereading.pilot_sentences,
        screening.people,
        screening.order,
        automation.opinion_sentences,
        _stopping,
        _safeguards,
        rereading.sentences,
        _outcome,
        full_text.sentences,
    )
    return " ".join(sentence for part in parts for sentence in part(summary))


def _search(summary: Summary) -> Iterator[str]:
    counts = summary.prisma
    removed = count(counts.duplicates, "duplicate")
    if counts.removed_otherwise:
        removed += f" and {count(counts.removed_otherwise, 'other record')}"
    known = sum(n for source, n in counts.sources.items() if source.startswith(KEY_PAPERS))
    found = count(counts.identified - known, "record")
    if known:
        found += f" and missed {count(known, 'key paper')} that we added"
    then = ". We then" if known else ", from which we"
    yield f"The searches gave {found}{then} removed {removed}."
    yield from _sources(summary)
    entries = summary.state.entries
    origins = {e.record.imported.origin for e in entries if e.record.imported} - {KEY_PAPER}
    taught = sum(is_taught(entry) for entry in entries if entry.decision.label)
    if reused := counts.imported - taught:
        yield (
            f"We reused {count(reused, 'decision')} from earlier screening "
            f"({', '.join(sorted(origins))}), which trained the model but did not count towards "
            "the stopping rule."
        )
    if taught:
        yield (
            f"We included {count(taught, 'key paper')} known beforehand without screening, which "
            "trained the model but did not count towards the stopping rule."
        )


def _sources(summary: Summary) -> Iterator[str]:
    """Only if every search has been given its source."""
    files = [file for file in summary.files if file.records]
    dates: dict[str, list[date | None]] = defaultdict(list)
    for file in files:
        dates[file.details.source].append(file.details.searched_on)
    if files and "" not in dates:
        named = [
            f"{source} (last searched {day(max(filter(None, days)))})" if all(days) else source
            for source, days in dates.items()
        ]
        yield f"The records came from {listed(named)}."


def _stopping(summary: Summary) -> Iterator[str]:
    verdict, settings = summary.verdict, summary.state.settings
    if verdict.status is Status.COMPLETE:
        which = "that had not been deleted " if summary.prisma.removed_otherwise else ""
        yield f"Every record {which}was screened, so no stopping rule was applied."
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
        yield from _stop(summary)
    changes = changes_during_screening(summary.state)
    for (when, text), times in Counter((day(each.at), each.text) for each in changes).items():
        repeated = f" ({times} times)" if times > 1 else ""
        yield f"On {when}, after screening had begun, {text}{repeated}."


def _rule_result(summary: Summary) -> Iterator[str]:
    """After a stop, on the evidence that was recorded with it."""
    verdict, current = summary.verdict, summary.verdict.evidence
    stop = summary.state.history.stop if verdict.stopped_at else None
    evidence = stop if stop and stop.p is not None else current
    if evidence is None or evidence.p is None:
        yield "Its result cannot be given, as the evidence for it had not been logged."
        return
    figures = f"hypergeometric test, {p_text(evidence.p)}"
    if summary.state.settings.stopping_rule == "estimate" and current and current.estimate:
        figures = f"estimated includes left, {estimate_text(current.estimate)}; {figures}"
    met = "was met" if evidence.rule_met else "had not been met"
    if stop and not stop.rule_met and (stop.held or evidence.rule_met):
        met = "was met, with some records still waiting for a decision,"
    yield (
        f"It {met} after {count(evidence.read, 'record')} drawn by the ranking, which held "
        f"{count(evidence.found, 'include')} ({figures})."
    )
    if evidence.unsure:
        yield (
            f"To be cautious, it also counted {count(evidence.unsure, 'include')} that the ranking "
            "is not known to have drawn."
        )
    if (outside := summary.curve.read - evidence.read - evidence.unsure) > 0:
        yield f"The rule did not count {count(outside, 'other record')} that we screened."


def _stop(summary: Summary) -> Iterator[str]:
    verdict, counts = summary.verdict, summary.prisma
    if verdict.stopped_at is None:
        yield f"[Screening is not finished: {count(counts.pending, 'record')} to decide.]"
        return
    yield (
        f"We {'' if verdict.claim_holds else 'nevertheless '}stopped on {day(verdict.stopped_at)}; "
        f"{count(counts.ineligible_by_automation, 'record was', 'records were')} left unread, and "
        "so excluded on machine assessment alone."
    )
    reached = (entry.reached_at for entry in summary.state.entries if entry.votes)
    if later := sum(bool(at and at > verdict.stopped_at) for at in reached):
        yield f"The counts include {count(later, 'record')} screened after the stop."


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
