"""Count the terms of many documents in one pass.

A term is a hashed key, the same in every pool and every process, so weights learnt on one
review apply to another and no vocabulary has to be stored.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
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


KEY_COUNT = len(Kind) << HASH_BITS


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


def count_terms(documents: Sequence[Document]) -> sparse.csr_array:
    """One row a document, one column a key."""
    chunks = [
        _count_chunk(documents[start : start + _CHUNK])
        for start in range(0, max(len(documents), 1), _CHUNK)
    ]
    return chunks[0] if len(chunks) == 1 else sparse.vstack(chunks, format="csr")


def _count_chunk(documents: Sequence[Document]) -> sparse.csr_array:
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
        (row, keys_of(Kind.STEM, stems)),
        (row[:-1][same_field], pair_keys(stems)[same_field]),
        (row[in_title], keys_of(Kind.TITLE, stems[in_title])),
        (row, keys_of(Kind.WORD, hashes_of(vocabulary))[token_numbers]),
    ]
    cells = np.concatenate([rows.astype(np.int64) * KEY_COUNT + keys for rows, keys in parts])
    cells, counts = np.unique(cells, return_counts=True)
    starts = np.searchsorted(cells, np.arange(len(documents) + 1) * KEY_COUNT)
    return sparse.csr_array(
        (counts.astype(np.float32), (cells % KEY_COUNT).astype(np.int32), starts.astype(np.int32)),
        shape=(len(documents), KEY_COUNT),
    )
