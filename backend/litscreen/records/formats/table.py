"""Rows of cells to records, for CSV and workbooks alike."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from litscreen.records.cells import CONTINUED
from litscreen.records.columns import TABLE, header_score
from litscreen.records.formats.nested import INVERTED_ABSTRACT, with_abstract
from litscreen.records.formats.raw import (
    FormatError,
    Notice,
    RawRecord,
    add_value,
    check_record_size,
)
from litscreen.records.limits import MAX_COLUMNS
from litscreen.records.vocabulary import fold

Row = tuple[str, Sequence[Any]]
"""A row's place and its cells."""

HEADER_SEARCH_ROWS = 200
"""Enough for a search history above the header."""


_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum)\W*+[\W\d]*+", re.IGNORECASE)
_ALPHANUMERIC = re.compile(r"[^\W_]")
_WORDS_IN_A_HEADING = 3
_LONGEST_PREAMBLE = 5
"""Rows above a header that names nothing but a title, which a line of prose may also do."""


@dataclass(frozen=True)
class Header:
    score: int
    """How many kinds of field it names."""
    index: int
    downward: bool = False
    """The names run down the first column, once for each record, as Embase can write them."""


def find_header(rows: Sequence[Row]) -> Header | None:
    """The row, or else the first column, that names the most known fields."""
    filled = [(index, cells) for index, (_, cells) in enumerate(rows) if any(cells)]
    best = None
    for above, (index, cells) in enumerate(filled):
        score = header_score(cells)
        if score == 1 and above > (_LONGEST_PREAMBLE if len(cells) > 1 else 0):
            continue
        if score > (best.score if best else 0):
            best = Header(score, index)
    names = [(index, cells[0]) for index, cells in filled if any(cells[1:])]
    downward = header_score(name for _, name in names)
    if downward > max(best.score if best else 0, 2):
        return Header(downward, next(i for i, name in names if TABLE.meaning(str(name))), True)
    return best


def note_rows_above_header(rows: Iterable[Row], notices: list[Notice]) -> None:
    for place, cells in rows:
        if text := " ".join(filter(None, (str(cell).strip() for cell in cells))):
            notices.append(Notice(place, "skipped text above the header row", text))


def table_records(
    rows: Iterator[Row], downward: bool, notices: list[Notice]
) -> Iterator[RawRecord]:
    """`rows` start at the header."""
    return _records_downward(rows) if downward else _records_across(next(rows), rows, notices)


def _records_downward(rows: Iterable[Row]) -> Iterator[RawRecord]:
    record, first_name = None, None
    for place, cells in rows:
        name, *values = [str(cell).strip() for cell in cells] or [""]
        first_name = first_name or name
        if record is None or name == first_name:
            if record:
                yield _checked(record)
            record = RawRecord(place, {})
        for value in values:
            add_value(record.values, name, value)
    if record:
        yield _checked(record)


def _checked(record: RawRecord) -> RawRecord:
    texts = (value for value in record.values.values() if isinstance(value, str))
    check_record_size(sum(map(len, texts)), record.place)
    return record


def _is_decoration(values: dict[str, Any]) -> bool:
    """A rule, or a row of totals, as people put under a header or a table."""
    first = str(next(iter(values.values())))
    if _ALPHANUMERIC.search(first) and not _TOTAL.fullmatch(first):
        return False
    text = " ".join(map(str, values.values()))
    return not _ALPHANUMERIC.search(text) or bool(_TOTAL.fullmatch(text))


def _is_heading(values: dict[str, Any]) -> bool:
    """A few words alone in a row, and in a column that is neither title nor abstract."""
    if len(values) > 1 or header_score(values):
        return False
    return len(str(next(iter(values.values()))).split()) >= _WORDS_IN_A_HEADING


def _records_across(header: Row, rows: Iterable[Row], notices: list[Notice]) -> Iterator[RawRecord]:
    names = _column_names(header)
    header_values = _values(names, header[1])
    continued = [(name, match[1]) for name in names if (match := CONTINUED.fullmatch(name))]
    inverted = next((name for name in names if fold(name) == fold(INVERTED_ABSTRACT)), "")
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
        if values and (_is_decoration(values) or _is_heading(values)):
            text = " ".join(map(str, values.values()))
            notices.append(Notice(place, "skipped a row that is no record", text))
        elif values:
            yield with_abstract(_checked(RawRecord(place, values)), inverted)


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
