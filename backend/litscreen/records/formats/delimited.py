"""CSV, TSV and Web of Science's tabbed text."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from litscreen.records.cells import unprotect
from litscreen.records.formats.raw import (
    FormatError,
    Notice,
    RawRecord,
    check_record_size,
    lines_of,
)
from litscreen.records.formats.table import (
    HEADER_SEARCH_ROWS,
    Row,
    find_header,
    note_rows_above_header,
    table_records,
)
from litscreen.records.limits import MAX_RECORD_CHARACTERS

_DELIMITERS = ",;\t|"
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')
_LONGEST_HEADER = 100_000

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header_line: int
    header: list[str]
    score: int
    downward: bool

    @property
    def is_web_of_science(self) -> bool:
        return self.delimiter == "\t" and self.header[0] == "PT"


def find_layout(text: str) -> Layout | None:
    """The delimiter and line under which the most column names are known."""
    lines = [line[:_LONGEST_HEADER] for line in islice(lines_of(text), HEADER_SEARCH_ROWS)]
    layout = None
    for delimiter in _DELIMITERS:
        rows = [("", _split_line(line, delimiter)) for line in lines]
        found = find_header(rows)
        if found and found.score > (layout.score if layout else 0):
            cells = rows[found.index][1]
            # In a table of one column, a comma is part of the text.
            used = delimiter if len(cells) > 1 else "\t"
            layout = Layout(used, found.index + 1, cells, found.score, found.downward)
    return layout


def parse_delimited(text: str, layout: Layout, notices: list[Notice]) -> Iterator[RawRecord]:
    lines = lines_of(text)
    above = enumerate(islice(lines, layout.header_line - 1), 1)
    note_rows_above_header(
        ((f"line {number}", _split_line(line, layout.delimiter)) for number, line in above), notices
    )
    yield from table_records(_rows(lines, layout, notices), layout.downward, notices)


def _split_line(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line.rstrip("\n")], delimiter=delimiter, skipinitialspace=True), [])


def _rows(lines: Iterator[str], layout: Layout, notices: list[Notice]) -> Iterator[Row]:
    taken: list[str] = []
    given_back: list[str] = []

    def next_line() -> str:
        line = given_back.pop() if given_back else next(lines, "")
        taken.append(line)
        return line

    def start_reader() -> Iterator[list[str]]:
        return csv.reader(
            iter(next_line, ""),
            delimiter=layout.delimiter,
            strict=True,
            skipinitialspace=True,
            # Web of Science quotes nothing, so a quotation mark is part of the text.
            quoting=csv.QUOTE_NONE if layout.is_web_of_science else csv.QUOTE_MINIMAL,
        )

    reader, number = start_reader(), layout.header_line
    while True:
        place = f"line {number}"
        taken.clear()
        try:
            cells = next(reader, None)
        except csv.Error:
            given_back.extend(reversed(taken[1:]))
            del taken[1:]
            reader = start_reader()
            cells = _row_with_stray_quotes(taken[0], layout, place)
            notices.append(Notice(place, "read a row with stray quotation marks"))
        if cells is None:
            return
        number += len(taken)
        if layout.is_web_of_science:
            cells = [_unquoted(cell) for cell in cells]
        yield place, [unprotect(cell) if cell.startswith(("'", "=")) else cell for cell in cells]


def _unquoted(cell: str) -> str:
    """A spreadsheet that saves Web of Science's file again puts quotation marks round cells."""
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _row_with_stray_quotes(line: str, layout: Layout, place: str) -> list[str]:
    """A reading of this one line is trusted only if it gives each column a cell."""
    check_record_size(len(line), place)
    line, delimiter = line.rstrip("\n"), layout.delimiter
    readings = [line.split(delimiter)] if delimiter == "\t" else []
    if len(line) > 1 and line[0] == line[-1] == '"':
        readings.append(line[1:-1].split(f'"{delimiter}"'))
    if line.count('"') % 2 == 0:
        with suppress(csv.Error):
            readings.append(_split_line(line, delimiter))
    for cells in readings:
        if len(cells) == len(layout.header):
            return cells
    raise FormatError(
        "a quotation mark in this row is never closed, so the end of the record is unknown. "
        "The file may be cut short: export it again, or mend the row.",
        place,
    )
