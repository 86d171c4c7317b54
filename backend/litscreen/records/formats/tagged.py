"""Formats with a tag at the start of each line: RIS, and PubMed's, Web of Science's and others.

These are parsed here because the published parsers drop repeated tags and unfinished records
without a word, and cannot say which lines they skipped.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from litscreen.records.formats.raw import Notice, RawRecord, add_value, check_record_size, lines_of
from litscreen.records.limits import MAX_RECORD_CHARACTERS


@dataclass(frozen=True)
class Dialect:
    tag_line: re.Pattern[str]
    start: str
    end: str | None
    titles: frozenset[str]
    """Tags that show a group of lines to be a record, even without the start tag."""
    lists: frozenset[str] = frozenset()
    """Tags whose every further line is another value. Other tags' lines are wrapped text."""
    numbering: re.Pattern[str] | None = None
    """A line that ends the record before it."""


_RIS_TAG = r"([A-Z][A-Z0-9]|DOI|PMID|PMCID)"
_RIS_TITLES = frozenset({"TI", "T1", "AB", "N2"})
_RIS_LISTS = frozenset({"AU", "A1", "A2", "KW", "UR", "SN", "N1", "RN", "DB", "AD", "DO"})
# A hand-edited line may have lost a space, which must not cost a record or an abstract.
_RIS_LINE = r"(?=..\w*\s\s|(?:AB|N2|T1)\s|TY\s-\s[A-Z]+\s*$|ER\s-\s*$)"
_RIS_LINE += rf"{_RIS_TAG}\s\s?[-–](?:\s|$|(?<=\s\s-))"
RIS = Dialect(re.compile(_RIS_LINE), "TY", "ER", _RIS_TITLES, _RIS_LISTS)
# Only a file that spaces its own TY lines loosely is read loosely: elsewhere "BP - " is prose.
LOOSE_RIS = Dialect(re.compile(r"\s*" + _RIS_TAG + r"\s+-"), "TY", "ER", _RIS_TITLES, _RIS_LISTS)
MEDLINE = Dialect(
    re.compile(r"(?=.{4}-)([A-Z][A-Z0-9]{1,3}) *-(?:\s|$)"), "PMID", None, frozenset({"TI", "AB"})
)
WEB_OF_SCIENCE = Dialect(
    re.compile(r"(?!FN |VR |EF\s*$)([A-Z][A-Z0-9])(?: |$)"),
    "PT",
    "ER",
    frozenset({"TI", "AB"}),
    frozenset({"AU", "AF", "BA", "BF", "BE", "CA", "GP", "CR", "C1"}),
)
OVID = Dialect(
    re.compile(r"([A-Z][A-Z0-9]) {1,2}-(?:\s|$)"),
    "VN",
    None,
    frozenset({"TI", "AB"}),
    frozenset({"AU", "FA", "MH", "SH", "KW"}),
    numbering=re.compile(r"<\d+\.? ?>$"),
)
ENDNOTE_TAGGED = Dialect(
    re.compile(r"(%\S)(?: |$)"), "%0", None, frozenset({"%T", "%X"}), frozenset({"%K", "%Z", "%U"})
)

_FRAME = re.compile(r"FN |VR |EF$")
_BOILERPLATE = re.compile(
    r"<?\d+[.>]?\s*>?$|Record #\d+ of \d+|Link to the |(?:Provider|Content|Database|Tagformat):"
)
# Files that were joined end to end may have no line break between them.
_GLUED = re.compile(r"(ER\s+-|EF)\s*\ufeff?(?=TY\s+-|FN |Record #|1\.\s*$)")


@dataclass
class _Group:
    """The tagged lines of one record so far."""

    line: int
    adjoins_previous: bool
    entries: list[tuple[str, list[str]]] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)
    characters: int = 0
    last_gap: tuple[int, int] | None = None
    """The entry and the line that follow the latest blank line."""


class _Parser:
    def __init__(self, dialect: Dialect, notices: list[Notice]) -> None:
        self.dialect = dialect
        self.notices = notices
        self.finished: list[_Group] = []
        self.open: _Group | None = None
        self.ended_at = -1

    def feed(self, number: int, line: str) -> None:
        match = self.dialect.tag_line.match(line)
        if match is None:
            self._untagged(number, line.strip())
            return
        tag, value = match[1], line[match.end() :].strip()
        if tag == self.dialect.end:
            self._end(number, line, value)
            return
        if tag == self.dialect.start and self.open and tag in self.open.tags:
            self.close_unfinished()
        elif tag == self.dialect.start:
            self._attach_trailing_tags()
        elif tag == "TI" and not self.dialect.end:
            self._split_at_gap()
        if self.open is None:
            self.open = _Group(number, adjoins_previous=number == self.ended_at + 1)
        self.open.entries.append((tag, [value]))
        self.open.tags.add(tag)
        self._count(self.open, line)

    def close_unfinished(self) -> None:
        self._attach_trailing_tags()
        if self.open is None:
            return
        if self.dialect.end:
            what = f"read a record that has no {self.dialect.end} line, so may be cut short"
            self.notices.append(Notice(f"line {self.open.line}", what))
        self.finished.append(self.open)
        self.open = None

    def _end(self, number: int, line: str, value: str) -> None:
        if value:
            # Prose such as "ER visits fell" ends nothing.
            self._untagged(number, line.strip())
        elif self.open:
            self.finished.append(self.open)
            self.open, self.ended_at = None, number

    def _untagged(self, number: int, text: str) -> None:
        self._attach_trailing_tags()
        if not text:
            if self.open:
                self.open.last_gap = len(self.open.entries), number + 1
        elif self.dialect.numbering and self.dialect.numbering.match(text):
            self.close_unfinished()
        elif self.open:
            self.open.entries[-1][1].append(text)
            self._count(self.open, text)
        elif _BOILERPLATE.match(text):
            self.notices.append(Notice(f"line {number}", "skipped numbering, headers or links"))
        elif not _FRAME.match(text):
            self.notices.append(Notice(f"line {number}", "skipped text outside any record", text))

    def _split_at_gap(self) -> None:
        """A second title after a blank line belongs to a record that lacks its start tag."""
        group = self.open
        if group and group.last_gap and "TI" in group.tags:
            entry, line = group.last_gap
            moved = group.entries[entry:]
            del group.entries[entry:]
            self.finished.append(group)
            self.open = _Group(line, False, moved, {self.dialect.start, *(t for t, _ in moved)})

    def _attach_trailing_tags(self) -> None:
        """Ovid writes some of a record's tags after its end tag."""
        group = self.open
        if not group or self.dialect.start in group.tags or group.tags & self.dialect.titles:
            return
        if group.adjoins_previous:
            self.finished[-1].entries += group.entries
            self.open = None

    @staticmethod
    def _count(group: _Group, line: str) -> None:
        group.characters += len(line)
        if group.characters > MAX_RECORD_CHARACTERS:
            check_record_size(group.characters, f"line {group.line}")


def parse_tagged(text: str, dialect: Dialect, notices: list[Notice]) -> Iterator[RawRecord]:
    parser = _Parser(dialect, notices)
    for number, line in enumerate(lines_of(text), 1):
        if line[0] in "E\ufeff" and (glued := _GLUED.match(line := line.lstrip("\ufeff"))):
            parser.feed(number, glued[1])
            line = line[glued.end() :]
        parser.feed(number, line)
        # The latest record stays behind, since trailing tags may yet join it.
        if len(parser.finished) > 1:
            yield _raw_record(parser.finished.pop(0), dialect)
    parser.close_unfinished()
    for group in parser.finished:
        yield _raw_record(group, dialect)


def _raw_record(group: _Group, dialect: Dialect) -> RawRecord:
    record = RawRecord(f"line {group.line}", {})
    for tag, lines in group.entries:
        if len(lines) > 1 and tag not in dialect.lists:
            lines = [" ".join(lines).strip()]
        for value in lines:
            add_value(record.values, tag, value)
    return record
