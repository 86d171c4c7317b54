"""Another tool's chance of inclusion, in a column of the records."""

import math
import re
from collections.abc import Sequence

from litscreen.records.assembly import as_text
from litscreen.records.record import Record
from litscreen.records.vocabulary import fold
from screeners.errors import ScreeningError

_NUMBER = re.compile(r"(\d*[.,]?\d+(?:e[-+]?\d+)?) ?(%?)")
_NONE = ("", "na", "n/a", "#n/a", "nan", "null", "none")


def chances_in(records: Sequence[Record], column: str) -> list[float]:
    """NaN where a record has none that can be read."""
    return [_chance(cell) for cell in _cells(records, column)]


def check_chances(records: Sequence[Record], column: str, may_be_absent: bool = False) -> None:
    cells = _cells(records, column)
    if not (may_be_absent or any(cells)):
        raise ScreeningError(f"No file has values in a column named {column!r}.")
    for record, cell in zip(records, cells, strict=True):
        if cell not in _NONE and math.isnan(_chance(cell)):
            raise ScreeningError(
                f"The record with the id {record.id} has {cell[:40]!r} in the column {column}. "
                "A chance of inclusion is a number from 0 to 1, or is left empty."
            )


def _cells(records: Sequence[Record], column: str) -> list[str]:
    names = [n for n in {n for record in records for n in record.fields} if fold(n) == fold(column)]
    texts = ((as_text(record.fields.get(name)) for name in sorted(names)) for record in records)
    return [next(filter(None, each), "").strip().lower() for each in texts]


def _chance(cell: str) -> float:
    if (number := _NUMBER.fullmatch(cell)) is None:
        return math.nan
    chance = float(number[1].replace(",", ".")) / (100 if number[2] else 1)
    return chance if chance <= 1 else math.nan
