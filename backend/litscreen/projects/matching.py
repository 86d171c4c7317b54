"""Which task, if any, each incoming record belongs to. A file that comes again counts once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from litscreen.records.duplicates import match_existing
from litscreen.records.record import Record
from litscreen.review.history import History, file_key, sighting_of

Placed = list[tuple[Record, int | None]]


def place_records(
    history: History, existing: dict[int, Record], records: Sequence[Record]
) -> Placed:
    placed = list(zip(records, _match(existing, records), strict=True))
    earlier = _files_without_digest(history, existing, placed)
    return [
        (replace(record, sources=sources) if earlier else record, task)
        for record, task in placed
        for sources in [tuple(s for s in record.sources if s.digest not in earlier)]
        if sources or task or not record.sources
    ]


def _match(existing: dict[int, Record], records: Sequence[Record]) -> list[int | None]:
    """For each record, the task that has the same publication."""
    became = {
        sighting_of(s): task for task, known in existing.items() for s in known.sources if s.digest
    }
    matches = [
        next(filter(None, map(became.get, map(sighting_of, r.sources))), None) for r in records
    ]
    unseen = [index for index, task in enumerate(matches) if task is None]
    if existing and unseen:
        task_ids = list(existing)
        found = match_existing(list(existing.values()), [records[index] for index in unseen])
        for index, place in zip(unseen, found, strict=True):
            matches[index] = None if place is None else task_ids[place]
    return matches


def _files_without_digest(
    history: History, existing: dict[int, Record], placed: Placed
) -> set[str]:
    """Store format 0001 kept no digest. A file is one of that time if it has its name, and the
    same publications at the same positions, but for those that were deleted."""
    named = {key for key, file in history.files.items() if not file.digest}
    room = Counter(key for gone in history.removed for key, _ in gone.sightings)
    names, strays = {}, Counter[str]()
    for record, task in placed if named else ():
        for source in record.sources:
            names[source.digest] = name = file_key(source.file, "")
            known = map(sighting_of, existing[task].sources) if task else ()
            strays[source.digest] += (name, source.position) not in known
    return {d for d, name in names.items() if d and name in named and strays[d] <= room[name]}
