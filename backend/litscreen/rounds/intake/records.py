"""Records that have come, with the files that they came from, and those that have gone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from litscreen.records.record import Record, Source
from litscreen.review.history import History, file_key
from litscreen.review.log import Arrival, LogEntry, Removal, Search
from litscreen.store import Store
from litscreen.store.log import append, load_history
from litscreen.store.tables import now
from litscreen.store.tasks import delete_tasks, load_records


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
            key = file_key(source.file, source.digest)
            if (key, source.position) not in known:
                known.add((key, source.position))
                by_file.setdefault(key, (source, []))[1].append((source.position, task))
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
