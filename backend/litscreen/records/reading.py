"""Read any mix of export files into records, and say what was in each."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from litscreen.records.assembly import assemble
from litscreen.records.bulk import collector_paused
from litscreen.records.formats import parse_file
from litscreen.records.formats.raw import FormatError, Notice, storable
from litscreen.records.imported import EARLIER_SOURCES, EARLIER_VOTES, take_decision
from litscreen.records.limits import MAX_RECORDS_PER_FILE
from litscreen.records.record import Choice, FileKind, Record, Source
from litscreen.records.vocabulary import fold
from litscreen.text import count
from screeners.errors import ScreeningError

_NOTICES_SHOWN = 20


@dataclass(frozen=True)
class FileSummary:
    file: str
    format: str
    records: int
    missing_abstracts: int
    missing_titles: int = 0
    imported_decisions: int = 0
    unsettled_decisions: int = 0
    """Records whose earlier votes disagree or are incomplete. They are screened again."""
    changed_ids: int = 0
    notices: tuple[Notice, ...] = ()
    """Everything that was skipped, or read in spite of a fault, with its place."""

    def __str__(self) -> str:
        counts = {
            "without a title": self.missing_titles,
            "with an imported decision": self.imported_decisions,
            "with unsettled votes, to be screened again": self.unsettled_decisions,
            "with an id already in use, now prefixed with the file's name": self.changed_ids,
        }
        parts = [
            f"{self.file}: {count(self.records, 'record')}",
            f"{self.missing_abstracts:,} without an abstract",
            *(f"{number:,} {what}" for what, number in counts.items() if number),
        ]
        return "\n  ".join([", ".join(parts), *self._notice_lines()])

    def _notice_lines(self) -> Iterable[str]:
        by_kind: dict[str, list[Notice]] = {}
        for notice in self.notices:
            by_kind.setdefault(notice.what, []).append(notice)
        for what, notices in by_kind.items():
            shown, rest = notices[:_NOTICES_SHOWN], notices[_NOTICES_SHOWN:]
            if notices[0].text:
                yield from (f"{n.place}: {what}: {n.text[:70]!r}" for n in shown)
            else:
                yield f"{', '.join(notice.place for notice in shown)}: {what}".replace(
                    ", line", ","
                )
            if rest:
                yield f"and {len(rest):,} more of these, from {rest[0].place} to {rest[-1].place}"


@dataclass(frozen=True)
class Reading:
    records: list[Record]
    summaries: list[FileSummary]


@collector_paused()
def read_files(paths: Iterable[str | os.PathLike[str]], label_column: str | None = None) -> Reading:
    """Every record of every file, in file order, with ids that are unique across the files.

    A column counts as decisions if `label_column` names it, or if ASReview, Rayyan or litscreen
    wrote it. Raises ScreeningError, naming the file, place and cause, if any file cannot be read.
    """
    files = [Path(path) for path in paths]
    read = [_read_file(p, name, label_column) for p, name in zip(files, _names(files), strict=True)]
    if label_column is not None and not any(file.has_label_column for file in read):
        columns = dict.fromkeys(name for file in read for r in file.records for name in r.fields)
        raise ScreeningError(
            f"No file has values in a column named {label_column!r}. "
            f"The other columns are: {', '.join(list(columns)[:40]) or 'none'}."
        )
    _make_ids_unique(read)
    return Reading([r for file in read for r in file.records], [file.summary for file in read])


@dataclass
class _File:
    records: list[Record]
    summary: FileSummary
    without_id: set[int]
    has_label_column: bool


def _names(files: list[Path]) -> list[str]:
    """A file's name, with its folder only if another file has the same name."""
    names = [file.name for file in set(files)]
    return [storable(file.name if names.count(file.name) == 1 else str(file)) for file in files]


def _read_file(path: Path, name: str, label_column: str | None) -> _File:
    try:
        return _records_of(path, name, label_column)
    except FormatError as error:
        place = f", {error.place}" if error.place else ""
        raise ScreeningError(f"Cannot read {storable(str(path))}{place}: {error}") from error
    except OSError as error:
        raise ScreeningError(f"Cannot read {storable(str(path))}: {error.strerror}.") from error


def _records_of(path: Path, name: str, label_column: str | None) -> _File:
    notices: list[Notice] = []
    parsed = parse_file(path, notices)
    records: list[Record] = []
    without_id, label_name, digest = set(), None, _digest(path)
    for position, raw in enumerate(parsed.records, 1):
        if position > MAX_RECORDS_PER_FILE:
            raise FormatError(
                f"it holds more than {MAX_RECORDS_PER_FILE:,} records. Split it.", raw.place
            )
        found = assemble(raw.values, parsed.names)
        if label_column is not None and label_name not in found.fields:
            same = (field for field in found.fields if fold(field) == fold(label_column))
            label_name = next(same, label_name)
        imported = take_decision(found.fields, raw.place, label_name)
        if "title" not in found.texts and "abstract" not in found.texts:
            notices.append(Notice(raw.place, "read a record with neither title nor abstract"))
        if found.id is None:
            without_id.add(len(records))
        record_id = f"{name}:{position}" if found.id is None else found.id
        sources = (Source(name, position, record_id, digest),)
        records.append(
            Record(
                record_id, fields=found.fields, sources=sources, imported=imported, **found.texts
            )
        )
    _check_holds_text(records, notices, parsed.names is None)
    if (kind := _kind_of(records)) is not FileKind.SEARCH:
        records = [replace(r, sources=(replace(r.sources[0], kind=kind),)) for r in records]
    summary = _summarise(name, parsed.format, records, notices)
    return _File(records, summary, without_id, label_name is not None)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _kind_of(records: list[Record]) -> FileKind:
    if any(EARLIER_SOURCES in record.fields for record in records):
        return FileKind.OWN_EXPORT
    if all(record.imported and record.imported.choice is Choice.INCLUDE for record in records):
        return FileKind.KEY_PAPERS
    has_decisions = any(record.imported or EARLIER_VOTES in record.fields for record in records)
    return FileKind.SCREENED if has_decisions else FileKind.SEARCH


def _check_holds_text(records: list[Record], notices: list[Notice], user_named: bool) -> None:
    if not records:
        skipped = f" ({notices[0].place}: {notices[0].what})" if notices else ""
        raise FormatError(f"it holds no records{skipped}. Export the search again.")
    if user_named and not any(record.title or record.abstract for record in records):
        prose = [name for name, value in records[0].fields.items() if " " in str(value)]
        if prose:
            raise FormatError(
                f"no record has a title or abstract, but text is in {', '.join(prose[:10])}. "
                "Name those fields title and abstract."
            )


def _summarise(name: str, kind: str, records: list[Record], notices: list[Notice]) -> FileSummary:
    return FileSummary(
        name,
        kind,
        len(records),
        missing_abstracts=sum(not record.has_abstract for record in records),
        missing_titles=sum(not record.title for record in records),
        imported_decisions=sum(record.imported is not None for record in records),
        unsettled_decisions=sum(not r.imported and EARLIER_VOTES in r.fields for r in records),
        notices=tuple(notices),
    )


def _make_ids_unique(files: list[_File]) -> None:
    """The first record with an id keeps it, and a file's own id goes before one made up here."""
    taken: set[str] = set()
    clashes = []
    for made_up in (False, True):
        for file in files:
            for index, record in enumerate(file.records):
                if (index in file.without_id) != made_up:
                    continue
                if str(record.id) in taken:
                    clashes.append((file, index))
                taken.add(str(record.id))
    for file, index in clashes:
        record = file.records[index]
        new_id = f"{file.summary.file}:{record.id}"
        while new_id in taken:
            new_id += f":{index + 1}"
        taken.add(new_id)
        file.records[index] = replace(record, id=new_id)
        file.summary = replace(file.summary, changed_ids=file.summary.changed_ids + 1)
