"""The parts of a citation that comes as one line, as Ovid and PubMed write it."""

import re

_LONGEST = 1_000
_YEAR = r"(?P<year>(?:1[89]|2[01])\d\d)\b"
_ISSUE = r"(?: ?\((?!pp |no pag)(?P<issue>[^()]{1,40})\))?"
_PAGES = r"(?P<pages>[A-Za-z]{0,4}\d[\w.]*?(?:-[A-Za-z]{0,4}\d+)?)(?=[.,;)]? |[.)]?$|\),|\.e\d)"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_JOURNAL = re.compile(
    r"(.+?)(?:\.\s+(?=[\d(]|Vol\b|Conference\b|No Pag)|\.$"
    rf"| (?:{_MONTH}(?:/{_MONTH})? )?(?=\d{{4}};)| (?=\d+, \w* ?\d{{4}}:))"
)
_PLACES = tuple(
    map(
        re.compile,
        (
            # 2019 Mar;3(1):10-19.
            rf"{_YEAR}[^;.]{{0,20}};(?P<volume>[^:(.]*){_ISSUE}(?::{_PAGES})?",
            # 2019 Mar 5:10-19, ahead of print.
            rf"^{_YEAR} {_MONTH}(?: \d\d?)?:{_PAGES}",
            # 3 (1) (pp 10-19), 2019.
            rf"(?:\b(?P<volume>\d+){_ISSUE} )?\((?:pp {_PAGES}|no pagination)\),? (?:{_YEAR})?",
            # Vol.3(1), Mar 2019, pp. 10-19.
            rf"Vol\.? ?(?P<volume>\d+){_ISSUE}\D{{0,20}}{_YEAR}(?:, (?:pp\. )?{_PAGES})?",
            # 3(1):10-19, 2019 Mar.
            rf"\b(?P<volume>\d+)(?: Suppl ?\w*)?{_ISSUE}:{_PAGES}(?:\D{{0,30}}{_YEAR})?",
        ),
    )
)
_ANY_YEAR = re.compile(rf"\b{_YEAR}")
_DOI = re.compile(r"doi: ?(?P<doi>10\.\d{4,9}/\S+?)\.?(?: |$)")


def citation_parts(citation: str) -> dict[str, str]:
    """Those of journal, year, volume, issue, pages and DOI that it shows beyond doubt."""
    citation = " ".join(citation[:_LONGEST].split())
    journal = _JOURNAL.match(citation)
    rest = citation[journal.end() :] if journal else citation
    place = next(filter(None, (pattern.search(rest) for pattern in _PLACES)), None)
    parts = {"journal": journal[1] if journal else citation}
    for match in filter(None, (_ANY_YEAR.search(rest), place, _DOI.search(rest))):
        parts |= {name: text.strip() for name, text in match.groupdict().items() if text}
    return parts
