"""The criteria as a short list, each item of which an included record meets."""

import re
from collections.abc import Sequence
from dataclasses import asdict

from litscreen.text import capital, checked_lines
from screeners.errors import ScreeningError
from screeners.features.criteria import keywords, stated_clauses
from screeners.question import Question

MOST_CRITERIA, LONGEST_CRITERION = 12, 500
_NUMBERING = re.compile(r"^[ \t]*(?:\d{1,2}[.)] |[-*•] ?)", re.MULTILINE)
_OPENING = re.compile(r"^\W*(?:we )?(?:in|ex)clu(?:de|sion(?: criteria)?)\b\W*", re.IGNORECASE)
_BARE_HEADING = re.compile(
    r"(?:types? of )?(?:population|participant|patient|intervention|drug|exposure|comparator"
    r"|comparison|outcome|study design|setting)s?",
    re.IGNORECASE,
)


def suggested_checklist(question: Question) -> tuple[str, ...]:
    """Nothing is cut. If it cannot be made to fit, `checked_checklist` says what to shorten."""
    wanted = [
        f"{name.capitalize()}: {text}" for name, text in asdict(question.pico).items() if text
    ]
    unwanted: list[str] = []
    for clause, rules_out in _whole_clauses(question.criteria):
        text = _OPENING.sub("", clause).strip(" .;,")
        if keywords(text) and not _BARE_HEADING.fullmatch(text):
            (unwanted if rules_out else wanted).append(text if rules_out else capital(text))
    wanted, unwanted = [*dict.fromkeys(wanted)], [f"“{text}”" for text in dict.fromkeys(unwanted)]
    while len(wanted) + len(unwanted) >= MOST_CRITERIA:
        items, word = (wanted, "; ") if len(wanted) > len(unwanted) else (unwanted, " or ")
        place = min(range(len(items) - 1), key=lambda at: len(items[at] + items[at + 1]))
        items[place : place + 2] = [word.join(items[place : place + 2])]
    exclusions = (f"Is not excluded by {text}" for text in unwanted)
    return ("It addresses the review question", *wanted, *exclusions)


def _whole_clauses(criteria: str) -> list[tuple[str, bool]]:
    """A semicolon inside brackets ends no criterion."""
    clauses: list[tuple[str, bool]] = []
    for clause, rules_out in stated_clauses(_NUMBERING.sub("", criteria)):
        before = clauses[-1][0] if clauses else ""
        if before.count("(") > before.count(")") and before.endswith(";"):
            clause, rules_out = f"{before} {clause}", clauses.pop()[1]
        clauses.append((clause, rules_out))
    return clauses


def checked_checklist(criteria: Sequence[str]) -> tuple[str, ...]:
    if isinstance(criteria, str):
        raise ScreeningError("Give the checklist as a list.")
    lines = (_NUMBERING.sub("", line) for line in criteria)
    return checked_lines(lines, "criterion", "criteria", MOST_CRITERIA, LONGEST_CRITERION)
