"""Find the pairs worth comparing, and join those that are one publication."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from litscreen.records.duplicates.profile import Profile, words
from litscreen.records.duplicates.rules import Verdict, compare, contradict

_NEIGHBOURS = 12
"""Within a large block, such as every "Editorial", a record meets only this many others."""
_KEY_LENGTH = 24
_MEMBERS_CHECKED = 12


def _block_keys(p: Profile) -> Iterator[Hashable]:
    """Two records of one publication nearly always share at least one of these."""
    title = p.title.replace(" ", "")
    if title:
        yield "start", title[:_KEY_LENGTH]
        yield "end", title[-_KEY_LENGTH:]
    if p.doi:
        yield "doi", p.doi
    if p.pmid:
        yield "pmid", p.pmid
    if p.first_page > 1 and (p.volume or p.page_count):
        yield "place", p.year, p.first_page, p.last_page if p.page_count > 1 else p.volume
    if p.authors and title:
        yield "author", p.authors[0].partition(" ")[0], p.year, title[:4]
    if p.abstract:
        yield "abstract", "".join(words(p.abstract[:150]))[:80]


def _candidate_pairs(profiles: Sequence[Profile]) -> set[tuple[int, int]]:
    blocks: dict[Hashable, list[int]] = defaultdict(list)
    # Sorted, so that in a large block the copies of a publication are neighbours.
    for index in sorted(range(len(profiles)), key=lambda i: _sort_key(profiles[i])):
        for key in _block_keys(profiles[index]):
            blocks[key].append(index)
    return {
        (min(first, second), max(first, second))
        for block in blocks.values()
        if len(block) > 1
        for position, first in enumerate(block, 1)
        for second in block[position : position + _NEIGHBOURS]
    }


def _sort_key(p: Profile) -> tuple[str | int, ...]:
    surname = p.authors[0].partition(" ")[0] if p.authors else ""
    return p.title, surname, p.year, p.volume, p.first_page, p.journal, p.doi, p.abstract


@dataclass(frozen=True)
class Clustering:
    clusters: list[list[int]]
    doubtful: list[tuple[int, int, str]]
    """Two profiles in different clusters, and why they were kept apart."""


def cluster(profiles: Sequence[Profile], settled: int = 0) -> Clustering:
    """The first `settled` profiles are known to be separate publications, and stay so."""
    same, doubtful = [], []
    for first, second in _candidate_pairs(profiles):
        if second < settled:
            continue
        comparison = compare(profiles[first], profiles[second])
        if comparison.verdict is Verdict.SAME:
            same.append((-comparison.support, first, second))
        elif comparison.verdict is Verdict.DOUBTFUL:
            doubtful.append((first, second, comparison.reason))
    members = [[index] for index in range(len(profiles))]
    for _, first, second in sorted(same):
        larger, smaller = sorted((members[first], members[second]), key=len, reverse=True)
        if larger is smaller or (settled and max(min(larger), min(smaller)) < settled):
            continue
        if len(larger) > 1 and _any_contradiction(profiles, larger, smaller):
            doubtful.append((first, second, "alike, but another copy of one of them differs"))
            continue
        larger += smaller
        for index in smaller:
            members[index] = larger
    return Clustering(
        list({id(group): group for group in members}.values()),
        sorted(pair for pair in doubtful if members[pair[0]] is not members[pair[1]]),
    )


def _any_contradiction(profiles: Sequence[Profile], left: list[int], right: list[int]) -> bool:
    return any(
        contradict(profiles[a], profiles[b])
        for a in left[:_MEMBERS_CHECKED]
        for b in right[:_MEMBERS_CHECKED]
    )
