"""What a team chooses for its project."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from screeners.errors import ScreeningError

Mode = Literal["suggest", "prefill", "prefill-includes", "blind"]
StoppingRule = Literal["test", "estimate"]
MEANINGS = ("include", "exclude", "maybe", "duplicate")
HIGHEST_ESTIMATED_RECALL = 0.95


@dataclass(frozen=True)
class ProjectSettings:
    mode: Mode = None  # type: ignore[assignment]
    """Left out, it is blind for two reviewers, whose votes must be independent."""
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
    fine_tune_options: dict[str, Any] = field(default_factory=dict)
    """Fine-tuning settings that differ from the defaults."""
    pico_highlights: bool = False
    choices: dict[str, str] = field(default_factory=dict)
    """What the team has said that the interface's choices mean, by their wording."""
    terms_for: tuple[str, ...] = ()
    """The team's own words or phrases to highlight, with * for any ending."""
    terms_against: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # Imported here, because `litscreen --help` reads this module and needs no SciPy.
        from screeners.stopping.target import check_target

        if type(self.reviewers) is not int or self.reviewers < 1:
            raise ScreeningError("The number of reviewers must be a whole number, such as 2.")
        if self.mode is None:
            object.__setattr__(self, "mode", "blind" if self.reviewers > 1 else "suggest")
        for name in ("terms_for", "terms_against"):
            terms = getattr(self, name)
            if not isinstance(terms, list | tuple) or not all(isinstance(t, str) for t in terms):
                raise ScreeningError(f"The {name} must be a list of words or phrases.")
            # JSON, in which settings are stored, has only lists.
            object.__setattr__(self, name, tuple(terms))
        for wording, meaning in self.choices.items():
            if meaning not in MEANINGS:
                raise ScreeningError(f'"{wording}" must mean one of: {", ".join(MEANINGS)}.')
        for name, allowed in (("mode", Mode), ("stopping_rule", StoppingRule)):
            if getattr(self, name) not in get_args(allowed):
                raise ScreeningError(f"The {name} must be one of: {', '.join(get_args(allowed))}.")
        if not isinstance(self.recall, float) or not isinstance(self.confidence, float):
            raise ScreeningError("The recall and confidence must be numbers such as 0.95.")
        check_target(self.recall, self.confidence)
        if self.stopping_rule == "estimate" and self.recall > HIGHEST_ESTIMATED_RECALL:
            raise ScreeningError(
                "The empirical rule did not hold on finished reviews for a target above "
                f"{HIGHEST_ESTIMATED_RECALL}. Choose the statistical test (--stopping-rule test)."
            )

    @property
    def has_terms(self) -> bool:
        return bool(self.terms_for or self.terms_against)

    def changed(self, **changes: Any) -> "ProjectSettings":
        """A second reviewer brings blinding along, unless a mode comes with the change."""
        after = replace(self, **{**changes, "choices": self.choices | changes.get("choices", {})})
        is_joined = after.reviewers > self.reviewers and "mode" not in changes
        return replace(after, mode="blind") if is_joined else after
