"""Find records by what a person would paste: a DOI, a PubMed id, a title or a whole citation."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from litscreen.records.duplicates.profile import plain_doi
from litscreen.records.duplicates.spelling import words
from litscreen.records.record import Record

_DOI = re.compile(r"10\.\d{4,9}(?:/|%2F)\S+", re.IGNORECASE)
_PMID = re.compile(
    r"(?:^(?=\d+\.?$)|pmid:? ?|pubmed[\w.]{0,30}/)([1-9]\d{0,8})(?!\d)", re.IGNORECASE
)
_BULLET = re.compile(r"^(?:\d{1,3}[.)]|\[\d{1,3}\]|[-*•])\s+")
_LABEL = re.compile(r"\b(pmid|doi):?\s+", re.IGNORECASE)
_BETWEEN_IDS = re.compile(r"[,;]?\s+|[,;](?=10\.|\d+(?:[,;\s]|$))")
_ALIKE = 90
"""The similarity of two titles, out of 100."""
_TELLING_WORDS = 5
"""A shorter title may stand in a citation by chance."""


@dataclass(frozen=True)
class Match:
    reference: str
    kind: str
    """DOI, PubMed id or title."""
    keys: tuple[int, ...] = ()
    is_sure: bool = False
    """One record has it exactly."""


def split_references(text: str) -> list[str]:
    """One to a line, though ids may share a line."""
    return list(dict.fromkeys(part for line in text.splitlines() for part in _parts(line)))


def find_references(references: Sequence[str], records: Mapping[int, Record]) -> list[Match]:
    index: dict[tuple[str, str], list[int]] = defaultdict(list)
    for key, record in records.items() if references else ():
        index["DOI", plain_doi(record.doi)].append(key)
        index["PubMed id", str(record.fields.get("pmid") or "")].append(key)
        index["title", " ".join(words(record.title))].append(key)
    titles = [text for kind, text in index if kind == "title" and text]
    return [_find(reference, index, titles) for reference in references]


def _parts(line: str) -> list[str]:
    line = _BULLET.sub("", " ".join(line.split()))
    parts = [part for part in _BETWEEN_IDS.split(_LABEL.sub(r"\1:", line)) if part]
    return parts if all(next(_ids(part), None) for part in parts) else [line]


def _ids(reference: str) -> Iterator[tuple[str, str]]:
    if doi := _DOI.search(reference):
        yield "DOI", plain_doi(doi[0])
    if pmid := _PMID.search(reference):
        yield "PubMed id", pmid[1]


def _find(reference: str, index: Mapping[tuple[str, str], list[int]], titles: list[str]) -> Match:
    text = " ".join(words(reference))
    sought = [*_ids(reference), ("title", text)]
    for kind, value in sought:
        if value and (keys := index.get((kind, value))):
            return Match(reference, kind, tuple(keys), is_sure=len(keys) == 1)
    cited = (t for t in titles if t in text and t.count(" ") + 1 >= _TELLING_WORDS)
    begun = (t for t in titles if t.startswith(text) and text.count(" ") + 1 >= _TELLING_WORDS)
    alike = process.extractOne(text, titles, scorer=fuzz.ratio, score_cutoff=_ALIKE)
    if title := max(cited, key=len, default=alike[0] if alike else next(begun, "")):
        return Match(reference, "title", tuple(index["title", title]))
    return Match(reference, sought[0][0])
