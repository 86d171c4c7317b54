"""Write records and tables as .jsonl, .csv, .tsv, .xlsx or .ris, by the file's extension.

A file appears whole or not at all. Text that looks like a formula stays text in a spreadsheet,
and `read_files` gives it back unchanged.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from litscreen.records.bulk import collector_paused
from litscreen.records.imported import DECISION, decision_columns
from litscreen.records.record import BIBLIOGRAPHIC, Record
from litscreen.records.writing.atomic import replacing
from litscreen.records.writing.ris import write_ris
from litscreen.records.writing.tables import TABLE_WRITERS, spread_long_cells
from screeners.errors import ScreeningError

__all__ = ["check_output", "write_records", "write_table"]

_ALWAYS = ("id", "title", "abstract")


def check_output(
    path: str | os.PathLike[str], inputs: Iterable[Path] = (), *, table: bool = False
) -> None:
    """Refuse an output that cannot or must not be written, before any work is spent on it."""
    path = Path(path)
    extensions = [*TABLE_WRITERS] if table else [*TABLE_WRITERS, ".ris"]
    if path.suffix.lower() not in extensions:
        raise ScreeningError(
            f"Cannot tell the format of {path}. End its name in one of {', '.join(extensions)}."
        )
    if not path.parent.is_dir():
        raise ScreeningError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if path.exists() and any(path.samefile(source) for source in inputs):
        raise ScreeningError(f"{path} is also an input file. Give the output another name.")


def write_table(
    path: str | os.PathLike[str], columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Write rows of strings, numbers, None and lists, each in the order of `columns`."""
    check_output(path, table=True)
    cells = [dict(zip(columns, row, strict=True)) for row in rows]
    with replacing(Path(path)) as file:
        TABLE_WRITERS[Path(path).suffix.lower()](file, list(columns), cells)


@collector_paused()
def write_records(
    path: str | os.PathLike[str],
    records: Sequence[Record],
    extra: Sequence[Mapping[str, Any]] | None = None,
    *,
    for_excel: bool = False,
) -> None:
    """Write every field and imported decision, and for each record its `extra` columns.

    Extra columns follow `id` and replace a field of the same name. With `for_excel`, a CSV file
    is marked as UTF-8 and over-long cells continue in further columns, as in every workbook.
    """
    check_output(path)
    suffix = Path(path).suffix.lower()
    added = [
        {**(decision_columns(record.imported) if record.imported else {}), **columns}
        for record, columns in zip(records, extra or [{}] * len(records), strict=True)
    ]
    with replacing(Path(path)) as file:
        if suffix == ".ris":
            write_ris(file, records, added)
            return
        rows = [_row(record, columns) for record, columns in zip(records, added, strict=True)]
        names = _column_names(rows, added)
        if for_excel and suffix in (".csv", ".tsv"):
            file.write("\ufeff".encode())
            names, rows = spread_long_cells(names, rows)
        TABLE_WRITERS[suffix](file, names, rows)


def _row(record: Record, added: Mapping[str, Any]) -> dict[str, Any]:
    row = {"id": record.id, **added}
    for name in BIBLIOGRAPHIC:
        if (text := getattr(record, name)) or name in _ALWAYS:
            row.setdefault(name, text)
    for name, value in record.fields.items():
        # ASReview would take a column of this name for the decision, whatever ours says.
        hides_decision = DECISION in added and name.casefold() == "included"
        row.setdefault(f"original_{name}" if hides_decision else name, value)
    return row


def _column_names(rows: list[dict[str, Any]], added: list[dict[str, Any]]) -> list[str]:
    present = dict.fromkeys(name for row in rows for name in row)
    bibliographic = [name for name in BIBLIOGRAPHIC if name in present or name in _ALWAYS]
    return list(dict.fromkeys(["id", *(n for row in added for n in row), *bibliographic, *present]))
