"""Formats with a tag at the start of each field, such as RIS. `dialects` lists them.

These are parsed here because the published parsers drop repeated tags and unfinished records
without a word, and cannot say which lines they skipped.
"""

import re
from collections.abc import Iterator

from litscreen.records.formats.dialects import Dialect
from litscreen.records.formats.grouping import NUMBERING, Entry, grouped
from litscreen.records.formats.raw import Notice, RawRecord, add_value, check_record_size, lines_of
from litscreen.records.limits import MAX_RECORD_CHARACTERS

_FRAME = re.compile(r"FN |VR |EF$")
_BOILERPLATE = re.compile(
    r"<?\d+[.>]?\s*>?$|Record #\d+ of \d+|Link to the |(?:Provider|Content|Database|Tagformat):"
)
_ADJOINING_LINES = re.compile(r"\S[ \t]*+\n[ \t]*+\S")
# Files that were joined end to end may have no line break between them.
_GLUED = re.compile(r"(ER\s+-|EF)\s*\ufeff?(?=TY\s+-|FN |Record #|1\.\s*$)")


def parse_tagged(text: str, dialect: Dialect, notices: list[Notice]) -> Iterator[RawRecord]:
    for group in grouped(_entries(text, dialect, notices), dialect, notices):
        record = RawRecord(f"line {group[0].line}", {})
        for _, tag, texts, _ in group:
            if len(texts) > 1 and tag not in dialect.lists:
                texts = [" ".join(texts).strip()]
            for value in texts:
                add_value(record.values, tag, value)
        if any(map(dialect.names.meaning, record.values)):
            yield record
        else:
            skipped = " ".join([group[0].tag, *group[0].texts]).strip()
            notices.append(Notice(record.place, "skipped text outside any record", skipped))


def _numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines_of(text), 1):
        if line[0] in "E\ufeff" and (glued := _GLUED.match(line := line.lstrip("\ufeff"))):
            yield number, glued[1]
            line = line[glued.end() :]
        yield number, line


def _entries(text: str, dialect: Dialect, notices: list[Notice]) -> Iterator[Entry]:
    """Each tag with its lines. An entry is given at once, and its further lines are added to it."""
    opening = dialect.titles | {dialect.start}
    texts: list[str] | None = None
    after_gap, in_record = True, not dialect.end
    first_line = characters = 0
    # A blank line tells nothing where every line is followed by one.
    gaps_matter = bool(_ADJOINING_LINES.search(text))
    for number, line in _numbered_lines(text):
        match = dialect.tag_line.match(line)
        value = (line[match.end() :] if match else line).strip()
        if match and (tag := match[1]) == dialect.end and value:
            # Prose such as "ER visits fell" ends nothing.
            match, value = None, line.strip()
        if match:
            if tag == dialect.start or texts is None or (after_gap and tag in dialect.titles):
                first_line, characters = number, 0
            yield (entry := Entry(number, tag, [value], after_gap))
            texts, after_gap = None if tag == dialect.end else entry.texts, False
            in_record = tag != dialect.end and (in_record or tag in opening)
        elif not value:
            after_gap = after_gap or gaps_matter
        elif dialect.numbering and dialect.numbering.match(value):
            yield Entry(number, NUMBERING, [], after_gap)
            texts = None
        elif texts is not None and (in_record or not _is_furniture(value)):
            texts.append(value)
            after_gap = False
        else:
            _note_skipped(number, value, notices)
            texts, after_gap = None, True
        characters += len(line)
        if characters > MAX_RECORD_CHARACTERS and texts is not None:
            check_record_size(characters, f"line {first_line}")


def _is_furniture(text: str) -> bool:
    return bool(_BOILERPLATE.match(text) or _FRAME.match(text))


def _note_skipped(number: int, text: str, notices: list[Notice]) -> None:
    if _BOILERPLATE.match(text):
        notices.append(
            Notice(f"line {number}", "skipped numbering, headers or links", is_routine=True)
        )
    elif not _FRAME.match(text):
        notices.append(Notice(f"line {number}", "skipped text outside any record", text))
