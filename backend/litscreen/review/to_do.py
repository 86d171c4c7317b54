"""What must be decided before a stop, each step in a sentence."""

from collections import Counter

from litscreen.review.at_risk import RiskGroup
from litscreen.review.decisions import Decision
from litscreen.review.log import Route, Vote
from litscreen.review.random_check import RandomCheck
from litscreen.review.samples import spot_checks_due
from litscreen.review.second_reading import SecondReading
from litscreen.review.state import ReviewState
from litscreen.review.waiting import Waiting, count_records
from litscreen.text import count


def decisions_to_do(
    state: ReviewState,
    decisions: Counter[Decision],
    groups: tuple[RiskGroup, ...],
    check: RandomCheck | None,
    waiting: tuple[Waiting, ...],
) -> tuple[str, ...]:
    # A form that is left open when the team hears of the stop is no reason to withdraw it.
    waiting = tuple(item for item in waiting if item.kind == "deleted" or not state.history.stop)
    latest = (e.trail.latest.values() for e in state.entries if e.trail.answers)
    in_doubt = {a.wording for each in latest for a in each if isinstance(a, Vote) and a.is_in_doubt}
    again = sum(entry.awaits_rescreening for entry in state.entries)
    awaiting = (entry for entry in state.entries if entry.decision is Decision.AWAITING_SECOND)
    lone = sum(entry.task_id not in state.history.selected for entry in awaiting)
    steps = [
        (len(in_doubt), "Say what is meant by {} of the interface.", "choice"),
        (decisions[Decision.CONFLICT] - again, "Settle {}.", "conflict"),
        (again, "Decide {} again, under the changed criteria.", "excluded record"),
        (lone, "Get a second vote on {}.", "record"),
        (count_records(waiting, "skipped"), "Decide {}.", "skipped record"),
        (count_records(waiting, "postponed"), "Decide {}.", "postponed record"),
        (count_records(waiting, "deleted"), "Decide {} whose vote was deleted.", "record"),
        (count_records(waiting, "unsaved"), "Save or undo the changes to {}.", "record"),
        (
            sum(len(group.unread_task_ids) for group in groups),
            "Screen {} with no abstract or not in English, as the ranking may misjudge those.",
            "record",
        ),
        (check.size - check.decided if check else 0, "Finish the random check: {}.", "record"),
    ]
    return _in_words(steps)


def rereading_to_do(state: ReviewState, second: SecondReading | None) -> tuple[str, ...]:
    selected = state.history.selected
    begun = (entry for entry in state.entries if entry.decision is Decision.AWAITING_SECOND)
    waiting = Counter(selected.get(entry.task_id) for entry in begun)
    spot = waiting[Route.SPOT_CHECK] + spot_checks_due(state)
    left = second.to_go if second else 0
    return _in_words(
        [
            (waiting[Route.PILOT], "Finish the pilot: {}.", "record"),
            (spot, "Finish the spot check: {}.", "record"),
            (left, "Read {} a second time, and more if misses turn up.", "record"),
        ]
    )


def _in_words(steps: list[tuple[int, str, str]]) -> tuple[str, ...]:
    return tuple(step.format(count(number, noun)) for number, step, noun in steps if number)
