"""A low-rank change to a model's weights: a few hundred kilobytes in place of a whole model."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Delta = Mapping[str, NDArray[np.float16]]
"""`NAME.up` and `NAME.down` for each changed weight `NAME`. Their product is added to it."""


def weight_changes(delta: Delta) -> Iterator[tuple[str, NDArray[np.float32]]]:
    for key, up in delta.items():
        if key.endswith(".up"):
            name = key.removesuffix(".up")
            yield name, up.astype(np.float32) @ delta[f"{name}.down"].astype(np.float32)


def mean_delta(deltas: Sequence[Delta]) -> Delta:
    """The mean of the changes, whose rank is the sum of theirs."""
    return {
        key: np.hstack([delta[key] for delta in deltas]) / np.float16(len(deltas))
        if key.endswith(".up")
        else np.vstack([delta[key] for delta in deltas])
        for key in deltas[0]
    }
