"""A record reduced to what identifies its publication, free of each database's spelling."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from litscreen.records.assembly import as_text
from litscreen.records.duplicates.authors import Name, names_of
from litscreen.records.duplicates.registries import registration_of
from litscreen.records.duplicates.spelling import is_cut, words
from litscreen.records.duplicates.titles import comparable
from litscreen.records.record import Record
from litscreen.records.vocabulary import fold

_LONGEST = 600
"""Characters of a field that are compared, so that one huge record costs no more than another."""
_FIELD_LENGTHS = (200, 255)
"""Some reference managers cut a title here, and leave no sign of it."""
_SHORTEST_ABSTRACT = 100
_LONGEST_SNIPPET = 400
_CACHED = 2**13
"""Journals, which recur throughout a search."""

_REWORDED = re.compile(r'(?P<translated>^"?\[)|(?P<corrected>\[corrected\])|(?P<garbled>\?[a-z])')
_NUMBER = re.compile(r"\d+")
_PAGES = re.compile(r"([a-z]*)0*(\d{1,12})[a-z]?(?:\s*[-‐–—]+\s*[a-z]*(\d{1,12}))?")
_SEVERAL_RANGES = re.compile(r'"?\d+-\d+(?:[,+] ?\d+-\d+)+"?')
_SUPPLEMENT_PAGES = ("s", "a", "p", "i", "ii", "iii")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_JOURNAL_TAIL = re.compile(r" : .*| = .*|\([^()]*\)|\[[^\[\]]*\]|\. conference\b.*", re.IGNORECASE)
_JOURNAL_FILLER = re.compile(
    r"of|the|and|for|in|on|de|la|et|und|fur|proc|proceedings|annual|\d+(?:st|nd|rd|th)?|\w+teenth"
)
# These two are for lower case, and each branch opens on a fixed character: far faster.
_MEETING = re.compile(r"conference abstract|meeting abstract|suppl(?<!\wsuppl)|\. conference")
_MEETING_NOTE = re.compile(r"\[abstract|conference abstract|congress abstract|meeting abstract")
_MEETING_TYPE = re.compile(r"conf|cpaper|abst|poster|proceedings|congress|会议", re.IGNORECASE)
_FORMS = {
    "thesis": r"\bthes(?:is|es)?\b|(?:phd|masters)thesis|dissertation|\bdoctoral\b|hochschulschrift"
    r"|学位论文|[硕博]士",
    "preprint": r"preprint|posted-content|\bunpb\b|rxiv\b|research square|\bssrn\b"
    r"|10\.1101/\d|10\.(?:21203|20944|22541|36227)/|osf\.io",
    "report": r"^(?:rprt|(?:tech)?report|working.?paper)\|",
    "book": r"^(?:edited |whole )?(?:e?book|edbook|monograph)\|",
}
"""Publications that may have a paper's title, authors and abstract, and are not that paper."""
_FORM = re.compile("|".join(f"(?P<{name}>{signs})" for name, signs in _FORMS.items()))
_UNIVERSITY = re.compile(r"universi(?!.*press)|大学", re.IGNORECASE)
_DOI_FROM_ADDRESS = re.compile(
    r"(?:v\d)?(?:[./](?:short|long|full|abstract|extract|summary|meta|e?pdf|html?|fulltext))+/?(?=\?|$)|\?.*"
)


class Profile(NamedTuple):
    title: str
    """Lower-case words with one space between them, as is the journal."""
    title_is_cut: bool
    reworded: str
    """What a database has visibly done to the title's words, if anything."""
    abstract: str
    """As it came, since few abstracts are ever compared. Empty if too short to tell by."""
    authors: tuple[Name, ...]
    year: int
    journal: str
    journal_is_cut: bool
    volume: str
    issue: str
    first_page: int
    last_page: int
    in_supplement: bool
    at_meeting: bool
    form: str
    """Thesis, preprint, report or book. Empty for anything else."""
    doi: str
    pmid: str
    registry_id: str
    """Only a registry's entry has one. A paper that names its trial has none."""
    trials: frozenset[str]

    @property
    def surname(self) -> str:
        return self.authors[0].words[0] if self.authors else ""

    @property
    def possible_entry(self) -> str:
        """The trial whose entry it is, or may be in a sheet that does not name the registry."""
        return self.registry_id or ("" if self.journal else min(self.trials, default=""))

    @property
    def page_count(self) -> int:
        return max(self.last_page - self.first_page + 1, 0) if self.first_page else 0


def profile_of(record: Record) -> Profile:
    prefix, first_page, last_page = _pages(record.pages[:_LONGEST].lower())
    # RIS has a closer description of the type in M3.
    kind = f"{as_text(record.fields.get('type'))}|{record.fields.get('M3', '')}"[:_LONGEST]
    place = f"{record.volume} {record.issue} {record.journal} {record.fields.get('ovid_SO', '')}"
    in_supplement = prefix in _SUPPLEMENT_PAGES or bool(_MEETING.search(f"{kind} {place}".lower()))
    notes = as_text(record.fields.get("notes"))[:_LONGEST]
    registry_id, trials = registration_of(record)
    pmid, year = as_text(record.fields.get("pmid")), _first_number(record.year)
    volume = _first_number(record.volume)
    title = record.title[:_LONGEST]
    return Profile(
        title=comparable(title),
        title_is_cut=title.endswith(("…", "...")) or len(title) in _FIELD_LENGTHS,
        reworded=_kind_found(_REWORDED, title) if "[" in title or "?" in title else "",
        abstract=_telling(record.abstract),
        authors=names_of(record.authors[:_LONGEST]),
        year=int(year or 0),
        journal=_journal(record.journal[:_LONGEST]),
        journal_is_cut=is_cut(record.journal),
        # Some databases put the year where a volume has no number.
        volume="" if volume == year else volume,
        issue=_first_number(record.issue),
        first_page=first_page,
        last_page=last_page,
        in_supplement=in_supplement,
        at_meeting=in_supplement
        or bool(_MEETING_TYPE.search(kind))
        or bool(_MEETING_NOTE.search(f"{title} {record.journal[:_LONGEST]} {notes}".lower())),
        form=_form(kind, record.journal[:_LONGEST] or _issuer(record, notes)),
        doi=plain_doi(record.doi),
        pmid=pmid.lstrip("0") if pmid.isdecimal() else "",
        registry_id=registry_id,
        trials=trials,
    )


def _issuer(record: Record, notes: str) -> str:
    """Where a record that names no journal comes from."""
    publisher = as_text(record.fields.get("publisher"))[:_LONGEST]
    if _UNIVERSITY.search(publisher):
        return "thesis"
    return as_text([record.doi, publisher, record.fields.get("url"), notes])[:_LONGEST]


def _kind_found(kinds: re.Pattern[str], text: str) -> str:
    found = kinds.search(text)
    return str(found.lastgroup) if found else ""


@lru_cache(maxsize=_CACHED)
def _form(kind: str, venue: str) -> str:
    return _kind_found(_FORM, f"{kind}|{venue}".lower())


def _telling(abstract: str) -> str:
    is_snippet = len(abstract) <= _LONGEST_SNIPPET and is_cut(abstract)
    return "" if is_snippet or len(abstract) < _SHORTEST_ABSTRACT else abstract


@lru_cache(maxsize=_CACHED)
def _journal(journal: str) -> str:
    name = words(_JOURNAL_TAIL.sub("", journal))
    return " ".join([word for word in name if not _JOURNAL_FILLER.fullmatch(word)])


def _first_number(text: str) -> str:
    match = _NUMBER.search(text[:_LONGEST])
    return match[0].lstrip("0") if match else ""


def plain_doi(doi: str) -> str:
    start = doi.find("10.")
    if start < 0:
        return ""
    return fold(_DOI_FROM_ADDRESS.sub("", unquote(doi[start : start + _LONGEST]).lower()))


def _pages(pages: str) -> tuple[str, int, int]:
    match = _PAGES.search(pages)
    if not match:
        return "", 0, 0
    if _SEVERAL_RANGES.fullmatch(pages):
        # An article that is printed in several languages has its ranges listed in any order.
        match = min(_PAGES.finditer(pages), key=lambda each: int(each[2]))
    if months := [part for part in pages.split("-") if part in _MONTHS]:
        # Excel turns pages 1-9 into 01-Sep or 09-Jan.
        numbers = int(match[2]), _MONTHS.index(months[0]) + 1
        return "", min(numbers), max(numbers)
    prefix, first, last = match[1], match[2], match[3] or ""
    # PubMed shortens 1627-1651 to 1627-51.
    last = first[: max(len(first) - len(last), 0)] + last if last else "0"
    return prefix, int(first), int(last)
