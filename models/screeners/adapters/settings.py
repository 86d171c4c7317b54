"""What a fine-tune can be told, and what it chooses when it is told nothing."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from screeners.errors import ScreeningError

DEFAULT_BACKBONE = "sentence-transformers/all-MiniLM-L6-v2"
CONFIGURATIONS = ("houlsby", "pfeiffer", "compacter")
KNOWLEDGE = ("pico", "pubmedqa", "bioasq", "screening")
FUSED_BY_DEFAULT = ("pico", "screening")
"""Of the shipped adapters. PubMedQA's do not beat always answering yes, and add nothing."""
METHODS = ("fusion", "adapter", "full")
SHIPPED_ADAPTERS = Path(__file__).parent / "weights"
PFEIFFER_FROM_EXCLUDES_PER_INCLUDE = 3
"""Where their ranking losses crossed on six reviews. They are close on either side."""


@dataclass(frozen=True)
class FineTuneSettings:
    method: str = "fusion"
    """`fusion` of knowledge adapters, one new `adapter` without them, or the `full` encoder."""
    configuration: str | None = None
    """None follows the imbalance of the decisions."""
    backbone: str = DEFAULT_BACKBONE
    adapters: str | None = None
    """A folder of knowledge adapters. None is the shipped ones."""
    layers: int = 1
    """How many of the top layers learn. Those below are run once and cached."""
    epochs: int = 2
    learning_rate: float | None = None
    """None is the method's own."""
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise ScreeningError(f"Unknown method {self.method!r}. Use {', '.join(METHODS)}.")
        if self.configuration not in (None, *CONFIGURATIONS):
            raise ScreeningError(
                f"Unknown configuration {self.configuration!r}. Use {', '.join(CONFIGURATIONS)}."
            )
        if min(self.layers, self.epochs) < 1:
            raise ScreeningError("A fine-tune needs at least one layer and one epoch.")

    def for_decisions(self, labels: Sequence[bool]) -> "FineTuneSettings":
        """With the configuration that suits these decisions, unless one is set."""
        includes = sum(labels)
        rare = len(labels) - includes >= PFEIFFER_FROM_EXCLUDES_PER_INCLUDE * includes
        suited = "pfeiffer" if rare else "houlsby"
        return replace(self, configuration=self.configuration or suited)


def training_extra_installed() -> bool:
    # Once `adapters` is imported, `find_spec` raises for it: its lazy module has no spec.
    packages = ("torch", "transformers", "adapters")
    return all(sys.modules.get(package) or find_spec(package) for package in packages)


def require_training_extra(purpose: str) -> None:
    if not training_extra_installed():
        raise ScreeningError(
            f"{purpose} needs litscreen's `train` extra. "
            'In the litscreen folder, run: pip install ".[train]"'
        )
