"""Find in a record the things that the criteria rule out by name."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, dropwhile

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from screeners.features.criteria import split_criteria
from screeners.features.everyday import EVERYDAY_STEMS
from screeners.features.terms import MAX_CHARACTERS, stems_of, words_of
from screeners.interface import Document, Question

_NEXT_ITEM = re.compile(r"[,;:()]|\b(?:and|or|such as|as well as|e\.g|i\.e)\b", re.IGNORECASE)
# "Head" is no item of its own in "head and neck cancer", though a plural would be.
_SHARES_A_NOUN = re.compile(r"(?:^|(?<=[,;])|(?<= and)) ?[a-z]+(?<!s)(?<!en) and(?= \w+ \w)", re.I)
_AGE = re.compile(
    r"\b(?:aged? )?(?:under|over|below|above)?[ <>≤≥]*\d+ years.*|\b(?:under|over) \d+"
)
_FRAMING = ENGLISH_STOP_WORDS | set(
    words_of(
        "study studies article articles paper papers publications research criteria patients "
        "participants people focused focusing conducted involving language languages"
    )
)
_OTHER_NAMES = {
    "anim": "rat|mice|mous|murin|rodent|rabbit|pig|porcin|canin",
    "children": "child|pediatr|paediatr|infant",
    "pregnant women": "pregnanc",
}
"""Stems that abstracts use where criteria use the first."""
_KINDS_OF_PAPER = frozenset(stems_of(["review", "protocol", "guideline", "letter", "abstract"]))
_PEOPLE = frozenset(stems_of(["adults", "children", "elderly", "females", "males", "men", "women"]))
_SHARE_OF_INCLUDES = 0.03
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
    for words in _items(criteria.surely_unwanted):
        stems = " ".join(stems_of(words))
        if f" {stems} " not in wanted and stems not in EVERYDAY_STEMS - _KINDS_OF_PAPER - _PEOPLE:
            names = "|".join(filter(None, (stems, _OTHER_NAMES.get(stems))))
            pattern = re.compile(rf"(?<! no)(?<! non)(?<! not)(?<! without) (?:{names})(?= )")
            # One word in an abstract may be a passing mention, or mean something else.
            mentions = 1 if len(words) > 1 else 2 if stems in _OTHER_NAMES else math.inf
            wording = " ".join(["in", *words] if words[0] in ("vitro", "vivo") else words)
            found[stems] = Exclusion(wording, pattern, mentions)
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


def overruled(named_in_includes: Sequence[tuple[str, ...]]) -> frozenset[str]:
    """The wordings that the team's includes have too often to mean what litscreen took them for."""
    times = Counter(chain.from_iterable(named_in_includes))
    least = max(2, _SHARE_OF_INCLUDES * len(named_in_includes))
    return frozenset(wording for wording, number in times.items() if number >= least)


def _items(clauses: tuple[str, ...]) -> Iterator[list[str]]:
    for item in _NEXT_ITEM.split(_SHARES_A_NOUN.sub("", ";".join(map(str.strip, clauses)))):
        words = words_of(_AGE.sub("", item))
        for _ in ("end", "start"):
            words = list(dropwhile(_FRAMING.__contains__, reversed(words)))
        if len("".join(words)) > 2:
            yield words


def _stemmed(text: str) -> str:
    return f" {' '.join(stems_of(words_of(text)))} "
