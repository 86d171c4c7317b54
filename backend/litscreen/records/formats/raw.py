"""What every format's parser gives: named values, and notices about the rest of the file."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from litscreen.records.limits import MAX_RECORD_CHARACTERS

_CHUNK = 2**16
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class RawRecord:
    place: str
    """Where it starts, such as "line 12"."""
    values: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Notice:
    """Something that was skipped, or that was read in spite of a fault."""

    place: str
    what: str
    text: str = ""
    is_routine: bool = False


class FormatError(Exception):
    """The file cannot be read. `read_files` adds its name."""

    def __init__(self, cause: str, place: str = "") -> None:
        super().__init__(cause)
        self.place = place


class NoExportError(FormatError):
    """The file holds no records, as opposed to records that cannot be read."""


def lines_of(text: str) -> Iterator[str]:
    """Lines with their ends, without a second copy of the text. Only a line feed ends one."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _CHUNK) + 1 or len(text)
        yield from io.StringIO(text[start:end])
        start = end


def storable(text: str) -> str:
    """Without the characters that UTF-8 or PostgreSQL cannot hold. Offsets do not move."""
    return _SURROGATE.sub("\ufffd", text.replace("\0", " "))


def add_value(values: dict[str, Any], name: str, value: str) -> None:
    """A name that repeats gets a list."""
    if not value:
        return
    if name not in values:
        values[name] = value
    elif isinstance(values[name], list):
        values[name].append(value)
    else:
        values[name] = [values[name], value]


def check_record_size(characters: int, place: str) -> None:
    if characters > MAX_RECORD_CHARACTERS:
        raise FormatError(
            f"this record is longer than {MAX_RECORD_CHARACTERS:,} characters. "
            "Shorten it, or export the search again without full texts.",
            place,
        )
