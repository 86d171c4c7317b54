"""Find the pairs worth comparing, and join those that are one publication."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from litscreen.records.duplicates.profile import Profile
from litscreen.records.duplicates.rules import Verdict, compare, contradict
from litscreen.records.duplicates.spelling import words

_SMALL_BLOCK = 16
_NEIGHBOURS = 4
"""Within a larger block, such as every "Editorial", a record meets only this many others."""
_KEY_LENGTH = 28
_MEMBERS_CHECKED = 12


def _block_keys(p: Profile) -> tuple[str, ...]:
    """Two records of one publication nearly always share one of these. Empty is no key."""
    title = p.title.replace(" ", "")
    extent = p.last_page if p.page_count > 1 else p.volume
    return (
        title[:_KEY_LENGTH],
        title[-_KEY_LENGTH:],
        p.doi,
        p.pmid,
        p.possible_entry,
        f"{p.year} {p.first_page} {extent}" if p.first_page > 1 and extent else "",
        f"{p.surname} {p.year} {title[:6]}" if p.authors and title else "",
        "".join(words(p.abstract[:120]))[:70],
    )


def _candidate_pairs(profiles: Sequence[Profile]) -> set[tuple[int, int]]:
    pairs = set()
    for keys in zip(*map(_block_keys, profiles), strict=True):
        for block in _blocks(keys):
            reach = len(block)
            if len(block) > _SMALL_BLOCK:
                # Sorted, the copies of a publication are neighbours.
                block.sort(key=lambda index: _sort_key(profiles[index]))
                reach = _NEIGHBOURS
            for position, first in enumerate(block, 1):
                for second in block[position : position + reach]:
                    pairs.add((first, second) if first < second else (second, first))
    return pairs


def _blocks(keys: Sequence[str]) -> Iterable[list[int]]:
    """The positions of each key that occurs more than once."""
    first_seen: dict[str, int] = {}
    blocks: dict[int, list[int]] = {}
    for index, key in enumerate(keys):
        if key and (first := first_seen.setdefault(key, index)) != index:
            blocks.setdefault(first, [first]).append(index)
    return blocks.values()


def _sort_key(p: Profile) -> tuple[str | int, ...]:
    return p.title, p.surname, p.year, p.volume, p.first_page, p.journal, p.doi, p.abstract


@dataclass(frozen=True)
class Clustering:
    clusters: list[list[int]]
    doubtful: list[tuple[int, int, str]]
    """Two profiles in different clusters, and why they were kept apart."""


def cluster(profiles: Sequence[Profile], settled: int = 0) -> Clustering:
    """The first `settled` profiles are known to be separate publications, and stay so."""
    same, doubtful = [], []
    for first, second in sorted(_candidate_pairs(profiles)):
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
