"""Tell what a question and its criteria ask for from what they rule out."""

import re
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from functools import partial, reduce
from itertools import chain

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from screeners.features.terms import stems_of, words_of
from screeners.interface import Question

# Words of the criteria's own phrasing, which say nothing about a record.
_PHRASING = (
    "include inclusion exclude exclusion criteria criterion eligible ineligible eligibility "
    "study paper article record publication research consider report focus does did e g"
)
_PHRASING_STEMS = frozenset(stems_of(_PHRASING.split()))

_pattern = partial(re.compile, flags=re.IGNORECASE)
_CLAUSE_BREAK = _pattern(
    r"(?<=[.?!;])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)\s+"
    r"|(?<!\bfor )(?<!\b(?:in|of|at|by) )\b(?=excluding\b)"
    r"|\b(?=(?:except|but not|(?:and|but) (?:we )?exclude[ds]?)\b)"
    r"|(?<=,) (?=exclu(?:de|sions?)\b)"
)
_RULES_OUT = _pattern(
    r"\b(?:exclud\w+|exclusions?|ineligible|except|but not"
    r"|not (?:be )?(?:eligible|included?|considered|allowed))\b"
)
_OPENS_WITH_NO = _pattern(r"^\W*no\b")
_RULES_NOTHING_OUT = _pattern(
    r"\bnot (?:be )?exclud|^\W*no\b.*(?:restrict|limit|exclu)|\b(?:no|any) exclusion"
)
_ASKS_FOR = _pattern(r"\b(?:includ(?:e|es|ed)|inclusions?|eligible|eligibility)\b")
_HEADING = _pattern(r"\W*(?:in|ex)clu\w+(?: criteria)?\W*(?:\(.*\))?|[^.]*:\W*")
_LONGEST_HEADING = 200
_BOTH = _pattern(r"inclusion(?: and | or | ?/ ?)exclusion")
# What a bracket rules out is in the bracket, and not in the sentence around it.
_ASIDE = _pattern(r"\([^()]*\s[^()]*\)")
_LABEL = _pattern(r"\W*(?:in|ex)clu\w+(?: criteria)?\s*:")
# A review's title says what kind of review it is, which its records should not match.
_OWN_KIND = _pattern(
    r"(?:^|(?<=[:;.?,–—-])) ?(?:protocol for )?(?:an? )?"
    r"(?:(?:systematic|scoping|literature|rapid|narrative|updated) ){1,3}review\b"
    r"(?: and (?:network )?meta-analysis)?(?: protocol| of\b| on\b|(?=\W*$))"
)
# "Exclude studies not in adults" rules out nothing that a record could match.
_NEGATED = _pattern(r"\b(?:not|no|non|without|other than|outside|lack\w*)\b[^,;]*")
# In "not randomised, controlled or blind" the negation may reach to the end of the list.
_MAYBE_NEGATED = _pattern(r"\b(?:not|no|without|other than|outside|lack\w*|unless|only)\b[^;]*")


@dataclass(frozen=True)
class Criteria:
    wanted: tuple[str, ...]
    """Clauses; the first are those of the question."""
    unwanted: tuple[str, ...]
    surely_unwanted: tuple[str, ...]
    """The same, cut short wherever they might be saying what a study must have."""


def split_criteria(question: Question) -> Criteria:
    wanted, unwanted = [], []
    for clause, rules_out in chain(_asked(question.text), stated_clauses(question.criteria)):
        if rules_out:
            unwanted.append(_RULES_OUT.sub("", clause))
        else:
            wanted.append(clause)
    wanted += astuple(question.pico)
    return Criteria(
        tuple(clause.strip() for clause in wanted if keywords(clause)) or (question.text,),
        _not_negated(unwanted),
        _not_negated([_MAYBE_NEGATED.sub("", clause) for clause in unwanted]),
    )


def _not_negated(clauses: list[str]) -> tuple[str, ...]:
    return tuple(filter(keywords, (_NEGATED.sub("", clause).strip() for clause in clauses)))


def _asked(text: str) -> Iterator[tuple[str, bool]]:
    """A question may be about exclusion, so only a later clause that opens with it counts."""
    for number, clause in enumerate(_CLAUSE_BREAK.split(_OWN_KIND.sub("", text))):
        opening = " ".join(clause.split()[:3])
        yield clause, number > 0 and bool(_RULES_OUT.search(opening))


def stated_clauses(criteria: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it rules something out."""
    under_exclusions = False
    for line in _BOTH.sub("eligibility", criteria).splitlines():
        if len(line) <= _LONGEST_HEADING and _HEADING.fullmatch(line):
            under_exclusions = bool(_RULES_OUT.search(line))
            continue
        asides = [aside for aside in _ASIDE.findall(line) if _RULES_OUT.search(aside)]
        rest = reduce(lambda text, aside: text.replace(aside, ""), asides, line)
        for clause in (*_CLAUSE_BREAK.split(rest), *asides):
            if _LABEL.match(clause):
                under_exclusions = bool(_RULES_OUT.search(clause))
            if _RULES_NOTHING_OUT.search(clause):
                continue
            if _RULES_OUT.search(clause) or (under_exclusions and not _ASKS_FOR.search(clause)):
                yield clause, True
            else:
                yield _OPENS_WITH_NO.sub("", clause), bool(_OPENS_WITH_NO.match(clause))


def keywords(text: str) -> list[str]:
    """The words that carry a question's meaning, in order."""
    words = [word for word in words_of(text) if word not in ENGLISH_STOP_WORDS]
    return [
        word
        for word, stem in zip(words, stems_of(words), strict=True)
        if stem not in _PHRASING_STEMS
    ]
