"""How databases indexed the records: index terms, publication type and journal."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfTransformer

from screeners.features.experience import Floats
from screeners.features.terms import MAX_CHARACTERS, stems_of, words_of
from screeners.interface import Document

KEYWORD_SHARE, TYPE_SHARE, JOURNAL_SHARE = 0.4, 0.1, 0.05
"""Of the variance between records, as in `space`."""
_USUAL_TERMS = 60
_BREAK = re.compile(r"[;,/\[\]\n]")
# Screening tools write decisions among the keywords, and databases call anything an article.
_SAYS_NOTHING = re.compile(
    r"(?:litscreen|asreview|rayyan|covidence).*"
    r"|.*(?:in|ex)clude.*|(?:in|ex)clusion(?: reasons?.*)?|(?:ir|not )?relevant|yes|no|maybe"
    r"|(?:for |to )?full text.*|screened (?:in|out)|(?:in|not )?eligible|wrong .*"
    r"|jour|gen|generic|(?:journal ?)?articles?|journal"
)


@dataclass(frozen=True)
class Indexing:
    columns: sparse.csr_array
    """One row a record."""
    usual: Floats
    """What stands in the row of a record that was not indexed."""

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Indexing":
        blocks = [
            _block([d.keywords for d in documents], _BREAK.split, _with_words, KEYWORD_SHARE),
            _block([d.publication_type for d in documents], _BREAK.split, _whole, TYPE_SHARE),
            _block([d.journal for d in documents], str.splitlines, _whole, JOURNAL_SHARE),
        ]
        return cls(
            sparse.hstack([block.columns for block in blocks], format="csr"),
            np.concatenate([block.usual for block in blocks]),
        )


def _block(
    texts: list[str],
    entries_of: Callable[[str], list[str]],
    terms_of: Callable[[str], list[str]],
    share: float,
) -> Indexing:
    """TF-IDF. Entries recur, so each is turned into terms once."""
    entries = CountVectorizer(analyzer=lambda text: entries_of(text[:MAX_CHARACTERS]))
    try:
        counts = entries.fit_transform(texts)
        counts @= CountVectorizer(analyzer=terms_of).fit_transform(entries.get_feature_names_out())
        shared = counts[:, counts.getnnz(axis=0) > 1].astype(np.float32)
        weighed = TfidfTransformer(sublinear_tf=True).fit_transform(shared)
    except ValueError:  # No two records share a term.
        nothing = sparse.csr_array((len(texts), 0), dtype=np.float32)
        return Indexing(nothing, np.empty(0, np.float32))
    # The fewer records have the field, the less it counts, or it would split the pool in two.
    filled = sum(map(bool, texts)) / len(texts)
    columns = sparse.csr_array(weighed * (filled * share**0.5), dtype=np.float32)
    # With an empty row, a record from another database would sink whenever indexed ones rise.
    lacks = np.diff(columns.indptr) == 0
    usual = (columns.sum(axis=0) / np.count_nonzero(~lacks)).astype(np.float32)
    usual[np.argsort(usual, kind="stable")[:-_USUAL_TERMS]] = 0
    filling = sparse.csr_array(lacks[:, None], dtype=np.float32) @ sparse.csr_array(usual[None])
    return Indexing(columns + filling, usual)


def _stems(entry: str) -> list[str]:
    words = words_of(entry)
    if _SAYS_NOTHING.fullmatch(" ".join(words)):
        return []
    return stems_of([word for word in words if word not in ENGLISH_STOP_WORDS])


def _whole(entry: str) -> list[str]:
    stems = _stems(entry)
    return [f"={' '.join(stems)}"] if stems else []


def _with_words(entry: str) -> list[str]:
    """Its words link the headings of different thesauri."""
    return _whole(entry) + _stems(entry)
