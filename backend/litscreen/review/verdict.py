"""Whether the team may stop, in plain words."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from litscreen.review.at_risk import RiskGroup
from litscreen.review.decisions import Decision
from litscreen.review.evidence import Evidence, weigh
from litscreen.review.random_check import RandomCheck
from litscreen.review.reviewers import count_skipped
from litscreen.review.sequence import (
    criteria_changed_at,
    first_voted_at,
    is_in_pool,
    is_screened_here,
)
from litscreen.review.state import Event, ReviewState
from litscreen.review.wording import day, percent, roughly, rule_name
from litscreen.text import count
from screeners.stopping.estimate import FEWEST_READ, LEAST_SHARE_READ
from screeners.stopping.target import fewest_missed

STOP_EVENT = "stop"


class Status(StrEnum):
    UNAVAILABLE = "unavailable"
    CONTINUE = "continue"
    HELD = "held"
    """The rule is met, but some records need a decision first."""
    MAY_STOP = "may stop"
    STOPPED = "stopped"
    COMPLETE = "complete"


@dataclass(frozen=True)
class Verdict:
    status: Status
    headline: str
    explanation: str
    to_do: tuple[str, ...] = ()
    """What must be decided before a stop."""
    notes: tuple[str, ...] = ()
    records_to_go: int | None = None
    evidence: Evidence | None = None
    claim_holds: bool = False
    """The rule is met, and nothing stands in the way of a stop."""
    stopped_at: datetime | None = None


def verdict(
    state: ReviewState, groups: tuple[RiskGroup, ...], check: RandomCheck | None
) -> Verdict:
    decisions = Counter(entry.decision for entry in state.entries)
    result = _by_the_rule(state, decisions, groups, check)
    stop = next((event for event in reversed(state.events) if event.kind == STOP_EVENT), None)
    if stop is None or result.status is Status.COMPLETE:
        return result
    if not _still_holds(stop, state, decisions, result):
        withdrawn = f"The stop recorded on {day(stop.at)} no longer holds."
        return replace(result, notes=(withdrawn, *result.notes))
    left = f"{count(decisions[Decision.UNREAD], 'record was', 'records were')} left unread."
    basis = (
        result.explanation
        if result.claim_holds
        else "The team stopped before litscreen's verdict allowed it, and the report says so."
    )
    return replace(
        result,
        status=Status.STOPPED,
        headline=f"Screening stopped on {day(stop.at)}",
        explanation=f"{basis} {left}",
        to_do=(),
        notes=(),
        records_to_go=None,
        stopped_at=stop.at,
    )


def _still_holds(
    stop: Event, state: ReviewState, decisions: Counter[Decision], result: Verdict
) -> bool:
    """A stop on the rule lasts while the rule is met. Any other lasts until screening resumes."""
    if decisions[Decision.CONFLICT] or decisions[Decision.AWAITING_SECOND]:
        return False
    changes = [criteria_changed_at(state), *(entry.added_at for entry in state.entries)]
    if not stop.detail["rule_met"]:
        changes += [first_voted_at(entry) for entry in state.entries if entry.drawn]
    if any(at and at > stop.at for at in changes):
        return False
    return result.claim_holds or not stop.detail["rule_met"]


def _by_the_rule(
    state: ReviewState,
    decisions: Counter[Decision],
    groups: tuple[RiskGroup, ...],
    check: RandomCheck | None,
) -> Verdict:
    if not state.ranks_queue:
        return Verdict(
            Status.UNAVAILABLE,
            "No stopping verdict",
            "Only the backend's address was added to this project, so litscreen neither orders "
            "the queue nor knows how many records there are. `litscreen connect` changes that.",
        )
    if not state.entries:
        return Verdict(Status.UNAVAILABLE, "No stopping verdict", "The project has no records.")
    if not any(decision.is_open for decision in decisions):
        return Verdict(
            Status.COMPLETE, "Every record has a decision", "No stopping rule is needed."
        )
    to_do = _to_do(state, decisions, groups, check)
    if state.history_lost:
        return Verdict(
            Status.UNAVAILABLE,
            "No stopping verdict",
            "There is no log of which records the ranking drew, so the decisions made so far "
            "cannot support a stop. A random check of the unread records can still bound recall.",
        )
    restart, cause = _restart(state, check)
    evidence = weigh(state, restart)
    half_decided = decisions[Decision.AWAITING_SECOND] + decisions[Decision.CONFLICT]
    # Lone votes only ever give this one yes or no, so the figures tell nothing about them.
    likely = weigh(state, restart, first_votes=True) if half_decided else evidence
    settings = state.settings
    if not likely.rule_met:
        to_go = None if evidence.to_go is None else max(evidence.to_go, half_decided, 1)
        return Verdict(
            Status.CONTINUE,
            "Keep screening",
            _to_go_text(state, evidence, to_go),
            notes=_notes(state, evidence, cause),
            records_to_go=to_go,
            evidence=evidence,
        )
    if to_do:
        return Verdict(
            Status.HELD,
            "Nearly there",
            f"The {rule_name(settings)} is met{' on the votes so far' if half_decided else ''}. "
            "Some records need a decision before you stop.",
            to_do=to_do,
            evidence=evidence,
        )
    explanation = _claim(state)
    return Verdict(
        Status.MAY_STOP, "You may stop", explanation, (), (), 0, evidence, claim_holds=True
    )


def _restart(state: ReviewState, check: RandomCheck | None) -> tuple[datetime | None, str]:
    """The latest moment that voids earlier evidence, and what happened then."""
    causes = []
    if changed_at := criteria_changed_at(state):
        causes.append((changed_at, "The question or criteria changed"))
    if check and check.points_below(state.settings.recall):
        causes.append((check.drawn_at, "The random check found too many includes"))
    return max(causes) if causes else (None, "")


def _to_do(
    state: ReviewState,
    decisions: Counter[Decision],
    groups: tuple[RiskGroup, ...],
    check: RandomCheck | None,
) -> tuple[str, ...]:
    steps = [
        (decisions[Decision.CONFLICT], "Settle {}.", "conflict"),
        (decisions[Decision.AWAITING_SECOND], "Get a second vote on {}.", "record"),
        (count_skipped(state), "Decide {}.", "skipped record"),
        (
            sum(len(group.unread_task_ids) for group in groups),
            "Screen {} with no abstract or not in English, as the ranking may misjudge those.",
            "record",
        ),
        (check.size - check.decided if check else 0, "Finish the random check: {}.", "record"),
    ]
    return tuple(step.format(count(number, noun)) for number, step, noun in steps if number)


def _claim(state: ReviewState) -> str:
    recall, confidence = percent(state.settings.recall), percent(state.settings.confidence)
    if state.settings.stopping_rule == "test":
        return (
            f"The statistical test shows, with {confidence} confidence, that at least {recall} "
            "of the relevant records have been found."
        )
    return (
        f"By the empirical rule, at least {recall} of the relevant records have been found. "
        "This rests on the model's estimate, and is not a statistical guarantee."
    )


def _to_go_text(state: ReviewState, evidence: Evidence, to_go: int | None) -> str:
    if to_go is None:
        return (
            f"The empirical rule needs an include, {FEWEST_READ} decisions and "
            f"{percent(LEAST_SHARE_READ)} of the records read before it can forecast a stop."
        )
    settings = state.settings
    records = count(min(roughly(to_go), evidence.undecided), "more record")
    text = (
        f"It will take about {records} before the {rule_name(settings)} indicates that "
        f"{percent(settings.recall)} of the relevant ones have been found."
    )
    if evidence.estimate is None:
        return f"{text} This is an early figure, which will change as includes turn up."
    return text


def _notes(state: ReviewState, evidence: Evidence, cause: str) -> tuple[str, ...]:
    notes = []
    if evidence.set_aside:
        notes.append(
            f"{cause or 'Records were added'} after screening began. "
            f"The {count(evidence.set_aside, 'decision')} made before that no longer show what "
            "is left among the unread records, so the rule gathers its evidence afresh."
        )
    if warning := _few_includes(state, evidence):
        notes.append(warning)
    if picked := sum(is_screened_here(e) and not is_in_pool(e) for e in state.entries):
        notes.append(
            f"The rule leaves out {count(picked, 'record')} that the ranking did not draw: "
            "those opened from the task table, or served for a check."
        )
    return tuple(notes)


def _few_includes(state: ReviewState, evidence: Evidence) -> str:
    """The test must rule out `missed` includes, and with one or two that takes most records."""
    settings = state.settings
    expected = evidence.found + round(evidence.estimate.expected if evidence.estimate else 0)
    missed = fewest_missed(expected, settings.recall)
    if missed > 2 or settings.stopping_rule != "test":
        return ""
    share = 1 - (1 - settings.confidence) ** (1 / missed)
    outlook = f"the statistical test needs {share:.0%} or more of the records to be read."
    if evidence.estimate:
        return f"This review seems to hold few includes. With so few, {outlook}"
    return f"Few includes have been found so far. Unless more turn up, {outlook}"
