"""What finished reviews teach about any other: which words and meanings each one included.

Each finished review leaves one linear model over the terms that many reviews share. Its output
on a new record is a *trait*, such as "reads like a drug trial" or "reads like qualitative work".
The mean trait says what reviews tend to include, and a few decisions show which traits this
review wants.
"""

import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from screeners.features.terms import Keys, TermCounts, look_up
from screeners.interface import Vectors

Floats = NDArray[np.float32]

# Keeps the few words of a bare title from counting as much as a whole abstract.
_LENGTH_FLOOR = 20


def common_terms(counts: TermCounts, keys: Keys) -> tuple[sparse.csc_array, NDArray[np.intp]]:
    """Length-normalised counts of the terms among `keys`, and each column's place in `keys`."""
    found, places = look_up(counts.keys, keys)
    matrix = counts.strengths[:, np.flatnonzero(found)]
    squares = np.bincount(matrix.indices, matrix.data**2, minlength=matrix.shape[0])
    matrix.data /= np.sqrt(squares + _LENGTH_FLOOR, dtype=np.float32)[matrix.indices]
    return matrix, places


@dataclass(frozen=True)
class Experience:
    keys: Keys
    frequencies: Floats
    """The share of records that hold each term."""
    term_models: Floats
    """One row a term, one column a finished review."""
    trait_means: Floats
    trait_variance: Floats
    vector_model: Floats
    """The direction in which includes tend to lie. Empty without an encoder."""
    vector_mean: Vectors

    @property
    def checksum(self) -> int:
        return zlib.crc32(self.trait_means.tobytes() + self.vector_model.tobytes())

    def traits(self, counts: TermCounts) -> Floats:
        matrix, places = common_terms(counts, self.keys)
        return matrix @ self.term_models[places]

    def frequencies_of(self, keys: Keys) -> Floats:
        frequencies = np.zeros(len(keys), np.float32)
        found, places = look_up(keys, self.keys)
        frequencies[found] = self.frequencies[places]
        return frequencies
