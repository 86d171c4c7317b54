"""Merge the records that describe one publication, and keep doubtful pairs apart."""

import json
import os
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from litscreen.records.bulk import collector_paused
from litscreen.records.duplicates.clustering import cluster
from litscreen.records.duplicates.evidence import trials_agree
from litscreen.records.duplicates.merging import merge
from litscreen.records.duplicates.profile import Profile, profile_of
from litscreen.records.duplicates.rules import (
    identifies_a_publication,
    is_distinctive,
    names_a_work,
)
from litscreen.records.record import BIBLIOGRAPHIC, Record
from litscreen.records.writing import write_table

__all__ = [
    "Deduplication",
    "DoubtfulPair",
    "deduplicate",
    "doubtful_between",
    "look_alikes",
    "match_existing",
    "merge",
    "write_doubtful",
]
SAME_BY_THE_RULES = "alike enough to be merged on import"


@dataclass(frozen=True, slots=True)
class DoubtfulPair:
    """Two records that may be one publication. Both are kept."""

    first: Record
    second: Record
    reason: str

    def __str__(self) -> str:
        return f"{self.first.id} and {self.second.id}, {self.first.title[:70]!r}: {self.reason}"


@dataclass(frozen=True)
class Deduplication:
    records: list[Record]
    """One for each publication, in the order in which they first appeared."""
    merged_ids: list[list[str | int]]
    """For each of `records`, the ids of all that went into it, its own first."""
    doubtful: list[DoubtfulPair]


@collector_paused()
def deduplicate(records: Sequence[Record]) -> Deduplication:
    profiles, copies = _distinct_profiles(records)
    clustering = cluster(profiles)
    groups = sorted(
        sorted(index for member in members for index in copies[member])
        for members in clustering.clusters
    )
    merged = [merge([records[index] for index in group]) for group in groups]
    group_of = {index: number for number, group in enumerate(groups) for index in group}
    reasons: dict[tuple[int, ...], str] = {}
    for first, second, reason in clustering.doubtful:
        pair = sorted(group_of[copies[member][0]] for member in (first, second))
        reasons.setdefault(tuple(pair), reason)
    return Deduplication(
        merged,
        [[records[index].id for index in group] for group in groups],
        [DoubtfulPair(merged[a], merged[b], why) for (a, b), why in sorted(reasons.items())],
    )


@collector_paused()
def match_existing(existing: Sequence[Record], incoming: Sequence[Record]) -> list[int | None]:
    """For each de-duplicated incoming record, where `existing` has the same publication."""
    matches = _match_identical(existing, incoming)
    unmatched = [index for index, match in enumerate(matches) if match is None]
    if not existing or not unmatched:
        return matches
    profiles = [profile_of(r) for r in (*existing, *(incoming[index] for index in unmatched))]
    for members in cluster(profiles, settled=len(existing)).clusters:
        known, *others = sorted(members)
        if known < len(existing):
            for member in others:
                matches[unmatched[member - len(existing)]] = known
    return matches


@collector_paused()
def doubtful_between(existing: Sequence[Record], new: Sequence[Record]) -> list[DoubtfulPair]:
    """The records of an updated search that matched nothing, yet resemble an existing one."""
    if not existing or not new:
        return []
    records = [*existing, *new]
    clustering = cluster([profile_of(record) for record in records], settled=len(existing))
    return [
        DoubtfulPair(records[first], records[second], reason)
        for first, second, reason in clustering.doubtful
        if first < len(existing)
    ]


@collector_paused()
def look_alikes(records: Sequence[Record]) -> list[tuple[int, int, str]]:
    """The positions of any two that may be one publication, and why. Nothing is merged."""
    clustering = cluster([profile_of(record) for record in records])
    groups = map(sorted, clustering.clusters)
    same = [(first, other, SAME_BY_THE_RULES) for first, *others in groups for other in others]
    return same + clustering.doubtful


def write_doubtful(path: str | os.PathLike[str], pairs: Sequence[DoubtfulPair]) -> None:
    """One row a pair, with the two records' fields side by side."""
    shown = [name for name in ("id", *BIBLIOGRAPHIC) if name != "abstract"]
    write_table(
        path,
        ["reason", *(f"{name}_{side}" for name in shown for side in "12")],
        (
            [pair.reason, *(getattr(r, name) for name in shown for r in (pair.first, pair.second))]
            for pair in pairs
        ),
    )


def _distinct_profiles(records: Sequence[Record]) -> tuple[list[Profile], list[list[int]]]:
    """Each profile once, with its records. One that says too little is not pooled."""
    copies: dict[tuple[Profile, Hashable], list[int]] = defaultdict(list)
    for index, record in enumerate(records):
        profile = profile_of(record)
        is_telling = identifies_a_publication(profile)
        copies[profile, None if is_telling else _identity(record, profile) or index].append(index)
    return [profile for profile, _ in copies], list(copies.values())


def _identity(record: Record, profile: Profile) -> Hashable:
    """What a record that says little must share with another to be the same one given twice."""
    if is_distinctive(profile.title) or (profile.authors and names_a_work(profile.title)):
        return _content(record, with_id=False)
    return tuple((source.digest, source.position) for source in record.sources if source.digest)


def _match_identical(existing: Sequence[Record], incoming: Sequence[Record]) -> list[int | None]:
    """One to one, since two records called "Editorial" may be two publications."""
    matches: list[int | None] = [None] * len(incoming)
    free = dict.fromkeys(range(len(existing)))
    for with_id in (True, False):
        waiting: dict[Hashable, list[int]] = defaultdict(list)
        for index in reversed(free):
            waiting[_content(existing[index], with_id)].append(index)
        for index, record in enumerate(incoming):
            equals = waiting.get(_content(record, with_id)) if matches[index] is None else None
            if equals and not _name_two_trials(existing[equals[-1]], record):
                matches[index] = found = equals.pop()
                del free[found]
    return matches


def _name_two_trials(a: Record, b: Record) -> bool:
    """Twin trials may have every text in common."""
    if (a.id, a.fields) == (b.id, b.fields):
        return False
    return trials_agree(profile_of(a), profile_of(b)) is False


def _content(record: Record, with_id: bool) -> Hashable:
    texts = tuple(getattr(record, name) for name in BIBLIOGRAPHIC)
    if with_id:
        return texts, str(record.id), record.fields.get("pmid") and str(record.fields["pmid"])
    return texts, json.dumps(record.fields, sort_keys=True, default=str)
