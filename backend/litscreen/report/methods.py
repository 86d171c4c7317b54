"""The methods paragraph, after item 8 of PRISMA 2020, from the review's own figures."""

from collections import Counter
from collections.abc import Iterator

from litscreen import __version__
from litscreen.records.record import Choice
from litscreen.review.changes import changes_during_screening
from litscreen.review.decisions import Decision, deciding_votes
from litscreen.review.random_check import RandomCheck
from litscreen.review.summary import Summary
from litscreen.review.verdict import Status
from litscreen.review.wording import day, estimate_text, p_text, percent, target_text
from litscreen.text import count

MODES = {
    "blind": "saw no scores or suggestions",
    "suggest": "saw the model's score and highlighted words, with no answer selected for them",
    "prefill": "saw the model's answer already selected",
    "prefill-includes": "saw Include already selected on likely includes",
}


def methods_text(summary: Summary) -> str:
    parts = (_search, _people, _automation, _stopping, _safeguards, _outcome)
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


def _people(summary: Summary) -> Iterator[str]:
    state = summary.state
    votes = [v for entry in state.entries for v in entry.votes if v.choice is not Choice.SKIP]
    if state.settings.reviewers > 1:
        yield from _double_screening(summary)
    else:
        people = len({vote.reviewer for vote in votes})
        who = "one reviewer" if people <= 1 else f"one reviewer from a team of {people}"
        yield f"The title and abstract of each screened record were read by {who} in Label Studio."
    modes = Counter(vote.mode for vote in votes)
    for mode, number in modes.most_common():
        scope = "Reviewers" if len(modes) == 1 else f"For {count(number, 'vote')}, reviewers"
        if mode in MODES:
            yield f"{scope} {MODES[mode]} ({mode} mode)."
        else:
            yield f"What reviewers were shown was not logged for {count(number, 'vote')}."
    if accepted := sum(vote.accepted_preselection for vote in votes):
        yield f"A pre-selected answer was accepted unchanged in {count(accepted, 'vote')}."


def _double_screening(summary: Summary) -> Iterator[str]:
    state = summary.state
    people = len({name for pair in summary.agreements for name in (pair.first, pair.second)})
    team = "Two reviewers" if people <= 2 else f"Two reviewers from a team of {people}"
    yield (
        f"{team} read the title and abstract of each screened record in Label Studio, whose "
        "screening view hides the other reviewer's vote, although its task table does not."
    )
    decided = [entry for entry in state.entries if entry.votes and not entry.decision.is_open]
    voters = [{v.reviewer for v in e.votes if v.choice is not Choice.SKIP} for e in decided]
    if alone := sum(len(names) == 1 for names in voters):
        yield f"Exceptionally, {count(alone, 'record was', 'records were')} decided by one person."
    agreement = summary.agreement
    if agreement.observed is not None:
        kappa = "undefined" if agreement.kappa is None else f"{agreement.kappa:.2f}"
        yield (
            f"Their first votes agreed on {percent(agreement.observed)} of "
            f"{count(agreement.records, 'record')} (Cohen's kappa {kappa})."
        )
    settled = sum(
        any(vote.settles for vote in deciding_votes(entry.votes, state.settings.reviewers))
        for entry in decided
    )
    if settled or agreement.only_first or agreement.only_second:
        yield (
            "A disagreement was settled when a reviewer changed their vote or a final decision "
            f"was entered ({count(settled, 'final decision')})."
        )


def _automation(summary: Summary) -> Iterator[str]:
    state = summary.state
    versions = [f"{name} {text}" for name, text in state.versions.items() if name != "litscreen"]
    details = f" ({'; '.join(versions)})" if versions else ""
    yield (
        f"Records were presented likeliest first by litscreen {__version__}{details}, whose model "
        "ranks records against the review question and was refitted to the reviewers' decisions "
        "as they were made."
    )
    if state.settings.model in (None, "default", "words"):
        yield "Its starting model had been trained on finished public reviews."
    if tuned := sum("finetuned" in v.model_version for e in state.entries for v in e.votes):
        yield f"For {count(tuned, 'vote')}, it had also been fine-tuned on this review's decisions."
    if state.model_version:
        yield f"The last model was {state.model_version}."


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
        yield (
            f"It {met} after {count(evidence.read, 'record')} drawn by the ranking, which held "
            f"{count(evidence.found, 'include')} ({figures})."
        )
        if outside := summary.curve.read - evidence.read:
            yield f"The rule did not count {count(outside, 'other record')} that we screened."
    unread = count(summary.decisions[Decision.UNREAD], "record was", "records were")
    if verdict.stopped_at:
        yield (
            f"We {'' if is_met else 'nevertheless '}stopped on "
            f"{day(verdict.stopped_at)}; {unread} left unread, and so excluded on machine "
            "assessment alone."
        )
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
