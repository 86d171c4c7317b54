"""Count the terms of many documents in one pass.

A term is a hashed key, the same in every pool and every process, so weights learnt on one
review apply to another and no vocabulary has to be stored.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import count

import numpy as np
import Stemmer
from numpy.typing import NDArray
from scipy import sparse

from screeners.interface import Document

Keys = NDArray[np.int32]

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
WORD = re.compile(r"[^\W_\u3040-\u9fff]+|[\u3040-\u9fff]")
MAX_CHARACTERS = 10_000
"""Of a title or an abstract. Longer ones are full texts or whole conference programmes."""
HASH_BITS = 22
_CHUNK = 4096


class Kind(IntEnum):
    """The top bits of a key."""

    STEM = 0
    PAIR = 1
    TITLE = 2
    WORD = 3


def words_of(text: str) -> list[str]:
    return WORD.findall(text[:MAX_CHARACTERS].lower())


def stems_of(words: Sequence[str]) -> list[str]:
    # A stemmer must not be shared between threads, and making one is cheap.
    return Stemmer.Stemmer("english", 0).stemWords(words)


def hashes_of(words: Sequence[str]) -> NDArray[np.uint32]:
    return np.fromiter((zlib.crc32(word.encode()) for word in words), np.uint32, len(words))


def keys_of(kind: Kind, hashes: NDArray[np.uint32]) -> Keys:
    spread = (hashes * np.uint32(0x9E3779B1)) >> np.uint32(32 - HASH_BITS)
    return spread.astype(np.int32) | np.int32(kind << HASH_BITS)


def pair_keys(stem_hashes: NDArray[np.uint32]) -> Keys:
    """One key for each stem and the next."""
    return keys_of(Kind.PAIR, stem_hashes[:-1] * np.uint32(0x85EBCA6B) + stem_hashes[1:])


def kinds_of(keys: Keys) -> Keys:
    return keys >> HASH_BITS


def look_up(keys: Keys, table: Keys) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
    """Which of the keys a sorted table holds, and where it holds those."""
    places = np.searchsorted(table, keys)
    found = places < len(table)
    found[found] = table[places[found]] == keys[found]
    return found, places[found]


@dataclass(frozen=True)
class TermCounts:
    keys: Keys
    """Sorted."""
    strengths: sparse.csc_array
    """1 + log(count), with one row a document and one column a key."""

    @property
    def document_counts(self) -> NDArray[np.int32]:
        return np.diff(self.strengths.indptr)


def count_in_chunks(documents: Sequence[Document]) -> list[TermCounts]:
    """Chunks keep the working arrays small, whatever the size of the pool."""
    starts = range(0, max(len(documents), 1), _CHUNK)
    return [count_terms(documents[start : start + _CHUNK]) for start in starts]


def count_terms(documents: Sequence[Document]) -> TermCounts:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    tokens: list[int] = []
    lengths = []
    for document in documents:
        for text in (document.title, document.abstract):
            words = words_of(text)
            tokens.extend(map(numbers.__getitem__, words))
            lengths.append(len(words))
    vocabulary = list(numbers)
    token_numbers = np.array(tokens, dtype=np.int32)
    stems = hashes_of(stems_of(vocabulary))[token_numbers]
    field = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    row, in_title, same_field = field // 2, field % 2 == 0, field[:-1] == field[1:]
    parts = [
        (keys_of(Kind.STEM, stems), row),
        (pair_keys(stems)[same_field], row[:-1][same_field]),
        (keys_of(Kind.TITLE, stems[in_title]), row[in_title]),
        (keys_of(Kind.WORD, hashes_of(vocabulary))[token_numbers], row),
    ]
    # With the key above the row in one number, a single sort yields the matrix by columns.
    cells = np.concatenate([keys.astype(np.int64) << 32 | rows for keys, rows in parts])
    cells, counts = np.unique(cells, return_counts=True)
    cell_keys = (cells >> 32).astype(np.int32)
    starts = np.flatnonzero(np.diff(cell_keys, prepend=-1))
    strengths = sparse.csc_array(
        (
            1 + np.log(counts, dtype=np.float32),
            cells.astype(np.int32),
            np.append(starts, len(cells)).astype(np.int32),
        ),
        shape=(len(documents), len(starts)),
    )
    return TermCounts(cell_keys[starts], strengths)
