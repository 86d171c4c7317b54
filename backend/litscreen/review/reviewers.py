"""Agreement between reviewers, and the records that need another look."""

import heapq
from collections import defaultdict
from dataclasses import dataclass

from litscreen.review.decisions import Decision
from litscreen.review.log import Route, Vote
from litscreen.review.state import Entry, ReviewState
from litscreen.review.trail import Trail
from litscreen.review.voting import SAME_MOMENT
from screeners.agreement import Agreement

SECOND_LOOK_SIZE = 20


@dataclass(frozen=True)
class PairAgreement:
    first: str
    second: str
    agreement: Agreement


def pair_agreements(state: ReviewState) -> tuple[PairAgreement, ...]:
    """For each two reviewers, their votes as first cast. Settling a conflict changes nothing.

    A pilot and a spot check have their own figures, and a second reading's records are no sample.
    """
    pairs: dict[tuple[str, str], list[tuple[bool, bool]]] = defaultdict(list)
    piloted = {task for pilot in state.history.selections_for(Route.PILOT) for task in pilot.tasks}
    for entry in (e for e in state.entries if len(e.votes) > 1 and e.task_id not in piloted):
        if entry.trail.reread_for in (Route.SPOT_CHECK, Route.SECOND_READING):
            continue
        if len(votes := independent_votes(entry.trail, 2)) == 2:
            (first, one), (second, other) = sorted(
                (vote.reviewer, Decision(str(vote.choice)).label) for vote in votes
            )
            if one is not None and other is not None:
                pairs[first, second].append((one, other))
    return tuple(PairAgreement(*names, Agreement.of(pairs[names])) for names in sorted(pairs))


def independent_votes(trail: Trail, reviewers: int) -> list[Vote]:
    """Of so many first reviewers. An edit of another's annotation is not independent, and a
    vote that had been changed before litscreen read it may not be."""
    firsts = filter(None, (trail.first_vote_of(vote.reviewer) for vote in trail.standing))
    return [
        vote
        for vote in sorted(firsts, key=lambda vote: vote.at)[:reviewers]
        if vote.choice and not vote.owner and (vote.cancelled or vote.at - vote.began < SAME_MOMENT)
    ]


def doubted_excludes(state: ReviewState) -> tuple[Entry, ...]:
    """The excluded records that look most like includes to the model, likeliest first.

    A record that was settled has had its second look.
    """
    candidates = (
        entry
        for entry in state.entries
        if entry.decision is Decision.EXCLUDE
        and entry.probability is not None
        and not entry.trail.settlement
    )
    return tuple(heapq.nlargest(SECOND_LOOK_SIZE, candidates, key=lambda e: e.probability or 0))
