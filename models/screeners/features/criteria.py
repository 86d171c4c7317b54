"""Tell what a question and its criteria ask for from what they rule out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from screeners.features.terms import stems_of, words_of
from screeners.interface import Question

# Words of the criteria's own phrasing, which say nothing about a record.
_PHRASING = (
    "include inclusion exclude exclusion criteria criterion eligible ineligible eligibility "
    "study paper article record publication research consider report focus does did e g"
)
_PHRASING_STEMS = frozenset(stems_of(_PHRASING.split()))

_CLAUSE_BREAK = re.compile(
    r"(?<=[.?!;])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)\s+"
    r"|\b(?=(?:excluding|except|but not|(?:and|but) (?:we )?exclude[ds]?)\b)"
    r"|(?<=,) (?=exclu(?:de|sions?)\b)",
    re.IGNORECASE,
)
_RULES_OUT = re.compile(
    r"\b(?:exclud\w+|exclusions?|ineligible|except|but not"
    r"|not (?:be )?(?:eligible|included?|considered|allowed))\b|^\W*no\b(?!.*(?:restrict|limit))",
    re.IGNORECASE,
)
_ASKS_FOR = re.compile(r"\b(?:includ(?:e|es|ed)|inclusions?|eligible|eligibility)\b", re.IGNORECASE)
_HEADING = re.compile(
    r"^\W*(?:(?:in|ex)clu\w+(?: criteria)?\W*(?:\(.*\))?|[^.]*:)\W*$", re.IGNORECASE
)
_BOTH = re.compile(r"inclusion(?: and | or | ?/ ?)exclusion", re.IGNORECASE)
_LABEL = re.compile(r"^\W*(?:in|ex)clu\w+(?: criteria)?\s*:", re.IGNORECASE)
# "Exclude studies not in adults" rules out nothing that a record could match.
_NEGATED = re.compile(r"\b(?:not|no|non|without|other than|outside|lack\w*)\b[^,;]*", re.IGNORECASE)


@dataclass(frozen=True)
class Criteria:
    wanted: tuple[str, ...]
    """Clauses; the first are those of the question."""
    unwanted: tuple[str, ...]


def split_criteria(question: Question) -> Criteria:
    wanted, unwanted = [], []
    for text in (question.text, question.criteria):
        for clause, rules_out in _clauses(text):
            if rules_out:
                unwanted.append(_NEGATED.sub("", _RULES_OUT.sub("", clause)))
            else:
                wanted.append(clause)
    pico = question.pico
    wanted += [pico.population, pico.intervention, pico.comparator, pico.outcome]
    return Criteria(
        tuple(clause.strip() for clause in wanted if keywords(clause)) or (question.text,),
        tuple(clause.strip() for clause in unwanted if keywords(clause)),
    )


def _clauses(text: str) -> Iterator[tuple[str, bool]]:
    under_exclusions = False
    for line in _BOTH.sub("eligibility", text).splitlines():
        if _HEADING.match(line):
            under_exclusions = bool(_RULES_OUT.search(line)) and not _ASKS_FOR.search(line)
            continue
        for clause in _CLAUSE_BREAK.split(line):
            rules_out = bool(_RULES_OUT.search(clause))
            if _LABEL.match(clause):
                under_exclusions = rules_out
            yield clause, rules_out or (under_exclusions and not _ASKS_FOR.search(clause))


def keywords(text: str) -> list[str]:
    """The words that carry a question's meaning, in order."""
    words = [word for word in words_of(text) if word not in ENGLISH_STOP_WORDS]
    return [
        word
        for word, stem in zip(words, stems_of(words), strict=True)
        if stem not in _PHRASING_STEMS
    ]
