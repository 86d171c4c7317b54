"""What a team chooses for its project."""

from dataclasses import dataclass
from typing import Literal

Mode = Literal["suggest", "prefill", "prefill-includes", "blind"]
StoppingRule = Literal["test", "estimate"]


@dataclass(frozen=True)
class ProjectSettings:
    mode: Mode = "suggest"
    reviewers: int = 1
    stopping_rule: StoppingRule = "test"
    recall: float = 0.95
    confidence: float = 0.95
    model: str | None = None
    """The general-purpose screener, by name or folder. None is the shipped default."""
    pin: str | None = None
    """A fine-tuned version or "active-learner". None serves whatever validated best."""
    fine_tune_every: int = 0
    """Start a fine-tune after this many new decisions. 0 is off."""
    pico_highlights: bool = False
