"""The sentences that go with a verdict."""

from litscreen.review.evidence import Evidence
from litscreen.review.log import Route
from litscreen.review.second_reading import SecondReading
from litscreen.review.sequence import is_in_pool, is_screened_here
from litscreen.review.state import ReviewState
from litscreen.review.wording import percent, roughly, rule_name
from litscreen.text import count
from screeners.stopping.estimate import FEWEST_READ, LEAST_SHARE_READ
from screeners.stopping.target import fewest_missed


def claim_text(state: ReviewState) -> str:
    recall, confidence = percent(state.settings.recall), percent(state.settings.confidence)
    found = f"at least {recall} of the records that your reviewers would include have been found"
    if state.settings.stopping_rule == "test":
        return f"The statistical test shows, with {confidence} confidence, that {found}."
    return (
        f"By the empirical rule, {found}. "
        "This rests on the model's estimate, and is not a statistical guarantee."
    )


def one_reader_note(state: ReviewState) -> tuple[str, ...]:
    if state.settings.reviewers > 1 or state.settings.second_reading:
        return ()
    return (
        "This is relative to the reviewers' own decisions, and does not cover a study that a "
        "reviewer excluded by mistake. On eight finished reviews, one reviewer alone found 82% "
        "of what two found.",
    )


def second_reading_note(second: SecondReading, left: int) -> str:
    if second.has_begun:
        return f"The second reading has {count(left, 'record')} to go, and more if misses turn up."
    return f"A second reading follows, of about {count(roughly(left), 'record')} or more."


def to_go_text(state: ReviewState, evidence: Evidence, to_go: int | None) -> str:
    if to_go is None:
        return (
            f"The empirical rule needs an include, {FEWEST_READ} decisions and "
            f"{percent(LEAST_SHARE_READ)} of the records read before it can forecast a stop."
        )
    settings = state.settings
    records = count(min(roughly(to_go), evidence.undecided), "more record")
    text = (
        f"It will take about {records} before the {rule_name(settings)} indicates that "
        f"{percent(settings.recall)} of your includes have been found."
    )
    if evidence.estimate is None:
        return f"{text} This is an early figure, which will change as includes turn up."
    return text


def notes_on(state: ReviewState, evidence: Evidence, cause: str) -> tuple[str, ...]:
    notes = []
    if evidence.set_aside:
        notes.append(
            f"{cause} after screening began. "
            f"The {count(evidence.set_aside, 'decision')} made before that no longer show what "
            "is left among the unread records, so the rule gathers its evidence afresh."
        )
    if warning := _few_includes(state, evidence):
        notes.append(warning)
    left_out = [e.route for e in state.entries if is_screened_here(e) and not is_in_pool(e)]
    if unknown := left_out.count(Route.UNKNOWN):
        notes.append(
            f"It is not known how {count(unknown, 'record')} came to be screened, as litscreen "
            "was not connected or not running. They cannot bring the stop nearer."
        )
    if picked := len(left_out) - unknown:
        notes.append(
            f"The rule leaves out {count(picked, 'record')} that the ranking did not draw: "
            "those opened from the task table, or served for a pilot or a check."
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
