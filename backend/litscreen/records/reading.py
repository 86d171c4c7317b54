"""Read any mix of export files into records, and say what was in each."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from litscreen.records.assembly import Assembled, assemble
from litscreen.records.bulk import collector_paused
from litscreen.records.formats import Parsed, parse_file
from litscreen.records.formats.packing import File, files_in
from litscreen.records.formats.raw import FormatError, NoExportError, Notice, storable
from litscreen.records.imported import EARLIER_SOURCES, EARLIER_VOTES, take_decision
from litscreen.records.label_column import named_column, tools_column
from litscreen.records.limits import MAX_RECORDS_PER_FILE
from litscreen.records.record import Choice, FileKind, Record, Source
from litscreen.text import count
from screeners.errors import ScreeningError

Paths = Iterable[str | os.PathLike[str]] | str | os.PathLike[str]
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
        parts = [f"{self.file}: {count(self.records, 'record')}", *self.remarks]
        return "\n  ".join([", ".join(parts), *self.notice_lines()])

    @property
    def remarks(self) -> list[str]:
        counts = {
            "without a title": self.missing_titles,
            "with an imported decision": self.imported_decisions,
            "with unsettled votes, to be screened again": self.unsettled_decisions,
            "with an id already in use, now prefixed with the file's name": self.changed_ids,
        }
        return [
            f"{self.missing_abstracts:,} without an abstract",
            *(f"{number:,} {what}" for what, number in counts.items() if number),
        ]

    def notice_lines(self) -> Iterable[str]:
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
def read_files(paths: Paths, label_column: str | None = None) -> Reading:
    """Every record of every file, in file order, with ids that are unique across the files.

    Each export in a ZIP archive counts as a file. A column counts as decisions if `label_column`
    names it, or if a screening tool wrote it. Raises ScreeningError, naming the file, place and
    cause, if any file cannot be read.
    """
    files = [Path(paths)] if isinstance(paths, str | os.PathLike) else [*map(Path, paths)]
    named = zip(files, _names(files), strict=True)
    read = [file for path, name in named for file in _read_path(path, name, label_column)]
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


@contextmanager
def _named_in_errors(path: str) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        place = f", {error.place}" if error.place else ""
        raise ScreeningError(f"Cannot read {storable(path)}{place}: {error}") from error
    except OSError as error:
        raise ScreeningError(f"Cannot read {storable(path)}: {error.strerror}.") from error


def _read_path(path: Path, name: str, label_column: str | None) -> list[_File]:
    read: list[_File] = []
    skipped: list[Notice] = []
    with _named_in_errors(str(path)):
        for file in files_in(path):
            inside = storable(file.member and f"/{file.member}")
            room = MAX_RECORDS_PER_FILE - sum(len(each.records) for each in read)
            with _named_in_errors(f"{path}{inside}"):
                try:
                    read.append(_records_of(file, name + inside, label_column, room))
                except NoExportError:
                    if not inside:
                        raise
                    skipped.append(
                        Notice(name + inside, "skipped, as it holds no records in a known format")
                    )
        if not read:
            raise FormatError(
                "no file in this archive is a known export. Export the search as RIS."
            )
    read[-1].summary = replace(read[-1].summary, notices=(*read[-1].summary.notices, *skipped))
    return read


def _records_of(file: File, name: str, label_column: str | None, room: int) -> _File:
    notices: list[Notice] = []
    parsed, digest = parse_file(file, notices)
    assembled = list(_assembled(parsed, room, notices))
    rows = [found.fields for _, found in assembled]
    named = None if label_column is None else named_column(label_column, rows, notices)
    tools = None if named else tools_column(rows, notices)
    records = []
    for position, (place, found) in enumerate(assembled, 1):
        # A column that the user names comes first, and is read before anything takes it away.
        first = named.decision(found.fields, place) if named else None
        exported = take_decision(found.fields, place)
        last = tools.decision(found.fields, place) if tools else None
        record_id = f"{name}:{position}" if found.id is None else found.id
        sources = (Source(name, position, record_id, digest),)
        records.append(
            Record(
                record_id,
                fields=found.fields,
                sources=sources,
                imported=first or exported or last,
                original={},
                **found.texts,
            )
        )
    _check_holds_text(records, notices, parsed.names is None)
    if (kind := _kind_of(records)) is not FileKind.SEARCH:
        records = [replace(r, sources=(replace(r.sources[0], kind=kind),)) for r in records]
    without_id = {index for index, (_, found) in enumerate(assembled) if found.id is None}
    summary = _summarise(name, parsed.format, records, notices)
    return _File(records, summary, without_id, named is not None)


def _assembled(parsed: Parsed, room: int, notices: list[Notice]) -> Iterator[tuple[str, Assembled]]:
    for position, raw in enumerate(parsed.records, 1):
        if position > room:
            raise FormatError(
                f"it holds more than {MAX_RECORDS_PER_FILE:,} records. Split it.", raw.place
            )
        found = assemble(raw.values, parsed.names)
        if "title" not in found.texts and "abstract" not in found.texts:
            notices.append(Notice(raw.place, "read a record with neither title nor abstract"))
        yield raw.place, found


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
        raise NoExportError(f"it holds no records{skipped}. Export the search again.")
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
