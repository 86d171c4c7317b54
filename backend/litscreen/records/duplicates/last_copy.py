"""Find the publications of which every copy has been marked as a duplicate."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz, process, utils

from litscreen.records.record import Record

_MAY_BE_A_COPY, _SURELY_A_COPY = 75, 95
"""Similarities of two titles, out of 100."""
_START = 120
"""Characters of an abstract."""


class _Signs(NamedTuple):
    title: str
    others: frozenset[str]
    """These show a copy whose title has been translated."""


def last_copies(records: Mapping[int, Record], marked: Sequence[int]) -> Iterator[int]:
    """The first among `marked` of each such publication.

    A look-alike that is kept may be another study. So it stands for the marked copies only if it
    is as close to them as they are to each other.
    """
    kept = {key: _signs(record) for key, record in records.items()}
    dropped = {key: kept.pop(key) for key in marked}
    for key in marked:
        signs = dropped.pop(key)
        twin = _closest(signs, dropped.values())
        if twin and _closest(signs, kept.values()) < min(twin, _SURELY_A_COPY):
            kept[key] = signs
            yield key
        else:
            dropped[key] = signs


def _signs(record: Record) -> _Signs:
    abstract = "" if record.document.is_ranked_by_title else record.abstract[:_START]
    page = record.pages.partition("-")[0]
    place = page and record.volume and f"{record.year} {record.volume} {page}"
    title, *others = map(utils.default_process, (record.title, abstract, record.doi, place))
    return _Signs(title, frozenset(filter(None, others)))


def _closest(signs: _Signs, among: Collection[_Signs]) -> float:
    titles = [other.title for other in among if other.title]
    found = process.extractOne(signs.title, titles, scorer=fuzz.ratio, score_cutoff=_MAY_BE_A_COPY)
    if found:
        return found[1]
    return _MAY_BE_A_COPY if any(signs.others & other.others for other in among) else 0
