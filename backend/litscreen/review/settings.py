"""What a team chooses for its project."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from screeners.errors import ScreeningError

Mode = Literal["suggest", "prefill", "prefill-includes", "blind"]
StoppingRule = Literal["test", "estimate"]
MEANINGS = ("include", "exclude", "maybe", "duplicate")
HIGHEST_ESTIMATED_RECALL = 0.95
SECOND_READING_FLOOR = 0.2
NO_ESTIMATE = (
    "The empirical stopping rule has not been shown to hold for a ranking that has used a language "
    "model or a score column. Choose the statistical test."
)


@dataclass(frozen=True)
class ProjectSettings:
    mode: Mode = None  # type: ignore[assignment]
    """Left out, it is blind for two reviewers, whose votes must be independent."""
    reviewers: int = 1
    second_reading: bool = False
    """A second person reads the one reviewer's includes, and the excludes that the model doubts."""
    second_reading_floor: float = SECOND_READING_FLOOR
    """The fewest excludes that it takes, as a share of the records read."""
    spot_check: float = 0.0
    """The share of the one reviewer's records that a second person checks at random."""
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
    reader: bool = False
    """A language model checks the records, as the log's latest `ReaderPlan` says."""
    score_column: str = ""
    """The records' field with another tool's chance of inclusion."""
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
        self._check_rereading()
        if self.stopping_rule == "estimate" and self.has_opinions:
            raise ScreeningError(NO_ESTIMATE)
        if self.stopping_rule == "estimate" and self.recall > HIGHEST_ESTIMATED_RECALL:
            raise ScreeningError(
                "The empirical rule did not hold on finished reviews for a target above "
                f"{HIGHEST_ESTIMATED_RECALL}. Choose the statistical test (--stopping-rule test)."
            )

    def _check_rereading(self) -> None:
        if not isinstance(self.second_reading, bool):
            raise ScreeningError("The second_reading must be true or false.")
        for name in ("second_reading_floor", "spot_check"):
            share = getattr(self, name)
            if isinstance(share, bool) or not isinstance(share, int | float) or not 0 <= share <= 1:
                raise ScreeningError(f"The {name} must be a share from 0 to 1, such as 0.2.")
        if self.reviewers > 1 and self.rereads:
            raise ScreeningError(
                "Two reviewers read every record twice. A second reading or a spot check goes "
                "with one reviewer."
            )

    @property
    def rereads(self) -> bool:
        """A record that one person has decided may still go to a second."""
        return self.second_reading or self.spot_check > 0

    @property
    def has_opinions(self) -> bool:
        return bool(self.reader or self.score_column)

    @property
    def has_terms(self) -> bool:
        return bool(self.terms_for or self.terms_against)

    def changed(self, **changes: Any) -> "ProjectSettings":
        """A second reviewer brings blinding along, unless a mode comes with the change.

        Two reviewers and a second reading take each other's place.
        """
        changes["choices"] = self.choices | changes.get("choices", {})
        if changes.get("second_reading") and not self.second_reading:
            changes = {"reviewers": 1, **changes}
        elif changes.get("reviewers", self.reviewers) not in (1, self.reviewers):
            asked = changes.get("spot_check", self.spot_check)
            changes |= {
                "second_reading": False,
                "spot_check": 0.0 if asked == self.spot_check else asked,
            }
        after = replace(self, **changes)
        is_joined = after.reviewers > self.reviewers and "mode" not in changes
        return replace(after, mode="blind") if is_joined else after
