"""The second stage: which full texts are sought, and what became of them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from litscreen.review.decisions import Decision, decision_of
from litscreen.review.history import History
from litscreen.review.log import Assessment, Eligibility, Route, TypedFlow
from litscreen.review.state import Entry, ReviewState
from screeners.errors import ScreeningError

UNASSESSED = "not yet assessed"


@dataclass(frozen=True)
class Report:
    """A record that was included on its title and abstract."""

    entry: Entry
    outcome: Assessment | None
    study: int | None
    """If it is included: the lowest task among its study's reports."""
    is_served: bool

    @property
    def status(self) -> str:
        assessing = self.entry.trail.full_text
        if self.outcome:
            return str(self.outcome.eligibility)
        if assessing.is_disputed:
            return Decision.CONFLICT
        return Decision.AWAITING_SECOND if assessing.standing else UNASSESSED


@dataclass(frozen=True)
class Flow:
    """The lower half of one column of the diagram."""

    pending: int
    not_retrieved: int
    excluded: dict[str, int]
    """By reason, commonest first."""
    included: int

    @property
    def assessed(self) -> int:
        return self.included + sum(self.excluded.values())

    @classmethod
    def of(cls, reports: Iterable[Report]) -> "Flow":
        outcomes = [report.outcome for report in reports]
        tally = Counter(outcome and outcome.eligibility for outcome in outcomes)
        reasons = Counter(o.reason for o in outcomes if o and o.eligibility is Eligibility.EXCLUDED)
        not_retrieved, included = tally[Eligibility.NOT_RETRIEVED], tally[Eligibility.INCLUDED]
        return cls(tally[None], not_retrieved, dict(reasons.most_common()), included)

    @classmethod
    def typed(cls, flows: Iterable[TypedFlow]) -> "Flow":
        sought, not_retrieved, reasons = 0, 0, Counter[str]()
        for flow in flows:
            sought, not_retrieved = sought + flow.sought, not_retrieved + flow.not_retrieved
            reasons += flow.excluded
        included = sought - not_retrieved - reasons.total()
        return cls(0, not_retrieved, dict(reasons.most_common()), included)


def reports(state: ReviewState) -> dict[int, Report]:
    """By task. Empty unless the full texts are assessed here."""
    history, plan = state.history, state.history.full_text_plan
    if plan is None:
        return {}
    sought = {entry.task_id: entry for entry in state.entries if entry.decision.label}
    outcomes = {task: e.trail.full_text.outcome(plan.reviewers) for task, e in sought.items()}
    first_of: dict[int, int] = {}
    grouped = history.studies_of_kept
    studies = {
        task: first_of.setdefault(grouped.get(task, -task), task)
        for task, outcome in sorted(outcomes.items())
        if outcome and outcome.eligibility is Eligibility.INCLUDED
    }
    held = _may_be_reread(history, sought)
    return {t: Report(e, outcomes[t], studies.get(t), t not in held) for t, e in sought.items()}


def tasks_to_serve(history: History, imported: Mapping[int, str]) -> list[int]:
    tasks = sorted(history.trails.keys() | imported.keys())
    sought = [task for task in tasks if decision_of(history, task, imported.get(task)).label]
    held = _may_be_reread(history, sought)
    return [task for task in sought if task not in held]


def check_typed(flows: tuple[TypedFlow, ...], studies: int) -> None:
    for flow in flows:
        counts = [flow.not_retrieved, *flow.excluded.values(), studies]
        if not all(type(number) is int and number >= 0 for number in counts):
            raise ScreeningError("Each count must be a whole number, 0 or more.")
        if (left := Flow.typed([flow]).included) < 0:
            raise ScreeningError(
                f"Those not retrieved and those excluded come to {flow.sought - left:,}, but only "
                f"{flow.sought:,} were sought. Count each report once, under one reason."
            )
    included = Flow.typed(flows).included
    if not min(included, 1) <= studies <= included:
        raise ScreeningError(
            f"These counts leave {included:,} reports included, so there must be "
            f"{f'1 to {included:,}' if included > 1 else included} studies."
        )


def _may_be_reread(history: History, tasks: Iterable[int]) -> set[int]:
    """Among the full texts, these would tell their second reader how the first had voted."""
    settings = history.settings
    if not settings.rereads:
        return set()
    drawn_from = {task for each in history.selections_for(Route.SPOT_CHECK) for task in each.among}
    return {
        task
        for task in tasks
        for trail in [history.trail(task)]
        if len(trail.standing) == 1 and not (trail.settlement or trail.is_questioned)
        if settings.second_reading or not (task in drawn_from or history.stop)
    }
