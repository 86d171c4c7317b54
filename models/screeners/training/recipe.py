"""What to train. Importing this loads no model library."""

from dataclasses import dataclass, fields

from screeners.errors import ScreeningError

_MATCHER = ("learner", "tfidf")
STRATEGIES = {
    "default": ("encoder", "tuning_steps"),
    "words": (),
    "text-match": _MATCHER,
    "pico-match": _MATCHER,
    "encoder-similarity": (*_MATCHER, "pico", "encoder"),
    "cross-encoder": ("encoder", "backbone", "epochs", "learning_rate"),
}
"""Each strategy, with the settings that it reads."""
LEARNERS = ("logistic", "gaussian-nb", "complement-nb", "svm", "extra-trees", "lightgbm")


@dataclass(frozen=True)
class Recipe:
    strategy: str = "default"
    learner: str | None = None
    """None is LightGBM for encoder similarity, and otherwise logistic regression."""
    tfidf: bool = False
    pico: bool = False
    """Build encoder similarity on PICO match, in place of text match."""
    encoder: str = "minilm"
    tuning_steps: int = 0
    """Steps of tuning the encoder across reviews. This needs the `train` extra."""
    backbone: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    epochs: int = 1
    learning_rate: float = 3e-5

    def __post_init__(self) -> None:
        for name, value, known in (
            ("strategy", self.strategy, STRATEGIES),
            ("learner", self.learner or LEARNERS[0], LEARNERS),
        ):
            if value not in known:
                raise ScreeningError(
                    f"There is no {name} {value!r}. Choose from {', '.join(known)}."
                )
        for setting in fields(self)[1:]:
            if getattr(self, setting.name) != setting.default and not self.reads(setting.name):
                raise ScreeningError(
                    f"The strategy {self.strategy} has no setting {setting.name.replace('_', '-')}."
                )

    def reads(self, setting: str) -> bool:
        return setting in STRATEGIES[self.strategy]

    @property
    def fine_tunes(self) -> bool:
        return self.strategy == "cross-encoder" or self.tuning_steps > 0
