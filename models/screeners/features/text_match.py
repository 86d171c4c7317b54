"""Simple measures of a record's title and abstract, and of how they match a short text."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Jaro, Levenshtein
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from screeners.features.criteria import keywords
from screeners.features.experience import Floats
from screeners.features.terms import MAX_CHARACTERS, words_of
from screeners.interface import Document

SHAPE = ("characters", "words", "longest_word", "mean_word_length", "content_share")
MATCH = ("keyword_share", "jaro", "levenshtein", "jaccard", "sorensen")


def match_table(queries: Sequence[str], documents: Sequence[Document]) -> Floats:
    """For the title and then the abstract: `SHAPE`, then `MATCH` once for each query."""
    wanted = [(query.lower(), set(words_of(query)), set(keywords(query))) for query in queries]
    table = np.empty((len(documents), 2 * (len(SHAPE) + len(queries) * len(MATCH))), np.float32)
    for row, document in zip(table, documents, strict=True):
        values: list[float] = []
        for text in (document.title, document.abstract):
            words = words_of(text)
            lowered, distinct = text[:MAX_CHARACTERS].lower(), set(words)
            values += _shape(lowered, words)
            for query in wanted:
                values += _match(*query, lowered, distinct)
        row[:] = values
    return table


def _shape(text: str, words: list[str]) -> list[float]:
    if not words:
        return [len(text), 0, 0, 0, 0]
    lengths = list(map(len, words))
    content = 1 - sum(map(ENGLISH_STOP_WORDS.__contains__, words)) / len(words)
    return [len(text), len(words), max(lengths), sum(lengths) / len(words), content]


def _match(
    query: str, query_words: set[str], query_keywords: set[str], text: str, words: set[str]
) -> list[float]:
    if not query_words or not words:
        return [0.0] * len(MATCH)
    shared, total = len(query_words & words), len(query_words) + len(words)
    return [
        len(query_keywords & words) / max(len(query_keywords), 1),
        Jaro.similarity(query, text),
        Levenshtein.normalized_similarity(query, text),
        shared / (total - shared),
        2 * shared / total,
    ]
