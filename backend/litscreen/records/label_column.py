"""Decisions in a column whose values must be seen together to know what they mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from litscreen.records.assembly import as_text
from litscreen.records.formats.raw import Notice
from litscreen.records.imported import CHOICES, NAMED_COLUMN, choice_in
from litscreen.records.record import Choice, ImportedDecision
from litscreen.records.vocabulary import fold

_ABSTRACKR_ID = "internalid"
_ABSTRACKR_COLUMN = "consensus"
_ABSTRACKR_CHOICES = CHOICES | {
    **dict.fromkeys(("-1", "-1.0"), Choice.EXCLUDE),
    **dict.fromkeys(("0", "0.0"), Choice.MAYBE),
    **dict.fromkeys(("o", "x")),
}
_EPPI_COLUMNS = ("included", "iedsflag")
_EPPI_FLAGS = {"i": Choice.INCLUDE, "e": Choice.EXCLUDE, "d": None, "s": None}
"""D is deleted, which may or may not mean a duplicate, and S is from a deleted source."""


@dataclass(frozen=True)
class LabelColumn:
    name: str
    choices: dict[str, Choice | None]
    tool: str = ""
    """The tool that wrote it. Empty for a column that the user named."""

    def decision(self, fields: dict[str, Any], place: str) -> ImportedDecision | None:
        choice = choice_in(fields.get(self.name), self.name, place, self.choices)
        if choice and self.tool:
            del fields[self.name]
        return ImportedDecision(choice, self.tool or NAMED_COLUMN + self.name) if choice else None


def named_column(
    wanted: str, rows: Sequence[dict[str, Any]], notices: list[Notice]
) -> LabelColumn | None:
    """-1 is Abstrackr's exclude and ASReview's unread, so it excludes only on good grounds."""
    names = _names(rows)
    if (name := names.get(fold(wanted))) is None:
        return None
    words = {as_text(row.get(name)).strip().casefold().removesuffix(".0") for row in rows}
    is_consensus = fold(name) == _ABSTRACKR_COLUMN and "-1" in words
    if _ABSTRACKR_ID in names or is_consensus or words >= {"-1", "o"}:
        return LabelColumn(name, _ABSTRACKR_CHOICES)
    if "-1" in words:
        what = "read -1 as undecided; if it means exclude, replace it with 0"
        notices.append(Notice(f"column {name}", what))
    return LabelColumn(name, CHOICES | _EPPI_FLAGS)


def tools_column(rows: Sequence[dict[str, Any]], notices: list[Notice]) -> LabelColumn | None:
    names = _names(rows)
    if _ABSTRACKR_ID in names and _ABSTRACKR_COLUMN in names:
        return LabelColumn(names[_ABSTRACKR_COLUMN], _ABSTRACKR_CHOICES, "Abstrackr")
    if (name := next(filter(None, map(names.get, _EPPI_COLUMNS)), None)) is None:
        return None
    flags = {as_text(row.get(name)).casefold() for row in rows}
    if not flags <= {*_EPPI_FLAGS, ""}:
        return None
    screened = "e" in flags
    done = "read I as include" if screened else "read no decisions, as no record has E"
    what = f"{done}; EPPI-Reviewer also gives I to the records that nobody has screened"
    notices.append(Notice(f"column {name}", what))
    return LabelColumn(name, CHOICES | _EPPI_FLAGS, "EPPI-Reviewer") if screened else None


def _names(rows: Sequence[dict[str, Any]]) -> dict[str, str]:
    """Each field's name under its folded form."""
    names = dict.fromkeys(chain.from_iterable(rows))
    return {fold(name): name for name in reversed(names)}
