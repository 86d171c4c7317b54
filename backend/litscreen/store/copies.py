"""The records that went into a merge on import, so that it can be inspected and undone."""

from collections.abc import Iterable, Sequence

from litscreen.records.record import Record, Source
from litscreen.store.database import Store, batches, insert_missing
from litscreen.store.tables import Copy


def keep_copies(store: Store, key: str, records: Iterable[Record]) -> None:
    """One that is itself a merge, or whose file is not known, is passed over."""
    rows = [
        {"project_key": key, "digest": s.digest, "position": s.position, "record": record.to_json()}
        for record in records
        for s in record.sources
        if s.digest and len(record.sources) == 1
    ]
    for batch in batches(rows):
        with store.transaction() as session:
            insert_missing(session, Copy, batch)


def load_copies(store: Store, key: str, sources: Sequence[Source]) -> dict[Source, Record]:
    with store.transaction() as session:
        rows = {s: session.get(Copy, (key, s.digest, s.position)) for s in sources}
    return {source: Record.from_json(row.record) for source, row in rows.items() if row}
