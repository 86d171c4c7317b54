"""Agreement between reviewers, and the records that need another look."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from litscreen.records.record import Choice
from litscreen.review.decisions import Decision, Vote, deciding_votes
from litscreen.review.state import Entry, ReviewState
from screeners.agreement import Agreement

SECOND_LOOK_SIZE = 20


@dataclass(frozen=True)
class PairAgreement:
    first: str
    second: str
    agreement: Agreement


def pair_agreements(state: ReviewState) -> tuple[PairAgreement, ...]:
    """For each two reviewers, their votes as first cast. Settling a conflict changes nothing."""
    pairs: dict[tuple[str, str], list[tuple[bool, bool]]] = defaultdict(list)
    for entry in state.entries:
        if len(entry.votes) > 1 and len(votes := _independent_votes(entry)) == 2:
            (first, first_label), (second, second_label) = sorted(votes.items())
            if first_label is not None and second_label is not None:
                pairs[first, second].append((first_label, second_label))
    return tuple(PairAgreement(*names, Agreement.of(pairs[names])) for names in sorted(pairs))


def _independent_votes(entry: Entry) -> dict[str, bool | None]:
    """The first two reviewers' labels. A vote added to settle the record is not independent."""
    labels: dict[str, bool | None] = {}
    for vote in sorted(entry.votes, key=lambda vote: (vote.created_at, vote.id)):
        choice = vote.choice if vote.first_choice is Choice.SKIP else vote.first_choice
        stands_in_for_skip = vote.settles and len(labels) == 1 and _has_skip(entry.votes)
        if choice is not Choice.SKIP and len(labels) < 2 and not stands_in_for_skip:
            labels.setdefault(vote.reviewer, Decision(choice).label)
    return labels


def is_skipped(decision: Decision, votes: Sequence[Vote]) -> bool:
    """Undecided, and skipped by someone to whom Label Studio will not serve it again."""
    return _has_skip(votes) and decision in (Decision.UNREAD, Decision.AWAITING_SECOND)


def count_skipped(state: ReviewState) -> int:
    return sum(is_skipped(entry.decision, entry.votes) for entry in state.entries if entry.votes)


def _has_skip(votes: Sequence[Vote]) -> bool:
    return any(vote.choice is Choice.SKIP for vote in votes)


def doubted_excludes(state: ReviewState) -> tuple[Entry, ...]:
    """The excluded records that look most like includes to the model, likeliest first.

    A record with a final decision has had its second look.
    """
    candidates = (
        entry
        for entry in state.entries
        if entry.decision is Decision.EXCLUDE
        and entry.probability is not None
        and not any(vote.settles for vote in deciding_votes(entry.votes, state.settings.reviewers))
    )
    return tuple(heapq.nlargest(SECOND_LOOK_SIZE, candidates, key=lambda e: e.probability or 0))
