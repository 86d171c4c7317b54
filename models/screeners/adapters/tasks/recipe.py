"""What the training of every knowledge adapter has in common."""

import gzip
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch

from screeners.adapters.backbone import Backbone
from screeners.adapters.settings import DEFAULT_BACKBONE
from screeners.errors import ScreeningError

Example = TypeVar("Example")
# A Compacter has an eighth of the weights, each of which must move further.
COMPACTER_SPEED_UP = 4


@dataclass(frozen=True)
class Recipe:
    configuration: str
    backbone: str = DEFAULT_BACKBONE
    epochs: int | None = None
    """None is the task's own, as for the learning rate."""
    learning_rate: float | None = None
    seed: int = 0

    def start(self, knowledge: str) -> Backbone:
        """The backbone with a new adapter, ready to learn."""
        torch.manual_seed(self.seed)
        backbone = Backbone(self.backbone)
        backbone.add_adapter(knowledge, self.configuration)
        return backbone

    def rate(self, usual: float) -> float:
        speed_up = COMPACTER_SPEED_UP if self.configuration == "compacter" else 1
        return self.learning_rate or usual * speed_up


def read_examples(path: Path, parse: Callable[[Any], Example], expected: str) -> list[Example]:
    """One example from each line of a JSON Lines file, which may be gzipped."""
    examples: list[Example] = []
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
            examples.extend(parse(json.loads(line)) for line in lines if line.strip())
    except (AttributeError, EOFError, gzip.BadGzipFile, KeyError, TypeError, ValueError) as error:
        raise ScreeningError(
            f"{path}, example {len(examples) + 1}: expected {expected} ({error!r})."
        ) from error
    if not examples:
        raise ScreeningError(f"{path} is empty. Each line should hold {expected}.")
    return examples
