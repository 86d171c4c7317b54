"""The sentences on who read what, and how it reached them. Each is counted from the log."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from litscreen.report.automation import model_sentence, tool_name
from litscreen.review.decisions import Decision
from litscreen.review.log import Route, Vote
from litscreen.review.state import Entry, ReviewState
from litscreen.review.summary import Summary
from litscreen.review.voting import NO_SUGGESTION
from litscreen.review.wording import kappa_text, percent
from litscreen.text import count, listed

_SHOWN = {
    "score": "the model's score",
    "checklist": "a language model's checklist of the criteria",
    "highlights": "highlighted words",
    "preselection": "the model's answer already selected",
}
_MODES = {
    "blind": "saw no scores or suggestions",
    "suggest": "saw the model's score and highlighted words, with no answer selected for them",
    "prefill": "saw the model's answer already selected",
    "prefill-includes": "saw Include already selected on likely includes",
}
_ROUTES = {
    Route.OUTSIDE: "opened outside the ranked order",
    Route.PILOT: "screened in the pilot",
    Route.ADDED: "served first after the search was updated",
    Route.UNKNOWN: "screened in an order that litscreen did not record",
}


def people(summary: Summary) -> Iterator[str]:
    read = _read(summary.state)
    if not read:
        return
    team = len({vote.reviewer for entry in read for vote in entry.votes})
    readers = Counter(min(entry.trail.people, 3) for entry in read)
    words = {1: "one reviewer", 2: "two reviewers", 3: "three or more reviewers"}
    if len(readers) == 1:
        [number] = readers
        who = words[number] + (f" from a team of {team}" if team > number else "")
        yield f"The title and abstract of each screened record were read by {who} in Label Studio."
    else:
        parts = [f"{words[n]} read {count(readers[n], 'record')}" for n in sorted(readers)[::-1]]
        yield f"A team of {team} screened titles and abstracts in Label Studio: {listed(parts)}."
    if readers.keys() != {1}:
        yield from _double_screening(summary, read)
    yield from _rescreening(summary.state)
    yield from _what_was_shown([vote for entry in read for vote in _first_votes(entry)])


def order(summary: Summary) -> Iterator[str]:
    state, read = summary.state, _read(summary.state)
    routes, tool = Counter(entry.route for entry in read), tool_name(state)
    if drawn := routes.pop(Route.RANKING, 0):
        which = f"Of the {count(len(read), 'record')} read, {drawn:,} {_were(drawn)}"
        yield (
            f"{which if routes else 'Records were'} presented likeliest first by {tool}, which "
            "ranks records against the review question and learns from the reviewers' decisions."
        )
    elif read:
        yield f"None of the records read is known to have been presented by the ranking of {tool}."
    others = Counter[str]()
    for route, number in routes.items():
        others[_ROUTES.get(route or Route.UNKNOWN, "served for a check")] += number
    if others:
        parts = [f"{count(n, 'record')} {_were(n)} {how}" for how, n in others.items()]
        yield f"{'Besides these, ' if drawn else 'Instead, '}{listed(parts)}."
    if late := sum(entry.drawn and any(v.late for v in _first_votes(entry)) for entry in read):
        yield (
            f"litscreen could not be reached while {late:,} of the ranked records {_were(late)} "
            "screened, so these came in the order that it had last set."
        )
    if drawn:
        yield from _models(state, read)


def _models(state: ReviewState, read: list[Entry]) -> Iterator[str]:
    yield from filter(None, [model_sentence(state)])
    if tuned := sum("finetuned" in vote.model for entry in read for vote in entry.votes):
        yield f"For {count(tuned, 'vote')}, the model had been fine-tuned on this review."


def _double_screening(summary: Summary, read: list[Entry]) -> Iterator[str]:
    yield (
        "Label Studio's screening view hides the other reviewer's vote, although its task table "
        "does not."
    )
    if edits := sum(bool(vote.owner) for entry in read for vote in _first_votes(entry)):
        yield f"{count(edits, 'vote was', 'votes were')} cast with another reviewer's in view."
    agreement = summary.agreement
    if agreement.observed is not None:
        kappa = kappa_text(agreement.kappa)
        yield (
            f"The reviewers' first votes agreed on {percent(agreement.observed)} of "
            f"{count(agreement.records, 'record')} (Cohen's kappa {kappa})."
        )
    settlements = [
        (e, e.trail.settlement)
        for e in read
        if e.trail.settlement and not (e.trail.is_last_copy or e.trail.rescreened)
    ]
    by_a_voter = [
        settlement.reviewer in {vote.reviewer for vote in entry.votes}
        for entry, settlement in settlements
        if settlement.between and all(choice for _, choice in settlement.between)
    ]
    if by_a_voter:
        by = {"one of the record's reviewers": sum(by_a_voter)}
        by["another member of the team"] = len(by_a_voter) - sum(by_a_voter)
        parts = [f"{number:,} by {who}" for who, number in by.items() if number]
        yield (
            f"{count(len(by_a_voter), 'disagreement was', 'disagreements were')} settled with the "
            f"votes in view ({listed(parts)})."
        )
    carried = sum(settlement.between is None for _, settlement in settlements)
    if lost := len(settlements) - len(by_a_voter) - carried:
        yield (
            f"{count(lost, 'record was', 'records were')} decided again, because a vote had been "
            "overwritten before it was logged."
        )
    if carried:
        yield (
            f"For {count(carried, 'record')} one reviewer had the last word; whether they had seen "
            "the other vote was not logged."
        )
    if changed := sum(map(_agreed_by_a_change, read)):
        yield (f"{count(changed, 'disagreement')} ended when a reviewer changed their vote.")


def _rescreening(state: ReviewState) -> Iterator[str]:
    kept = (entry for entry in state.entries if not entry.trail.is_copy)
    if again := [entry for entry in kept if entry.trail.rescreened and entry.trail.settlement]:
        yield (
            f"After a change of criteria, {count(len(again), 'excluded record')} "
            f"{_were(len(again))} screened again by one reviewer with the earlier votes in view, "
            f"and {sum(bool(entry.decision.label) for entry in again):,} of them went on to full "
            "text."
        )


def _what_was_shown(votes: list[Vote]) -> Iterator[str]:
    by_mode = defaultdict(list)
    for vote in votes:
        by_mode[vote.mode].append(vote)
    for mode, group in sorted(by_mode.items(), key=lambda item: -len(item[1])):
        scope = "Reviewers" if len(by_mode) == 1 else f"For {count(len(group), 'vote')}, reviewers"
        shown = [text for part, text in _SHOWN.items() if any(part in v.shown for v in group)]
        if mode == NO_SUGGESTION:
            yield f"{scope} were shown no suggestion."
        elif mode not in _MODES:
            yield f"What reviewers were shown was not logged for {count(len(group), 'vote')}."
        elif shown:
            yield f"{scope} saw {listed(shown)}, where the model gave them ({mode} mode)."
        else:
            yield f"{scope} {_MODES[mode]} ({mode} mode)."
    if accepted := sum(vote.accepted_preselection for vote in votes):
        yield f"A pre-selected answer was accepted unchanged in {count(accepted, 'vote')}."


def _read(state: ReviewState) -> list[Entry]:
    """Those that people have decided here, and that PRISMA counts as screened."""
    return [entry for entry in state.entries if entry.votes and entry.decision.label is not None]


def _first_votes(entry: Entry) -> list[Vote]:
    return [entry.trail.first_vote_of(vote.reviewer) or vote for vote in entry.votes]


def _agreed_by_a_change(entry: Entry) -> bool:
    labels = {Decision(vote.choice).label for vote in entry.trail.when_compared if vote.choice}
    return len(labels) > 1 and not entry.trail.settlement


def _were(number: int) -> str:
    return "was" if number == 1 else "were"
