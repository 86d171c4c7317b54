"""Rows of cells to records, for CSV and workbooks alike."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from litscreen.records.cells import CONTINUED
from litscreen.records.formats.raw import FormatError, Notice, RawRecord, check_record_size
from litscreen.records.limits import MAX_COLUMNS
from litscreen.records.vocabulary import header_score

Row = tuple[str, Sequence[Any]]
"""A row's place and its cells."""

HEADER_SEARCH_ROWS = 200
"""Enough for a search history above the header."""


def find_header(rows: Sequence[Row]) -> tuple[int, int]:
    """The score and index of the row that names the most known columns. A score of 0 is none."""
    scores = [header_score(cells) for _, cells in rows]
    best = max(scores, default=0)
    return best, scores.index(best) if best else 0


def note_rows_above_header(rows: Iterable[Row], notices: list[Notice]) -> None:
    for place, cells in rows:
        if text := " ".join(filter(None, (str(cell).strip() for cell in cells))):
            notices.append(Notice(place, "skipped text above the header row", text))


def table_records(header: Row, rows: Iterable[Row], notices: list[Notice]) -> Iterator[RawRecord]:
    names = _column_names(header)
    header_values = _values(names, header[1])
    continued = [(name, match[1]) for name in names if (match := CONTINUED.fullmatch(name))]
    for place, cells in rows:
        _check_width(cells, place)
        values = _values(names, cells, continued)
        if values == header_values:
            notices.append(Notice(place, "skipped a repeat of the header row"))
            continue
        spare = {
            f"column {number}": cell
            for number, cell in enumerate(cells[len(names) :], len(names) + 1)
            if str(cell).strip()
        }
        if spare:
            what = "read a row with more cells than the header, so its columns may have shifted"
            notices.append(Notice(place, what))
            values |= spare
        if values:
            check_record_size(sum(len(v) for v in values.values() if isinstance(v, str)), place)
            yield RawRecord(place, values)


def _values(
    names: list[str], cells: Sequence[Any], continued: Sequence[tuple[str, str]] = ()
) -> dict[str, Any]:
    values = {name: cell for name, cell in zip(names, cells, strict=False) if cell != ""}
    for part, name in continued:
        if part in values:
            values[name] = f"{values.get(name, '')}{values.pop(part)}"
    return {
        name: value
        for name, cell in values.items()
        if (value := cell.strip() if isinstance(cell, str) else cell) != ""
    }


def _column_names(header: Row) -> list[str]:
    place, cells = header
    _check_width(cells, place)
    seen: Counter[str] = Counter()
    names = []
    for number, cell in enumerate(cells, 1):
        name = " ".join(str(cell).split()) or f"column {number}"
        seen[name.casefold()] += 1
        repeats = seen[name.casefold()]
        names.append(name if repeats == 1 else f"{name} ({repeats})")
    return names


def _check_width(cells: Sequence[Any], place: str) -> None:
    if len(cells) > MAX_COLUMNS and any(cells[MAX_COLUMNS:]):
        raise FormatError(f"this row has more than {MAX_COLUMNS:,} columns.", place)
