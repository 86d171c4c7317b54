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

_MARKUP = re.compile(r"</?(?:i|b|u|em|sub|sup|inf|scp|italic|bold|p|span)>", re.IGNORECASE)
_ACCENT = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")
_SPELT_OUT = str.maketrans(
    {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa", "ω": "omega"}
    | {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "™": "", "®": ""}
)
_TITLE_NOTE = re.compile(
    r"\s*[\[(](?:review|\d+ refs|in \w+|article in \w+|(?:structured|provisional) abstract"
    r"|see comments?|references|\w+(?:ish|ese|ian)|french|german|dutch|czech|korean|hebrew|greek)[\])]\.?"
    r"|\.?\s*\[(?:erratum (?:appears )?in|published erratum|retraction in|comment in)[^\]]*\]?",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+")
_PAGES = re.compile(r"([a-z]*)0*(\d+)[a-z]?(?:\s*[-‐–—]+\s*[a-z]*(\d+))?")
_JOURNAL_TAIL = re.compile(r" : .*| = .*|\(.*?\)|\[.*?\]|\. conference:.*", re.IGNORECASE)
_JOURNAL_FILLERS = {"of", "the", "and", "for", "in", "on", "de", "la", "et", "und", "fur", "amp"}
_NAME_FILLERS = {"jr", "sr", "et", "al", "anonymous", "anon", "unknown", "null", "authorship"}
_MEETING = re.compile(r"conference abstract|meeting abstract|\bsuppl", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Profile:
    title: str
    """Lower-case words with one space between them, as are the abstract and the journal."""
    abstract: str
    authors: tuple[str, ...]
    """For each author, the words of the name that are not initials."""
    year: int
    journal: str
    volume: str
    issue: str
    page_prefix: str
    first_page: int
    last_page: int
    doi: str
    pmid: str
    meeting_abstract: bool


def words(text: str) -> list[str]:
    if "&" in text:
        text = html.unescape(text).replace("&", " and ")
    if "<" in text:
        text = _MARKUP.sub("", text)
    text = text.casefold()
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text.translate(_SPELT_OUT))).lower()
    return _WORD.findall(text)


def profile_of(record: Record) -> Profile:
    prefix, first_page, last_page = _pages(record.pages[:_LONGEST])
    kind = f"{as_text(record.fields.get('type'))} {record.volume} {record.issue}"
    journal = words(_JOURNAL_TAIL.sub("", record.journal[:_LONGEST]))
    pmid = as_text(record.fields.get("pmid"))
    return Profile(
        title=" ".join(words(_TITLE_NOTE.sub("", record.title[:_LONGEST]))),
        abstract=" ".join(words(record.abstract[:_LONGEST])) if record.has_abstract else "",
        authors=_authors(record.authors[:_LONGEST]),
        year=int(_first_number(record.year) or 0),
        journal=" ".join(word for word in journal if word not in _JOURNAL_FILLERS),
        volume=_first_number(record.volume),
        issue=_first_number(record.issue),
        page_prefix=prefix,
        first_page=first_page,
        last_page=last_page,
        doi=_doi(record.doi),
        pmid=pmid.lstrip("0") if pmid.isdecimal() else "",
        meeting_abstract=bool(_MEETING.search(kind)),
    )


def _first_number(text: str) -> str:
    match = _NUMBER.search(text[:_LONGEST])
    return match[0].lstrip("0") if match else ""


def _doi(doi: str) -> str:
    start = doi.find("10.")
    return "".join(_WORD.findall(unquote(doi[start:]).lower())) if start >= 0 else ""


def _pages(pages: str) -> tuple[str, int, int]:
    match = _PAGES.search(pages.lower())
    if not match:
        return "", 0, 0
    prefix, first, last = match[1], match[2], match[3] or ""
    # PubMed shortens 1627-1651 to 1627-51.
    last = first[: max(len(first) - len(last), 0)] + last if last else "0"
    return prefix, int(first), int(last)


def _authors(authors: str) -> tuple[str, ...]:
    names = (
        " ".join(word for word in words(name) if _is_name(word))
        for name in split_authors(authors)[:_AUTHORS_COMPARED]
    )
    return tuple(name for name in names if name)


def _is_name(word: str) -> bool:
    return (len(word) > 1 or not word.isascii()) and word not in _NAME_FILLERS
