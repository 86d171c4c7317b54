"""One person's votes, in a column of a finished review."""

from collections.abc import Callable, Sequence

from litscreen.records.assembly import as_text
from litscreen.records.imported import CHOICES
from litscreen.records.record import Choice, Record
from litscreen.records.vocabulary import fold
from screeners.errors import ScreeningError


def votes_in(records: Sequence[Record], column: str, file: str) -> Callable[[int], bool]:
    """Whether they include the record at a position. A cell is read only when it is asked for."""
    names = {fold(name): name for record in records for name in record.fields}
    if (name := names.get(fold(column))) is None:
        raise ScreeningError(f"{file} has no column {column}, or nothing in it.")

    def vote(row: int) -> bool:
        record = records[row]
        place = f"{file}, the record with the id {record.id}"
        choice = CHOICES.get(as_text(record.fields.get(name)).strip().casefold())
        if choice not in (Choice.INCLUDE, Choice.MAYBE, Choice.EXCLUDE):
            raise ScreeningError(f"{place}: the column {name} needs a 1 or a 0.")
        return choice is not Choice.EXCLUDE

    return vote
