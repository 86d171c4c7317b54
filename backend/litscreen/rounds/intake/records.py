"""Records that have come, with the files that they came from, and those that have gone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from litscreen.records.record import Record, Source
from litscreen.review.history import History, sighting_of
from litscreen.review.log import Arrival, LogEntry, Removal, Search
from litscreen.store import Store
from litscreen.store.log import append, load_history
from litscreen.store.tables import now
from litscreen.store.tasks import delete_tasks, load_records, save_records


def take_records(
    store: Store, key: str, records: dict[int, Record], added_at: Mapping[int, datetime]
) -> None:
    """The log comes first: whoever repeats this after a crash goes by the stored records."""
    append(store, key, list(new_records(load_history(store, key), records, added_at)))
    save_records(store, key, records)


def with_later_sightings(store: Store, key: str, records: dict[int, Record]) -> dict[int, Record]:
    """A search that finds a record again leaves its task alone, so the store may know more."""
    sightings = load_history(store, key).sightings
    behind = [
        task
        for task, record in records.items()
        if {*sightings.get(task, ())} - {*map(sighting_of, record.sources)}
    ]
    return records | {
        task: replace(stored, title=records[task].title, abstract=records[task].abstract)
        for task, stored in load_records(store, key, behind).items()
        if len(stored.sources) > len(records[task].sources) > 0
    }


def new_records(
    history: History, records: Mapping[int, Record], added_at: Mapping[int, datetime]
) -> Iterator[LogEntry]:
    by_second = defaultdict(list)
    for task in records:
        if task not in history.arrived:
            by_second[added_at[task].replace(microsecond=0)].append(task)
    for tasks in by_second.values():
        yield Arrival(at=max(added_at[task] for task in tasks), tasks=tuple(tasks))
    by_file: dict[str, tuple[Source, list[tuple[int, int]]]] = {}
    for task, record in records.items():
        known = set(history.sightings.get(task, ()))
        for source in record.sources:
            if (sighting := sighting_of(source)) not in known:
                known.add(sighting)
                by_file.setdefault(sighting[0], (source, []))[1].append((source.position, task))
    for file, became in by_file.values():
        yield Search(
            at=now(), file=file.file, digest=file.digest, kind=file.kind, became=tuple(became)
        )


def remove_tasks(store: Store, key: str, task_ids: Sequence[int]) -> None:
    records, history = load_records(store, key, task_ids), load_history(store, key)
    removals = [
        Removal(at=now(), task=task, record=record.id, title=record.title, imported=record.imported)
        for task, record in records.items()
        if task in history.arrived or task in history.trails
    ]
    append(store, key, removals)
    delete_tasks(store, key, list(records))
