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
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from screeners.interface import Document

Keys = NDArray[np.int32]

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
WORD = re.compile(r"[^\W_\u3040-\u9fff]+|[\u3040-\u9fff]")
_ASCII_BREAKS = {code: " " for code in range(128) if not chr(code).isalnum()}
MAX_CHARACTERS = 10_000
"""Of a title or an abstract. Longer ones are full texts or whole conference programmes."""
HASH_BITS = 22
_CHUNK = 4096


class Kind(IntEnum):
    """The top bits of a key."""

    WORD = 0
    PAIR = 1
    """Two neighbouring stems."""
    TITLE = 2
    """A stem of the title."""
    STEM = 3
    GLUE = 4
    """A stop word, or a pair with one. These tell a record's style and not its topic."""


def words_of(text: str) -> list[str]:
    text = text[:MAX_CHARACTERS].lower()
    # The same words either way, and most texts take the way that is three times as fast.
    return text.translate(_ASCII_BREAKS).split() if text.isascii() else WORD.findall(text)


def stems_of(words: Sequence[str]) -> list[str]:
    # A stemmer must not be shared between threads, and making one is cheap.
    return Stemmer.Stemmer("english", 0).stemWords(words)


def hashes_of(words: Sequence[str]) -> NDArray[np.uint32]:
    return np.fromiter(map(zlib.crc32, map(str.encode, words)), np.uint32, len(words))


def _keys(kind: Kind, hashes: NDArray[np.uint32], glue: NDArray[np.bool_]) -> Keys:
    spread = (hashes * np.uint32(0x9E3779B1)) >> np.uint32(32 - HASH_BITS)
    return (
        spread.astype(np.int32) | np.where(glue, np.int32(Kind.GLUE), np.int32(kind)) << HASH_BITS
    )


def stem_keys(stems: Sequence[str]) -> Keys:
    return _keys(Kind.STEM, hashes_of(stems), np.zeros(len(stems), bool))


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


@dataclass(frozen=True)
class Occurrences:
    """Every term of some documents, in the order of their words."""

    vocabulary: list[str]
    words: NDArray[np.int32]
    """The words of all titles and abstracts in a row, as places in the vocabulary."""
    rows: NDArray[np.int32]
    """The document of each word."""
    keys: Keys
    starts: NDArray[np.intp]
    """The word at which each key's term starts."""

    @property
    def cells(self) -> NDArray[np.int64]:
        """With the key above the row in one number, a single sort yields a matrix by columns."""
        return self.keys.astype(np.int64) << 32 | self.rows[self.starts]

    def counted(self, documents: int) -> TermCounts:
        cells, counts = np.unique(self.cells, return_counts=True)
        cell_keys = (cells >> 32).astype(np.int32)
        starts = np.flatnonzero(np.diff(cell_keys, prepend=-1))
        strengths = sparse.csc_array(
            (
                1 + np.log(counts, dtype=np.float32),
                cells.astype(np.int32),
                np.append(starts, len(cells)).astype(np.int32),
            ),
            shape=(documents, len(starts)),
        )
        return TermCounts(cell_keys[starts], strengths)


def find_terms(documents: Sequence[Document]) -> Occurrences:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    tokens: list[int] = []
    lengths = []
    for document in documents:
        for text in (document.title, document.abstract):
            words = words_of(text)
            tokens.extend(map(numbers.__getitem__, words))
            lengths.append(len(words))
    vocabulary, numbered = list(numbers), np.array(tokens, dtype=np.int32)
    stems = hashes_of(stems_of(vocabulary))[numbered]
    glue = np.fromiter(map(ENGLISH_STOP_WORDS.__contains__, vocabulary), bool)[numbered]
    field = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    pair_hashes = stems[:-1] * np.uint32(0x85EBCA6B) + stems[1:]
    parts = [
        (_keys(Kind.WORD, hashes_of(vocabulary)[numbered], glue), np.ones_like(glue)),
        (_keys(Kind.PAIR, pair_hashes, glue[:-1] | glue[1:]), field[:-1] == field[1:]),
        (_keys(Kind.TITLE, stems, glue), ~glue & (field % 2 == 0)),
        (_keys(Kind.STEM, stems, glue), ~glue),
    ]
    return Occurrences(
        vocabulary,
        numbered,
        field // 2,
        np.concatenate([keys[counted] for keys, counted in parts]),
        np.concatenate([np.flatnonzero(counted) for _, counted in parts]),
    )


def count_terms(documents: Sequence[Document]) -> TermCounts:
    return find_terms(documents).counted(len(documents))
