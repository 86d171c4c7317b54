"""Whether the team may stop, in plain words."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from msgspec import structs

from litscreen.review.advice import (
    claim_text,
    notes_on,
    one_reader_note,
    second_reading_note,
    to_go_text,
)
from litscreen.review.at_risk import RiskGroup
from litscreen.review.changes import amendments
from litscreen.review.decisions import Decision
from litscreen.review.evidence import Evidence, weigh
from litscreen.review.history import RECORDS_ADDED
from litscreen.review.log import Amendment, Protocol, Route, Stop, StopWithdrawal
from litscreen.review.random_check import RandomCheck
from litscreen.review.second_reading import SecondReading
from litscreen.review.sequence import HALF_DECIDED, criteria_changed_at
from litscreen.review.state import ReviewState
from litscreen.review.to_do import decisions_to_do, rereading_to_do
from litscreen.review.waiting import Waiting
from litscreen.review.wording import day, rule_name
from litscreen.text import count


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

    def as_stop(self, at: datetime, by: str) -> Stop:
        stop = Stop(at=at, by=by, rule_met=self.claim_holds, held=self.status is Status.HELD)
        if (evidence := self.evidence) is None:
            return stop
        counts = {"read": evidence.read, "found": evidence.found, "unsure": evidence.unsure}
        return structs.replace(stop, p=float(evidence.p), **counts)


def verdict(
    state: ReviewState,
    groups: tuple[RiskGroup, ...],
    check: RandomCheck | None,
    waiting: tuple[Waiting, ...],
    second: SecondReading | None,
) -> Verdict:
    decisions, stop = Counter(entry.decision for entry in state.entries), state.history.stop
    rereading = rereading_to_do(state, second)
    to_do = (*rereading, *decisions_to_do(state, decisions, groups, check, waiting))
    result = _with_second_reading(_by_the_rule(state, decisions, check, to_do), second)
    deleted = state.history.unread_and_deleted_since_the_stop
    if result.status is Status.COMPLETE:
        if not (stop and deleted):
            return result
        # Tidying the unread records away leaves the stop as it was recorded.
        result = replace(result, explanation=claim_text(state), claim_holds=stop.rule_met)
    if stop is None or rereading or not _still_holds(stop, state, decisions, result):
        return replace(result, notes=(*_withdrawn_stop(state), *result.notes))
    left = (
        f"{count(decisions[Decision.UNREAD] + deleted, 'record was', 'records were')} left unread."
    )
    claim_holds = stop.rule_met and result.claim_holds
    basis = (
        result.explanation
        if claim_holds
        else "The team stopped before litscreen's verdict allowed it, and the report says so."
    )
    return replace(
        result,
        status=Status.STOPPED,
        headline=f"Screening stopped on {day(stop.at)}",
        explanation=f"{basis} {left}",
        to_do=(),
        notes=one_reader_note(state) if claim_holds else (),
        records_to_go=None,
        claim_holds=claim_holds,
        stopped_at=stop.at,
    )


def _with_second_reading(result: Verdict, second: SecondReading | None) -> Verdict:
    if second is None or not (left := second.forecast(result.records_to_go or 0)):
        return result
    if result.status is Status.CONTINUE:
        return replace(result, notes=(second_reading_note(second, left), *result.notes))
    if result.status is Status.HELD and second.to_go:
        explanation = (
            "The first reading has gone far enough. Now a second person reads its includes and "
            "the excludes that the model doubts. Label All Tasks gives everyone their colleagues' "
            "records, and never their own."
        )
        return replace(result, headline="Second reading", explanation=explanation)
    return result


def _withdrawn_stop(state: ReviewState) -> tuple[str, ...]:
    events = [event for event in state.history.events if isinstance(event, Stop | StopWithdrawal)]
    stops = [event for event in events if isinstance(event, Stop)]
    if not stops:
        return ()
    cause = f", because {events[-1].cause}" if isinstance(events[-1], StopWithdrawal) else ""
    return (
        f"The stop recorded on {day(stops[-1].at)} no longer holds{cause}. "
        "It must be recorded again.",
    )


def why_the_stop_fell(state: ReviewState, stop: Stop) -> str:
    """For a stop that no longer holds."""
    if _has_additions_since(state, stop.at):
        return RECORDS_ADDED
    earlier = Protocol()
    for event in state.history.events:
        if isinstance(event, Amendment) and event.at <= stop.at:
            earlier = event.protocol
    if (criteria_changed_at(state) or stop.at) <= stop.at:
        earlier = structs.replace(earlier, question=state.question)  # At most it was clarified.
    if changed := next(amendments(earlier, state.history.protocol), None):
        return changed
    if any(entry.awaits_rescreening for entry in state.entries):
        return "earlier excludes were put back for screening"
    if any(entry.decision is Decision.CONFLICT for entry in state.entries):
        return "reviewers disagreed on a record"
    if any(entry.reached_at and entry.reached_at > stop.at for entry in state.entries):
        return "screening went on"
    return "a decision was changed"


def _has_additions_since(state: ReviewState, moment: datetime) -> bool:
    added = (entry.added_at for entry in state.entries if not entry.record.imported)
    return any(at and at > moment for at in added)


def _still_holds(
    stop: Stop, state: ReviewState, decisions: Counter[Decision], result: Verdict
) -> bool:
    """A stop on the rule lasts while the rule is met. Any other lasts until screening resumes."""
    if decisions[Decision.CONFLICT] or decisions[Decision.AWAITING_SECOND]:
        return False
    changes = [criteria_changed_at(state)]
    if not stop.rule_met:
        changes += [vote.began for entry in state.entries if entry.drawn for vote in entry.votes]
    if any(at and at > stop.at for at in changes) or _has_additions_since(state, stop.at):
        return False
    return result.claim_holds or not stop.rule_met


def _by_the_rule(
    state: ReviewState,
    decisions: Counter[Decision],
    check: RandomCheck | None,
    to_do: tuple[str, ...],
) -> Verdict:
    if not state.ranks_queue:
        return _unavailable(
            "litscreen does not order this project's queue, so it cannot tell what is left. A "
            "manager can connect the project on its page, or with `litscreen connect`."
        )
    if not state.entries:
        return _unavailable("The project has no records.")
    if not any(decision.needs_a_vote for decision in decisions):
        if to_do:
            return Verdict(Status.HELD, "Nearly there", "Every record has been read.", to_do)
        return Verdict(
            Status.COMPLETE, "Every record has a decision", "No stopping rule is needed."
        )
    routes = {entry.route for entry in state.entries if entry.votes}
    if state.history.log_lost and Route.UNKNOWN in routes and Route.RANKING not in routes:
        return _unavailable(
            "There is no log of which records the ranking drew, so the decisions made so far "
            "cannot support a stop. Further screening, or a random check, gives new evidence."
        )
    restart, cause = _restart(state, check)
    evidence = weigh(state, restart)
    half_decided = sum(
        entry.decision in HALF_DECIDED and entry.trail.readers == 1 for entry in state.entries
    )
    # Lone votes only ever give this one yes or no, so the figures tell nothing about them.
    likely = weigh(state, restart, first_votes=True) if half_decided else evidence
    if not likely.rule_met:
        cause = cause if restart and evidence.since == restart else "Records were added"
        return _keep_screening(state, evidence, half_decided, cause)
    if to_do:
        return Verdict(
            Status.HELD,
            "Nearly there",
            f"The {rule_name(state.settings)} is met"
            f"{' on the votes so far' if half_decided else ''}. "
            "Some records need a decision before you stop.",
            to_do=to_do,
            evidence=evidence,
        )
    notes = one_reader_note(state)
    return Verdict(
        Status.MAY_STOP, "You may stop", claim_text(state), (), notes, 0, evidence, claim_holds=True
    )


def _unavailable(explanation: str) -> Verdict:
    return Verdict(Status.UNAVAILABLE, "No stopping verdict", explanation)


def _keep_screening(
    state: ReviewState, evidence: Evidence, half_decided: int, cause: str
) -> Verdict:
    history = state.history
    added = sum(
        entry.decision is Decision.UNREAD and history.asked_first.get(entry.task_id) is Route.ADDED
        for entry in state.entries
    )
    if added and history.additions_come_first:
        text = f"{count(added, 'added record is', 'added records are')} unread, and served first."
        return Verdict(Status.CONTINUE, "Keep screening", text, (), (), added, evidence)
    to_go = None if evidence.to_go is None else max(evidence.to_go, half_decided, 1)
    return Verdict(
        Status.CONTINUE,
        "Keep screening",
        to_go_text(state, evidence, to_go),
        notes=notes_on(state, evidence, cause),
        records_to_go=to_go,
        evidence=evidence,
    )


def _restart(state: ReviewState, check: RandomCheck | None) -> tuple[datetime | None, str]:
    """The latest moment that voids earlier evidence, and what happened then."""
    causes = []
    if changed_at := criteria_changed_at(state):
        causes.append((changed_at, "The question or criteria changed"))
    if check and check.points_below(state.settings.recall):
        causes.append((check.drawn_at, "The random check found too many includes"))
    return max(causes) if causes else (None, "")
