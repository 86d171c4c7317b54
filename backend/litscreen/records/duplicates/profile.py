"""A record reduced to what identifies its publication, free of each database's spelling."""

import html
import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import unquote

from litscreen.records.assembly import as_text
from litscreen.records.names import split_authors
from litscreen.records.record import Record

_LONGEST = 600
"""Characters of a field that are compared, so that one huge record costs no more than another."""
_AUTHORS_COMPARED = 12
_SHORTEST_ABSTRACT = 100

_MARKUP = re.compile(r"</?(?:i|b|u|em|sub|sup|inf|scp|italic|bold|p|span)>", re.IGNORECASE)
_ACCENT = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")
_ASCII_WORDS = bytes(code if chr(code).isalnum() else 32 for code in range(256)).lower()
_SPELT_OUT = str.maketrans(
    {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa", "ω": "omega"}
    | {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "™": "", "®": ""}
)
_TITLE_NOTE = re.compile(
    r"[\[(](?:review|\d+ refs|(?:article )?in \w+|(?:structured|provisional) abstract|references"
    r"|(?:published )?erratum (?:appears )?in[^\]]*|(?:retraction|comment) in[^\]]*)[\])]"
    r"|\[(?:abstract[^\]]*|see comments?|letter|comment|editorial"
    r"|\w+(?:ish|ese|ian)|french|german|dutch|czech|korean|hebrew|greek)\]",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+")
_PAGES = re.compile(r"([a-z]*)0*(\d{1,12})[a-z]?(?:\s*[-‐–—]+\s*[a-z]*(\d{1,12}))?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_JOURNAL_TAIL = re.compile(r" : .*| = .*|\([^()]*\)|\[[^\[\]]*\]|\. conference\b.*", re.IGNORECASE)
_JOURNAL_FILLER = re.compile(
    r"of|the|and|for|in|on|de|la|et|und|fur|proc|proceedings|annual|\d+(?:st|nd|rd|th)?|\w+teenth"
)
_NAME_FILLERS = {"jr", "sr", "et", "al", "anonymous", "anon", "unknown", "null", "authorship"}
_MEETING = re.compile(r"conference abstract|meeting abstract|\bsuppl|\. conference", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Profile:
    title: str
    """Lower-case words with one space between them, as is the journal."""
    translated: bool
    abstract: str
    """As it came, since few abstracts are ever compared. Empty if too short to tell by."""
    authors: tuple[str, ...]
    """For each author, the words of the name that are not initials."""
    year: int
    journal: str
    volume: str
    issue: str
    first_page: int
    last_page: int
    in_supplement: bool
    doi: str
    pmid: str

    @property
    def surname(self) -> str:
        return self.authors[0].partition(" ")[0] if self.authors else ""

    @property
    def page_count(self) -> int:
        return max(self.last_page - self.first_page + 1, 0) if self.first_page else 0


def words(text: str) -> list[str]:
    if "&" in text:
        text = html.unescape(text).replace("&", " and ")
    if "<" in text:
        text = _MARKUP.sub("", text)
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split()
    text = unicodedata.normalize("NFKD", text.casefold().translate(_SPELT_OUT))
    text = _ACCENT.sub("", text).lower()
    return _WORD.findall(text)


def profile_of(record: Record) -> Profile:
    prefix, first_page, last_page = _pages(record.pages[:_LONGEST].lower())
    kind = f"{as_text(record.fields.get('type'))} {record.volume} {record.issue} {record.journal}"
    pmid, year = as_text(record.fields.get("pmid")), _first_number(record.year)
    volume = _first_number(record.volume)
    return Profile(
        title=" ".join(words(_TITLE_NOTE.sub(" ", record.title[:_LONGEST]))),
        translated=record.title.startswith(("[", '"[')),
        abstract=record.abstract if len(record.abstract) >= _SHORTEST_ABSTRACT else "",
        authors=_authors(record.authors[:_LONGEST]),
        year=int(year or 0),
        journal=_journal(record.journal[:_LONGEST]),
        # Some databases put the year where a volume has no number.
        volume="" if volume == year else volume,
        issue=_first_number(record.issue),
        first_page=first_page,
        last_page=last_page,
        in_supplement=prefix in ("s", "a", "p", "i", "ii", "iii") or bool(_MEETING.search(kind)),
        doi=_doi(record.doi),
        pmid=pmid.lstrip("0") if pmid.isdecimal() else "",
    )


def _journal(journal: str) -> str:
    name = words(_JOURNAL_TAIL.sub("", journal))
    return " ".join([word for word in name if not _JOURNAL_FILLER.fullmatch(word)])


def _first_number(text: str) -> str:
    match = _NUMBER.search(text[:_LONGEST])
    return match[0].lstrip("0") if match else ""


def _doi(doi: str) -> str:
    start = doi.find("10.")
    return "".join(_WORD.findall(unquote(doi[start:]).lower())) if start >= 0 else ""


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


def _authors(authors: str) -> tuple[str, ...]:
    names = (
        " ".join(filter(_is_name, words(name.replace("?", ""))))
        for name in split_authors(authors)[:_AUTHORS_COMPARED]
    )
    return tuple(name for name in names if name)


def _is_name(word: str) -> bool:
    return (len(word) > 1 or not word.isascii()) and word not in _NAME_FILLERS
