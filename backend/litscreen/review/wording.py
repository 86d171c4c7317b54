"""Numbers as a reader expects them, the same on the page, in the terminal and in the report."""

import math
from dataclasses import astuple
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING

from litscreen.review.settings import ProjectSettings
from screeners.question import Question

if TYPE_CHECKING:
    from screeners.stopping.estimate import Estimate

RULE_NAMES = {"test": "statistical test", "estimate": "empirical rule"}


def percent(share: float) -> str:
    """Rounded down, so that a bound or a progress figure is never overstated."""
    return f"{math.floor(share * 1000 + 1e-6) / 10:g}%"


def roughly(number: float) -> int:
    """Two significant figures."""
    return round(float(f"{number:.2g}"))


def p_text(p: float) -> str:
    """Rounded down, so that a p just under the threshold does not print as the threshold."""
    return "p < 0.001" if p < 0.001 else f"p = {math.floor(p * 1000 + 1e-6) / 1000:.3f}"


def estimate_text(estimate: "Estimate") -> str:
    middle = "fewer than 1" if estimate.expected < 1 else f"about {roughly(estimate.expected):,}"
    return f"{middle} (range {estimate.low:,} to {estimate.high:,})"


def rule_name(settings: ProjectSettings) -> str:
    return RULE_NAMES[settings.stopping_rule]


def way_of_screening(settings: ProjectSettings) -> str:
    if settings.second_reading:
        return "One reviewer, and a targeted second reading"
    return "Two reviewers a record" if settings.reviewers > 1 else "One reviewer a record"


def kappa_text(kappa: float | None) -> str:
    return "undefined" if kappa is None else f"{kappa:.2f}"


def target_text(settings: ProjectSettings) -> str:
    """The empirical rule has no confidence level."""
    confidence = f" at {percent(settings.confidence)} confidence"
    return (
        f"{percent(settings.recall)} recall{confidence if settings.stopping_rule == 'test' else ''}"
    )


def kappa_band(kappa: float) -> str:
    """The customary words of Landis and Koch (1977)."""
    bands = [(0.8, "almost perfect"), (0.6, "substantial"), (0.4, "moderate"), (0.2, "fair")]
    lowest = "slight" if kappa >= 0 else "poor"
    return next((word for above, word in bands if kappa > above), lowest)


def day(at: date) -> str:
    at = at.astimezone(UTC) if isinstance(at, datetime) else at
    return f"{at.day} {at:%B %Y}"


def moment(at: datetime) -> str:
    return f"{day(at)}, {at.astimezone(UTC):%H:%M} UTC"


def words_of(question: Question | None) -> tuple[str, ...]:
    """What a question says, however it is laid out."""
    parts = (question.text, question.criteria, *astuple(question.pico)) if question else ()
    return tuple(" ".join(part.split()) for part in parts)
