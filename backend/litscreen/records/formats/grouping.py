"""Which tagged entries belong to one record, also where an export breaks its format's rules."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from litscreen.records.formats.dialects import Dialect
from litscreen.records.formats.raw import Notice

NUMBERING = "#"
"""The tag of the entry that stands for a line of numbering."""


class Entry(NamedTuple):
    line: int
    tag: str
    texts: list[str]
    after_gap: bool
    """A blank or skipped line stands before it."""


Group = list[Entry]


def grouped(entries: Iterable[Entry], dialect: Dialect, notices: list[Notice]) -> Iterator[Group]:
    if dialect.end:
        return _EndTagGrouper(dialect, notices).groups(entries)
    return _groups_without_end_tags(entries, dialect)


def _groups_without_end_tags(entries: Iterable[Entry], dialect: Dialect) -> Iterator[Group]:
    """A record ends at a line of numbering, or where a tag that it has only once comes again."""
    telling = dialect.titles | dialect.abstracts | {dialect.start}
    group: Group = []
    seen: dict[str, int] = {}
    for entry in entries:
        if entry.tag == NUMBERING or (entry.tag == dialect.start and entry.after_gap and seen):
            yield from filter(None, [group])
            group, seen = [], {}
        if entry.tag == NUMBERING:
            continue
        group.append(entry)
        if entry.tag in seen and (cut := _next_record_start(group, seen[entry.tag], dialect)):
            yield group[:cut]
            group = group[cut:]
            seen = {each.tag: index for index, each in enumerate(group) if each.tag in telling}
        elif entry.tag in telling:
            seen[entry.tag] = len(group) - 1
    yield from filter(None, [group])


def _next_record_start(group: Group, earlier: int, dialect: Dialect) -> int | None:
    """The group's last tag also stands at `earlier`. None if it is only a second title or part."""
    last = len(group) - 1
    is_start = group[last].tag == dialect.start
    if is_start and earlier == 0:
        return last
    between = range(last, earlier, -1)
    gap = next((index for index in between if group[index].after_gap), None)
    if group[last].tag in dialect.abstracts:
        return None if gap == last else gap
    # Without blank lines, each record opens as the first one did.
    opening = next((i for i in between if group[i].tag == group[0].tag != group[i - 1].tag), None)
    return gap or opening or (last if is_start else None)


class _EndTagGrouper:
    """Entries between an end tag and the next start tag are loose, and need a home."""

    def __init__(self, dialect: Dialect, notices: list[Notice]) -> None:
        self.dialect = dialect
        self.notices = notices
        self.finished: list[Group] = []
        self.open: Group = []
        self.has_start = self.has_title = False
        self.tags_precede_start = False

    def groups(self, entries: Iterable[Entry]) -> Iterator[Group]:
        for entry in entries:
            if self.open and not (self.has_start or self.has_title):
                self._place_loose_entries(entry)
            if entry.tag == self.dialect.end:
                self._finish()
            else:
                self._add(entry)
            # The latest record stays behind, since loose entries may yet join it.
            while len(self.finished) > 1:
                yield self.finished.pop(0)
        if self.has_start or self.has_title:
            self._finish_without_end_tag()
        elif self.open:
            self._join_previous_or_skip()
        yield from self.finished

    def _add(self, entry: Entry) -> None:
        if entry.tag == self.dialect.start:
            if self.has_start or (self.has_title and entry.after_gap):
                self._finish_without_end_tag()
            self.has_start = True
        elif entry.tag in self.dialect.titles:
            if entry.after_gap and self.has_title and self._has_other_title(entry):
                self._finish_without_end_tag()
            self.has_title = True
        self.open.append(entry)

    def _has_other_title(self, title: Entry) -> bool:
        return any(e.tag == title.tag and e.texts[0] != title.texts[0] for e in self.open)

    def _finish(self) -> None:
        if self.open:
            self.finished.append(self.open)
        self.open, self.has_start, self.has_title = [], False, False

    def _finish_without_end_tag(self) -> None:
        what = f"read a record that has no {self.dialect.end} line, so may be cut short"
        self.notices.append(Notice(f"line {self.open[0].line}", what))
        self._finish()

    def _place_loose_entries(self, following: Entry) -> None:
        """They stay open, and so join the next record, only where records begin that way."""
        at_start = following.tag == self.dialect.start
        if at_start and not self.finished:
            self.tags_precede_start = not following.after_gap
        ends_again = (
            following.tag == self.dialect.end
            and len(self.open) == 1
            and self._is_missing_abstract()
        )
        if following.after_gap or ends_again or (at_start and not self.tags_precede_start):
            self._join_previous_or_skip()

    def _is_missing_abstract(self) -> bool:
        """Whether the loose entries start with the abstract that the record before them lacks."""
        abstracts = self.dialect.abstracts
        if not self.finished or self.open[0].tag not in abstracts:
            return False
        return not any(entry.tag in abstracts and any(entry.texts) for entry in self.finished[-1])

    def _join_previous_or_skip(self) -> None:
        """Ovid writes tags straight after the end tag, and some publishers the abstract."""
        previous = self.finished[-1] if self.finished else []
        taken = {entry.tag for entry in previous if any(entry.texts)}
        belongs = self._is_missing_abstract() or not self.open[0].after_gap
        for entry in self.open:
            if (
                previous
                and belongs
                and not (entry.tag in taken or entry.tag in self.dialect.citing)
            ):
                previous.append(entry)
                what = f"added a tag after {self.dialect.end} to the record before it"
                self.notices.append(Notice(f"line {entry.line}", what, is_routine=True))
            else:
                text = " ".join([entry.tag, *entry.texts])
                what = "skipped a tag outside any record"
                self.notices.append(Notice(f"line {entry.line}", what, text))
        self.open = []
