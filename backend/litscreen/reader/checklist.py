"""The criteria as a short list, each item of which an included record meets."""

import re
from collections.abc import Sequence
from dataclasses import asdict

from screeners.errors import ScreeningError
from screeners.features.criteria import keywords, stated_clauses
from screeners.question import Question

MOST_CRITERIA, LONGEST_CRITERION = 12, 300
_NUMBERING = re.compile(r"^[ \t]*(?:\d{1,2}[.)] |[-*•] ?)", re.MULTILINE)
_OPENING = re.compile(r"^\W*(?:we )?(?:in|ex)clu(?:de|sion(?: criteria)?)\b\W*", re.IGNORECASE)
_STILL_RULES_OUT = re.compile(r"\b(?:exclu|ineligible|not )", re.IGNORECASE)


def suggested_checklist(question: Question) -> tuple[str, ...]:
    items = [f"{name.capitalize()}: {text}" for name, text in asdict(question.pico).items() if text]
    for clause, rules_out in stated_clauses(_NUMBERING.sub("", question.criteria)):
        text = _OPENING.sub("", clause).strip(" .;,")
        if keywords(text) and rules_out:
            is_a_rule = _STILL_RULES_OUT.search(text) and not _OPENING.match(clause)
            items.append(f"{'Passes the rule' if is_a_rule else 'None of this applies'}: {text}")
        elif keywords(text):
            items.append(text[0].upper() + text[1:])
    items.insert(0, "It addresses the review question")
    return tuple(item[:LONGEST_CRITERION] for item in dict.fromkeys(items))[:MOST_CRITERIA]


def checked_checklist(criteria: Sequence[str]) -> tuple[str, ...]:
    if isinstance(criteria, str):
        raise ScreeningError("Give the checklist as a list.")
    lines = (" ".join(_NUMBERING.sub("", line).split()) for line in criteria)
    kept = tuple(dict.fromkeys(filter(None, lines)))
    if not 1 <= len(kept) <= MOST_CRITERIA:
        raise ScreeningError(f"Give 1 to {MOST_CRITERIA} criteria, one on each line.")
    if len(longest := max(kept, key=len)) > LONGEST_CRITERION:
        raise ScreeningError(
            f"A criterion may have {LONGEST_CRITERION} characters. Shorten “{longest[:40]}…”."
        )
    return kept
