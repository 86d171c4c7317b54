"""Find in a record the things that the criteria rule out by name."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from screeners.features.criteria import split_criteria
from screeners.features.everyday import EVERYDAY_STEMS
from screeners.features.terms import MAX_CHARACTERS, stems_of, words_of
from screeners.interface import Document, Question

_NEXT_ITEM = re.compile(r"[,;:()]|\b(?:and|or|such as|as well as|e\.g|i\.e)\b", re.IGNORECASE)
_FRAMING = ENGLISH_STOP_WORDS | set(
    words_of(
        "study studies article articles paper papers publications research criteria patients "
        "participants people focused focusing conducted involving"
    )
)
_OTHER_NAMES = {
    "anim": "rat|mice|mous|murin|rodent|rabbit|pig|porcin|canin",
    "children": "child|pediatr|paediatr|infant",
    "pregnant women": "pregnanc",
}
"""Stems that abstracts use where criteria use the first."""
_KINDS_OF_PAPER = frozenset(stems_of(["review", "protocol", "guideline", "letter", "abstract"]))
_SENTENCE_BREAK = re.compile(r"(?<=[.;])\s")


@dataclass(frozen=True)
class Exclusion:
    wording: str
    pattern: re.Pattern[str]
    mentions: float
    """How often an abstract must have it, where the title and publication type do not."""


def stated_exclusions(question: Question) -> list[Exclusion]:
    criteria = split_criteria(question)
    wanted = _stemmed(" ".join(criteria.wanted))
    found = {}
    for words in _items(criteria.unwanted):
        stems = " ".join(stems_of(words))
        if f" {stems} " not in wanted and stems not in EVERYDAY_STEMS - _KINDS_OF_PAPER:
            names = "|".join(filter(None, (stems, _OTHER_NAMES.get(stems))))
            pattern = re.compile(rf"(?<! no)(?<! non)(?<! not)(?<! without) (?:{names})(?= )")
            # One word may be a passing mention, and "review" in an abstract can mean anything.
            mentions = 1 if len(words) > 1 else math.inf if stems in _KINDS_OF_PAPER else 2
            found[stems] = Exclusion(" ".join(words), pattern, mentions)
    return list(found.values())


def exclusions_in(document: Document, exclusions: list[Exclusion]) -> tuple[str, ...]:
    if not exclusions:
        return ()
    heading = _stemmed(f"{document.title} {document.publication_type}")
    # A study that excluded children is not one of children.
    sentences = _SENTENCE_BREAK.split(document.abstract[:MAX_CHARACTERS])
    body = _stemmed(" ".join(each for each in sentences if "exclu" not in each.lower()))
    return tuple(
        each.wording
        for each in exclusions
        if each.pattern.search(heading) or len(each.pattern.findall(body)) >= each.mentions
    )


def _items(clauses: tuple[str, ...]) -> Iterator[list[str]]:
    for item in _NEXT_ITEM.split(";".join(clauses)):
        words = words_of(item)
        for _ in ("end", "start"):
            words = list(dropwhile(_FRAMING.__contains__, reversed(words)))
        if len("".join(words)) > 2:
            yield words


def _stemmed(text: str) -> str:
    return f" {' '.join(stems_of(words_of(text)))} "
