"""Named cells to JSON Lines, CSV, TSV and XLSX."""

import codecs
import csv
import json
import math
from collections.abc import Callable
from functools import partial
from typing import Any, BinaryIO

from litscreen.records.assembly import as_text
from litscreen.records.cells import MAX_CELL_CHARACTERS, protect, split_long
from screeners.errors import ScreeningError

Rows = list[dict[str, Any]]

_EXCEL_ROWS, _EXCEL_COLUMNS = 2**20, 2**14
_EXCEL_DIGITS = 15


def _cell(value: Any) -> str | int | float:
    if isinstance(value, str):
        return value
    if hasattr(value, "item"):
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else ""
    if isinstance(value, int):
        return value
    if value is None or isinstance(value, list | tuple | dict):
        return as_text(list(value) if isinstance(value, tuple) else value)
    return str(value)


def spread_long_cells(names: list[str], rows: Rows) -> tuple[list[str], Rows]:
    further: dict[str, None] = {}
    spread = []
    for row in rows:
        cells = {name: _cell(value) for name, value in row.items()}
        for name, cell in list(cells.items()):
            if isinstance(cell, str) and len(cell) > MAX_CELL_CHARACTERS // 2:
                parts = split_long(name, cell)
                cells.update(parts)
                further.update(dict.fromkeys(parts))
        spread.append(cells)
    return list(dict.fromkeys([*names, *further])), spread


def _write_json_lines(file: BinaryIO, names: list[str], rows: Rows) -> None:
    encoder = json.JSONEncoder(ensure_ascii=False, default=_cell)
    for row in rows:
        line = encoder.encode(row)
        if not line.isascii():
            # Many programs take these for line ends.
            for separator in "\x85\u2028\u2029":
                line = line.replace(separator, f"\\u{ord(separator):04x}")
        file.write(line.encode(errors="replace") + b"\n")


def _write_delimited(delimiter: str, file: BinaryIO, names: list[str], rows: Rows) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(file, "replace"), delimiter=delimiter)
    writer.writerow(map(protect, names))
    for row in rows:
        cells = (_cell(row.get(name, "")) for name in names)
        writer.writerow(protect(cell) if cell and isinstance(cell, str) else cell for cell in cells)


def _write_workbook(file: BinaryIO, names: list[str], rows: Rows) -> None:
    from xlsxwriter import Workbook

    names, rows = spread_long_cells(names, rows)
    if len(rows) >= _EXCEL_ROWS or len(names) > _EXCEL_COLUMNS:
        raise ScreeningError("This is more than a workbook can hold. Write a .csv file instead.")
    columns = {name: number for number, name in enumerate(names)}
    with Workbook(file, {"constant_memory": True, "use_zip64": True}) as workbook:
        sheet = workbook.add_worksheet("Records")
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows), len(names) - 1)
        bold = workbook.add_format({"bold": True})
        for name, column in columns.items():
            sheet.set_column(column, column, 60 if name in ("title", "abstract") else 20)
            sheet.write_string(0, column, name, bold)
        for number, row in enumerate(rows, 1):
            for name, cell in row.items():
                if isinstance(cell, float) or (type(cell) is int and abs(cell) < 10**_EXCEL_DIGITS):
                    sheet.write_number(number, columns[name], cell)
                elif cell != "":
                    _write_text(sheet, number, columns[name], str(cell))


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes text of this shape for its own markup and would not escape it.
        text += " "
    sheet.write_string(row, column, text)


TABLE_WRITERS: dict[str, Callable[[BinaryIO, list[str], Rows], None]] = {
    ".jsonl": _write_json_lines,
    ".csv": partial(_write_delimited, ","),
    ".tsv": partial(_write_delimited, "\t"),
    ".xlsx": _write_workbook,
}
