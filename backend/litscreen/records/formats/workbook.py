"""Excel workbooks. Every sheet that has a header row is read."""

import io
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from itertools import chain, islice, repeat
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape
from openpyxl.utils.exceptions import InvalidFileException

from litscreen.records.formats.raw import FormatError, Notice, RawRecord, check_file_size, storable
from litscreen.records.formats.table import (
    HEADER_SEARCH_ROWS,
    Row,
    find_header,
    note_rows_above_header,
    table_records,
)

_LAST_ROW = 2**20
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    InvalidFileException,
    SyntaxError,
    LookupError,
    ValueError,
    TypeError,
    OSError,
    EOFError,
    RuntimeError,
)


def parse_workbook(data: bytes, notices: list[Notice]) -> Iterator[RawRecord]:
    try:
        has_formulas = _inspect(data)
        with closing(_open(data, formulas=False)) as workbook:
            formulas = _open(data, formulas=True) if has_formulas else None
            counts: Counter[str] = Counter()
            for sheet in workbook.worksheets:
                rows = _rows(sheet, formulas[sheet.title] if formulas else None)
                for record in _sheet_records(sheet.title, rows, notices):
                    counts[sheet.title] += 1
                    yield record
            if len(counts) > 1:
                notices += [Notice(f"sheet {s}", f"read {n:,} records") for s, n in counts.items()]
    except _DAMAGE as error:
        raise FormatError(
            f"it is a damaged workbook ({error}). Open it in Excel and save it again."
        ) from error


def _inspect(data: bytes) -> bool:
    """Refuse what is too large or no workbook; say whether any cell holds a formula."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_file_size(sum(member.file_size for member in archive.infolist()))
        sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
        if not sheets:
            raise FormatError(
                "it is a zip archive but not an .xlsx workbook. "
                "Unpack it, or save it as .xlsx or CSV."
            )
        return any(b"</f>" in archive.read(name) for name in sheets)


def _open(data: bytes, formulas: bool) -> Any:
    with warnings.catch_warnings():
        # openpyxl warns of styles and extensions, which hold no records.
        warnings.simplefilter("ignore")
        return load_workbook(io.BytesIO(data), read_only=True, data_only=not formulas)


def _cell_rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    # Some programs state too small a size, which would hide rows.
    sheet.reset_dimensions()
    return islice(sheet.iter_rows(values_only=True), _LAST_ROW)


def _rows(sheet: Any, formulas: Any) -> Iterator[Row]:
    typed_rows = _cell_rows(formulas) if formulas else repeat(())
    for number, (cells, typed) in enumerate(zip(_cell_rows(sheet), typed_rows, strict=False), 1):
        if typed:
            # Text that starts with "=" is often stored as a formula that has no result.
            cells = tuple(
                formula if cell in (None, "#NAME?") and isinstance(formula, str) else cell
                for cell, formula in zip(cells, typed, strict=True)
            )
        if cells:
            yield f"sheet {sheet.title}, row {number}", [_value(cell) for cell in cells]


def _value(cell: Any) -> str | int | float:
    if cell is None:
        return ""
    if isinstance(cell, str):
        return storable(unescape(cell)) if "_x" in cell else cell
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return cell if isinstance(cell, int) else str(cell)


def _sheet_records(title: str, rows: Iterator[Row], notices: list[Notice]) -> Iterator[RawRecord]:
    top = list(islice(rows, HEADER_SEARCH_ROWS))
    if header := find_header(top):
        note_rows_above_header(top[: header.index], notices)
        yield from table_records(chain(top[header.index :], rows), header.downward, notices)
    elif top:
        notices.append(Notice(f"sheet {title}", "skipped a sheet with no title or abstract column"))
