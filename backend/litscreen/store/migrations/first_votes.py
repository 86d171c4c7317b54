"""One task's votes in store format 0001, as entries of the log.

That format kept an annotation's first and last choice, its owner and its last editor. It credited
the last choice to the owner, and let a "Final decision" overrule the other votes. Here each choice
goes to the person who made it, and a settlement keeps the decision that the team had been shown.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

Json = dict[str, Any]


def entry(kind: str, at: datetime, /, **values: Any) -> Json:
    return {"entry": kind, "at": _time(at), **values}


def vote_entries(
    votes: Sequence[Any], reviewers: int, route: str, probability: float | None
) -> list[Json]:
    cast = sorted((v for v in votes if v.choice != "skip"), key=lambda v: (v.updated_at, v.id))
    final = _final_decision(cast) if len({v.reviewer for v in votes}) >= reviewers else None
    entries = []
    for vote in votes:
        # A record's place in the order was that of its first vote, not of a skip before it.
        reached = "unknown" if cast and vote.choice == "skip" else route
        if vote is not final or not _only_settles(vote, votes):
            versions = _versions(vote, vote is final)
            entries += [{**each, "route": reached, "probability": probability} for each in versions]
    if settling := final or _overwriting(cast, reviewers):
        choice = settling.choice if final else _agreed(cast)
        last = _last_version(settling) | {"choice": choice, "between": None}
        entries.append(entry("Settlement", settling.updated_at, **last))
    return entries


def _final_decision(cast: Sequence[Any]) -> Any:
    final = None
    for vote in cast:
        if vote.settles:
            final = vote
        elif final and vote.choice != final.choice:
            final = None
    return final


def _only_settles(final: Any, votes: Sequence[Any]) -> bool:
    """It was added to decide between others, or in the place of someone who had skipped."""
    earlier = [vote for vote in votes if vote.created_at < final.created_at]
    has_vote = any(vote.choice != "skip" for vote in earlier)
    return has_vote and len({vote.reviewer for vote in earlier}) > 1


def _agreed(cast: Sequence[Any]) -> str | None:
    choices = set({vote.reviewer: vote.choice for vote in cast}.values())
    if choices == {"include", "maybe"}:
        return "include"
    return choices.pop() if len(choices) == 1 else None


def _overwriting(cast: Sequence[Any], reviewers: int) -> Any:
    """The latest change to someone else's choice, if the record counted as decided with it."""
    changed = [vote for vote in cast if vote.edited_by and vote.choice != vote.first_choice]
    is_decided = len({vote.reviewer for vote in cast}) >= reviewers and _agreed(cast)
    return changed[-1] if changed and is_decided else None


def _versions(vote: Any, is_final: bool) -> Iterator[Json]:
    shown = {"mode": vote.mode, "model": vote.model_version, "began": _time(vote.created_at)}
    last = _last_version(vote) | shown | {"cancelled": vote.choice == "skip"}
    last["accepted_preselection"] = vote.accepted_preselection
    is_changed = vote.choice != vote.first_choice
    if vote.edited_by and is_changed:
        last |= {"owner": vote.reviewer, "began": _time(vote.updated_at), "mode": "", "model": ""}
    else:
        last["reviewer"] = vote.reviewer
    is_edited = is_changed or vote.updated_at - vote.created_at > timedelta(milliseconds=20)
    if is_edited:
        first = {"reviewer": vote.reviewer, "choice": vote.first_choice, **shown}
        if not is_changed:
            first = last
        yield entry("Vote", vote.created_at, **{**first, **_identity(vote)})
    if not (is_edited and is_final):
        yield entry("Vote", vote.updated_at, **last)


def _identity(vote: Any) -> Json:
    return {"task": vote.task_id, "annotation": vote.id}


def _last_version(vote: Any) -> Json:
    said = {"choice": vote.choice, "reasons": vote.reasons, "note": vote.note}
    return {**_identity(vote), "reviewer": vote.edited_by or vote.reviewer, **said}


def _time(at: datetime) -> str:
    return at.replace(tzinfo=UTC).isoformat()
