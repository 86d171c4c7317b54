"""The cells of each sheet of an .xlsx or .xls file."""

import io
import math
import struct
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice, repeat
from typing import Any

import xlrd
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape
from openpyxl.utils.exceptions import InvalidFileException

from litscreen.records.formats.packing import Unpacked, is_office_document, opened_zip
from litscreen.records.formats.raw import FormatError, NoExportError, storable

Sheets = Iterator[tuple[str, Iterator[Sequence[Any]]]]
"""Each sheet's title and rows."""

_LAST_ROW = 2**20
_BYTES_A_ROW, _BYTES_A_CELL = 200, 10
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, InvalidFileException, SyntaxError),
    *(xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error, AssertionError, ArithmeticError),
    *(LookupError, ValueError, TypeError, AttributeError, OSError, EOFError, RuntimeError),
)


@contextmanager
def damage_reported() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise FormatError(
            f"it is a damaged workbook or has a password ({error}). "
            "Open it in Excel and save it again, without a password."
        ) from error


def xlsx_sheets(data: bytes, unpacked: Unpacked) -> Sheets:
    has_formulas = _inspect(data, unpacked)
    formulas = _open(data, formulas=True) if has_formulas else None
    for sheet in _open(data, formulas=False).worksheets:
        yield sheet.title, _xlsx_rows(sheet, formulas[sheet.title] if formulas else None)


def _inspect(data: bytes, unpacked: Unpacked) -> bool:
    """Refuse what is too large or no workbook; say whether any cell holds a formula."""
    with opened_zip(io.BytesIO(data)) as archive:
        if not is_office_document(archive):
            raise FormatError("it is an archive inside another. Unpack it first.")
        sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
        if not sheets:
            raise NoExportError("it is an Office file but no workbook. Export the search as RIS.")
        unpacked.add(sum(member.file_size for member in archive.infolist()))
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


def _xlsx_rows(sheet: Any, formulas: Any) -> Iterator[Sequence[Any]]:
    typed_rows = _cell_rows(formulas) if formulas else repeat(())
    for cells, typed in zip(_cell_rows(sheet), typed_rows, strict=False):
        if typed:
            # Text that starts with "=" is often stored as a formula that has no result.
            cells = tuple(
                formula if cell in (None, "#NAME?") and isinstance(formula, str) else cell
                for cell, formula in zip(cells, typed, strict=True)
            )
        yield [storable(unescape(c)) if isinstance(c, str) and "_x" in c else c for c in cells]


def xls_sheets(data: bytes, unpacked: Unpacked) -> Sheets:
    # Without a log of its own, xlrd prints its remarks among the command's output.
    book = xlrd.open_workbook(
        file_contents=data, on_demand=True, ragged_rows=True, logfile=io.StringIO()
    )
    for sheet in map(book.sheet_by_index, range(book.nsheets)):
        # The empty rows and cells before a filled one take no room in the file, but do here.
        cells = sum(map(sheet.row_len, range(sheet.nrows)))
        unpacked.add(sheet.nrows * _BYTES_A_ROW + cells * _BYTES_A_CELL)
        rows = ([_xls_value(cell, book.datemode) for cell in row] for row in sheet.get_rows())
        yield storable(sheet.name), rows


def _xls_value(cell: Any, datemode: Any) -> Any:
    if cell.ctype == xlrd.XL_CELL_TEXT:
        return storable(cell.value)
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value)
    if cell.ctype == xlrd.XL_CELL_DATE:
        with suppress(OverflowError):
            return xlrd.xldate_as_datetime(cell.value, datemode)
    return None if isinstance(cell.value, float) and not math.isfinite(cell.value) else cell.value
