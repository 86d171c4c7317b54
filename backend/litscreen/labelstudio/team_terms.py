"""Where an abstract has the team's own words for and against."""

import re
from functools import lru_cache
from itertools import islice

from litscreen.review.settings import ProjectSettings
from screeners.interface import Span

MOST_MARKS = 60
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")
"""Scripts in which a word has no edges."""


def team_spans(abstract: str, settings: ProjectSettings) -> list[Span]:
    """They do not overlap: of two terms that start together, the longer is marked."""
    if not settings.has_terms:
        return []
    pattern, labels = _search_for(settings.terms_for, settings.terms_against)
    found = (match for match in pattern.finditer(abstract) if match[0] and match.lastindex)
    return [Span(*m.span(), labels[(m.lastindex or 0) - 1]) for m in islice(found, MOST_MARKS)]


@lru_cache(maxsize=64)
def _search_for(
    terms_for: tuple[str, ...], terms_against: tuple[str, ...]
) -> tuple[re.Pattern[str], list[str]]:
    sides = dict.fromkeys(terms_for, "For") | dict.fromkeys(terms_against, "Against")
    terms = sorted((term for term in sides if any(map(str.isalnum, term))), key=len, reverse=True)
    pattern = "|".join(f"({_pattern(term)})" for term in terms)
    return re.compile(pattern, re.IGNORECASE), [sides[term] for term in terms]


def _pattern(term: str) -> str:
    """Whole words, with a space or a hyphen between them. Quotation marks are a search habit."""
    words = re.split(r"[\s\-\u2010-\u2015]+", term.strip(' "“”'))
    starred = (r"\w*".join(map(re.escape, re.split(r"\*+", word))) for word in words if word)
    body = r"[\s\-\u2010-\u2015]+".join(starred)
    return body if _UNSPACED.search(term) else rf"(?<!\w){body}(?!\w)"
