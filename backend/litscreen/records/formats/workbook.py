"""Excel workbooks, new and old. Every sheet that has a header row is read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from itertools import chain, islice
from typing import Any

from litscreen.records.formats.packing import ZIP, Unpacked
from litscreen.records.formats.raw import Notice, RawRecord
from litscreen.records.formats.sheets import damage_reported, xls_sheets, xlsx_sheets
from litscreen.records.formats.table import (
    HEADER_SEARCH_ROWS,
    Row,
    find_header,
    note_rows_above_header,
    table_records,
)
from litscreen.records.vocabulary import fold


class _Sheet:
    def __init__(self, title: str, rows: Iterator[Row]) -> None:
        self.title = title
        self.top = list(islice(rows, HEADER_SEARCH_ROWS))
        self.rest = rows
        self.header = find_header(self.top)
        self.columns = _folded(self.top[self.header.index][1] if self.header else ())

    def explains(self, other: "_Sheet") -> bool:
        """Whether it is a legend, with a row for each of the other's columns, as Ovid adds."""
        names = [cells[0] for _, cells in self.top if cells[0] != ""]
        return len(other.columns & _folded(names)) * 2 > max(len(names), 2)


def _folded(cells: Sequence[Any]) -> set[str]:
    return {fold(str(cell)) for cell in cells}


def parse_workbook(data: bytes, unpacked: Unpacked, notices: list[Notice]) -> Iterator[RawRecord]:
    found = (xlsx_sheets if data.startswith(ZIP) else xls_sheets)(data, unpacked)
    counts: Counter[str] = Counter()
    with damage_reported():
        sheets = [_Sheet(title, _rows(title, rows, unpacked)) for title, rows in found]
        for sheet in sheets:
            for record in _sheet_records(sheet, sheets, notices):
                counts[sheet.title] += 1
                yield record
    if len(counts) > 1:
        notices += [Notice(f"sheet {s}", f"read {n:,} records") for s, n in counts.items()]


def _sheet_records(
    sheet: _Sheet, sheets: list[_Sheet], notices: list[Notice]
) -> Iterator[RawRecord]:
    place, header = f"sheet {sheet.title}", sheet.header
    if header is None:
        if sheet.top:
            notices.append(Notice(place, "skipped a sheet with no title or abstract column"))
    elif any(sheet.explains(other) for other in sheets if other is not sheet):
        notices.append(Notice(place, "skipped a sheet that explains the columns", is_routine=True))
    else:
        note_rows_above_header(sheet.top[: header.index], notices)
        rows = chain(sheet.top[header.index :], sheet.rest)
        yield from table_records(rows, header.downward, notices)


def _rows(title: str, rows: Iterator[Sequence[Any]], unpacked: Unpacked) -> Iterator[Row]:
    for number, cells in enumerate(rows, 1):
        if cells:
            values = [_value(cell) for cell in cells]
            unpacked.add(cell_characters=sum(len(v) for v in values if isinstance(v, str)))
            yield f"sheet {title}, row {number}", values


def _value(cell: Any) -> str | int | float:
    if cell is None:
        return ""
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return cell if isinstance(cell, int | str) else str(cell)
