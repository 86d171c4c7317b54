"""When two records are one publication.

A wrong merge loses a study and a missed one costs a second reading, so a merge needs agreement
from independent fields and a conflict needs strong evidence to outweigh it.
"""

from dataclasses import dataclass
from enum import IntEnum

from litscreen.records.duplicates.evidence import (
    Titles,
    abstracts_agree,
    authors_agree,
    compare_titles,
    equal,
    journals_agree,
    pages_agree,
)
from litscreen.records.duplicates.profile import Profile

_DISTINCTIVE_TITLE = 30
"""Characters. Shorter titles, such as "Editorial" or "Pleural effusion", recur."""


class Verdict(IntEnum):
    UNRELATED = 0
    DOUBTFUL = 1
    SAME = 2


@dataclass(frozen=True, slots=True)
class Comparison:
    verdict: Verdict
    support: int = 0
    """Fields that agree less those that conflict. The best supported merges are made first."""
    reason: str = ""


UNRELATED = Comparison(Verdict.UNRELATED)


@dataclass(frozen=True, slots=True)
class _Evidence:
    titles: Titles
    distinctive: bool
    years_apart: int
    identifier: bool | None
    authors: bool | None
    year: bool | None
    journal: bool | None
    volume: bool | None
    issue: bool | None
    pages: bool | None
    abstract: bool | None

    def fields(self, outcome: bool) -> list[str]:
        return [name for field, name in _FIELD_NAMES.items() if getattr(self, field) is outcome]


_FIELD_NAMES = {
    "identifier": "DOI or PMID",
    "authors": "authors",
    "year": "year",
    "journal": "journal",
    "volume": "volume",
    "issue": "issue",
    "pages": "pages",
    "abstract": "abstract",
}


def compare(a: Profile, b: Profile) -> Comparison:
    titles = compare_titles(a.title, b.title)
    same_article_pages = _same_article_pages(a, b)
    if titles is Titles.UNLIKE and not (
        same_article_pages or _identifiers_agree(a, b) or equal(a.abstract, b.abstract)
    ):
        return UNRELATED
    evidence = _Evidence(
        titles,
        distinctive=min(len(a.title), len(b.title)) >= _DISTINCTIVE_TITLE,
        years_apart=abs(a.year - b.year) if a.year and b.year else 0,
        identifier=_identifiers_agree(a, b),
        authors=authors_agree(a, b),
        year=equal(a.year, b.year),
        journal=journals_agree(a, b),
        volume=equal(a.volume, b.volume),
        issue=equal(a.issue, b.issue),
        pages=pages_agree(a, b),
        abstract=abstracts_agree(a, b),
    )
    if _is_same(a, b, evidence, same_article_pages):
        support = len(evidence.fields(True)) - len(evidence.fields(False))
        return Comparison(Verdict.SAME, titles + support + 2 * bool(evidence.identifier))
    if _is_doubtful(a, b, evidence):
        return Comparison(Verdict.DOUBTFUL, reason=_reason(evidence))
    return UNRELATED


def identifies_a_publication(profile: Profile) -> bool:
    """Whether records that share this whole profile are surely one publication."""
    return len(profile.title) >= _DISTINCTIVE_TITLE or (
        compare(profile, profile).verdict is Verdict.SAME
    )


def contradict(a: Profile, b: Profile) -> bool:
    """Whether a third record that resembles both must still not join them."""
    conflicts = (
        _identifiers_agree(a, b),
        equal(a.volume, b.volume),
        pages_agree(a, b),
        equal(a.year, b.year),
        journals_agree(a, b),
        authors_agree(a, b),
    ).count(False)
    if _identifiers_agree(a, b) is False or compare_titles(a.title, b.title) is Titles.ALIKE:
        conflicts += 1
    return conflicts > 0 and compare(a, b).verdict is not Verdict.SAME


def _identifiers_agree(a: Profile, b: Profile) -> bool | None:
    pmid = equal(a.pmid, b.pmid)
    return equal(a.doi, b.doi) if pmid is None else pmid


def _same_article_pages(a: Profile, b: Profile) -> bool:
    """Three pages or more of one volume hold one article; a single page may hold several."""
    return (
        a.first_page > 1
        and a.last_page >= a.first_page + 2
        and (a.first_page, a.last_page, a.year) == (b.first_page, b.last_page, b.year)
        and bool(equal(a.volume, b.volume))
    )


def _is_same(a: Profile, b: Profile, e: _Evidence, same_article_pages: bool) -> bool:
    if e.identifier:
        return _same_under_one_identifier(a, b, e, same_article_pages)
    if e.authors is False or e.years_apart > 1:
        return False
    if e.identifier is False:
        # A publication can have two DOIs, such as its publisher's and an archive's.
        return bool(e.titles is Titles.SAME and e.authors and e.journal and same_article_pages)
    if same_article_pages and e.authors and (e.journal or e.titles >= Titles.ALIKE):
        return True
    if e.titles < Titles.EXTENDED:
        return False
    if e.volume and e.pages and a.first_page > 1:
        if e.titles is Titles.SAME:
            return bool(e.distinctive or (e.authors and e.issue is not False))
        return bool(e.authors and e.journal and e.abstract is not False)
    return e.titles is Titles.SAME and _same_without_a_place(a, b, e)


def _same_under_one_identifier(a: Profile, b: Profile, e: _Evidence, same_pages: bool) -> bool:
    """A meeting's abstracts often share their supplement's DOI, so a DOI is not enough."""
    if equal(a.pmid, b.pmid) and (e.titles > Titles.UNLIKE or e.authors):
        return True
    if not a.title or not b.title:
        return e.authors is not False and e.pages is not False and e.abstract is not False
    if e.titles is Titles.SAME:
        return e.distinctive or e.authors is not False
    if e.authors is False or e.pages is False:
        return False
    if e.titles is Titles.EXTENDED or same_pages:
        return True
    in_supplement = a.meeting_abstract or b.meeting_abstract or a.page_prefix or b.page_prefix
    return bool(e.authors and e.abstract and not in_supplement)


def _same_without_a_place(a: Profile, b: Profile, e: _Evidence) -> bool:
    """The same title, where volume and pages are not both there to confirm it."""
    if False in (e.journal, e.volume, e.issue, e.pages):
        return False
    if e.year is False:
        # Online one year and in print the next.
        return bool(e.distinctive and e.authors and e.journal and e.abstract is not False)
    if e.abstract:
        return True
    if e.distinctive:
        return bool(e.authors and (e.year or e.journal)) or bool(e.year and e.journal)
    return bool(e.authors and e.year and e.journal)


def _is_doubtful(a: Profile, b: Profile, e: _Evidence) -> bool:
    if e.titles is Titles.UNLIKE:
        return bool(e.abstract or (e.identifier and e.authors))
    if e.titles is Titles.SAME and e.distinctive:
        return e.authors is not False or e.years_apart <= 1
    return bool(e.authors or e.abstract or (e.distinctive and e.titles is Titles.EXTENDED))


def _reason(e: _Evidence) -> str:
    titles = {Titles.SAME: "same title", Titles.UNLIKE: "different titles"}
    parts = [titles.get(e.titles, "similar titles")]
    if agreeing := e.fields(True):
        parts.append(f"same {', '.join(agreeing)}")
    differing = e.fields(False)
    parts.append(f"different {', '.join(differing)}" if differing else "too little else to be sure")
    return "; ".join(parts)
