"""A record reduced to what identifies its publication, free of each database's spelling."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from litscreen.records.assembly import as_text
from litscreen.records.duplicates.authors import Name, names_of
from litscreen.records.duplicates.registries import registration_of
from litscreen.records.duplicates.spelling import is_cut, words
from litscreen.records.record import Record
from litscreen.records.vocabulary import fold

_LONGEST = 600
"""Characters of a field that are compared, so that one huge record costs no more than another."""
_SHORTEST_ABSTRACT = 100
_LONGEST_SNIPPET = 400

_TITLE_NOTE = re.compile(
    r"[\[(](?:review|\d+ refs|(?:article )?in \w+|(?:structured|provisional) abstract|references"
    r"|(?:published )?erratum (?:appears )?in[^\]]*|(?:retraction|comment) in[^\]]*)[\])]"
    r"|\[(?:abstract[^\]]*|see comments?|letter|comment|editorial"
    r"|\w+(?:ish|ese|ian)|french|german|dutch|czech|korean|hebrew|greek)\]"
    r"|horizontal ellipsis|\bLA: \w{3}$|^[\w ]{1,15} \.\.\. "
    r"|(?<= - )\[(?!part|protocol|errat|corr|retract|reply|update)[a-z]+\]$",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+")
_PAGES = re.compile(r"([a-z]*)0*(\d{1,12})[a-z]?(?:\s*[-‐–—]+\s*[a-z]*(\d{1,12}))?")
_SUPPLEMENT_PAGES = ("s", "a", "p", "i", "ii", "iii")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_JOURNAL_TAIL = re.compile(r" : .*| = .*|\([^()]*\)|\[[^\[\]]*\]|\. conference\b.*", re.IGNORECASE)
_JOURNAL_FILLER = re.compile(
    r"of|the|and|for|in|on|de|la|et|und|fur|proc|proceedings|annual|\d+(?:st|nd|rd|th)?|\w+teenth"
)
_MEETING = re.compile(r"conference abstract|meeting abstract|\bsuppl|\. conference", re.IGNORECASE)
_MEETING_TYPE = re.compile(r"conf|cpaper|abst|proceedings|congress|会议", re.IGNORECASE)
_FORMS = {
    "thesis": r"\bthes(?:is|es)?\b|(?:phd|masters)thesis|dissertation|学位论文",
    "preprint": r"preprint|posted-content|\bunpb\b|rxiv\b|research square"
    r"|\bssrn\b|10\.1101/\d|10\.21203/|10\.20944/",
    "book": r"^(?:edited |whole )?(?:e?book|edbook|monograph)\|",
}
"""Publications that may have a paper's title, authors and abstract, and are not that paper."""
_FORM = re.compile("|".join(f"(?P<{name}>{signs})" for name, signs in _FORMS.items()))
_DOI_FROM_ADDRESS = re.compile(
    r"(?:v\d)?(?:[./](?:short|long|full|abstract|extract|summary|meta|e?pdf|html?|fulltext))+/?(?=\?|$)|\?.*"
)


@dataclass(frozen=True, slots=True)
class Profile:
    title: str
    """Lower-case words with one space between them, as is the journal."""
    title_is_cut: bool
    translated: bool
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
    """Thesis, preprint or book. Empty for anything else."""
    doi: str
    pmid: str
    registry_id: str
    """Only a registry's entry has one. A paper that names its trial has none."""
    trials: frozenset[str]

    @property
    def surname(self) -> str:
        return self.authors[0].words[0] if self.authors else ""

    @property
    def page_count(self) -> int:
        return max(self.last_page - self.first_page + 1, 0) if self.first_page else 0


def profile_of(record: Record) -> Profile:
    prefix, first_page, last_page = _pages(record.pages[:_LONGEST].lower())
    # RIS has a closer description of the type in M3.
    kind = f"{as_text(record.fields.get('type'))}|{record.fields.get('M3', '')}"[:_LONGEST]
    place = f"{record.volume} {record.issue} {record.journal} {record.fields.get('ovid_SO', '')}"
    in_supplement = prefix in _SUPPLEMENT_PAGES or bool(_MEETING.search(f"{kind} {place}"))
    venue = record.journal or as_text([record.doi, *map(record.fields.get, ("publisher", "url"))])
    form = _FORM.search(f"{kind}|{venue[:_LONGEST]}".lower())
    registry_id, trials = registration_of(record)
    pmid, year = as_text(record.fields.get("pmid")), _first_number(record.year)
    volume = _first_number(record.volume)
    # "HER2+" is not "HER2-".
    title = record.title[:_LONGEST].replace("+", " plus ")
    return Profile(
        title=" ".join(words(_TITLE_NOTE.sub(" ", title))),
        title_is_cut=title.endswith(("…", "...")),
        translated=record.title.startswith(("[", '"[')),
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
        at_meeting=in_supplement or bool(_MEETING_TYPE.search(kind)),
        form=str(form.lastgroup) if form else "",
        doi=_doi(record.doi),
        pmid=pmid.lstrip("0") if pmid.isdecimal() else "",
        registry_id=registry_id,
        trials=trials,
    )


def _telling(abstract: str) -> str:
    is_snippet = len(abstract) <= _LONGEST_SNIPPET and is_cut(abstract)
    return "" if is_snippet or len(abstract) < _SHORTEST_ABSTRACT else abstract


def _journal(journal: str) -> str:
    name = words(_JOURNAL_TAIL.sub("", journal))
    return " ".join([word for word in name if not _JOURNAL_FILLER.fullmatch(word)])


def _first_number(text: str) -> str:
    match = _NUMBER.search(text[:_LONGEST])
    return match[0].lstrip("0") if match else ""


def _doi(doi: str) -> str:
    start = doi.find("10.")
    if start < 0:
        return ""
    return fold(_DOI_FROM_ADDRESS.sub("", unquote(doi[start : start + _LONGEST]).lower()))


def _pages(pages: str) -> tuple[str, int, int]:
    match = _PAGES.search(pages)
    if not match:
        return "", 0, 0
    if month := next((part for part in pages.split("-") if part in _MONTHS), None):
        # Excel turns pages 1-9 into 01-Sep or 09-Jan.
        numbers = int(match[2]), _MONTHS.index(month) + 1
        return "", min(numbers), max(numbers)
    prefix, first, last = match[1], match[2], match[3] or ""
    # PubMed shortens 1627-1651 to 1627-51.
    last = first[: max(len(first) - len(last), 0)] + last if last else "0"
    return prefix, int(first), int(last)
