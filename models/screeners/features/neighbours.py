"""Draw each record's vector towards those of the records most like it.

Records on one subject are then closer together, so a decision on one tells more about the rest.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from screeners.interface import Vectors

NEIGHBOURS = 15
_LARGEST_GROUP = 2048
"""Neighbours are sought within groups of like records, so the time is linear in the pool."""
_ROWS_FOR_A_SPLIT = 512


def draw_to_neighbours(vectors: Vectors) -> None:
    """Changes the centred `vectors` in place, and keeps their lengths."""
    count = min(NEIGHBOURS, len(vectors) // 20)
    if not count or not vectors.size:
        return
    for rows in _groups(vectors, np.arange(len(vectors))):
        own = vectors[rows]
        likeness = own @ own.T
        np.fill_diagonal(likeness, -np.inf)
        nearest = np.argpartition(likeness, -count, axis=1)[:, -count:]
        drawn = own + sum(own[column] for column in nearest.T) / count
        before, after = (np.linalg.norm(each, axis=1, keepdims=True) for each in (own, drawn))
        vectors[rows] = drawn * (before / np.maximum(after, 1e-6))


def _groups(vectors: Vectors, rows: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
    """Halve the records along the direction in which they differ most, until few are left."""
    if len(rows) <= _LARGEST_GROUP:
        yield rows
        return
    some = vectors[rows[:: len(rows) // _ROWS_FOR_A_SPLIT]]
    some -= some.mean(axis=0)
    direction = np.linalg.eigh(some.T @ some).eigenvectors[:, -1]
    for half in np.array_split(rows[np.argsort(vectors[rows] @ direction, kind="stable")], 2):
        yield from _groups(vectors, np.sort(half))
