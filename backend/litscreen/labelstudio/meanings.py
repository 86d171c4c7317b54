"""What a choice's wording means. Only a plain one is taken on trust: the team is asked the rest."""

import re
from collections.abc import Mapping
from typing import Any

from litscreen.records.record import Choice
from litscreen.review.settings import MEANINGS

_CRITERIA = "(the )?((inclusion|eligibility) )?criteria"
_PLAIN = {
    Choice.INCLUDE: f"included?|relevant|eligible|accept(ed)?|keep|retain|meets {_CRITERIA}",
    Choice.EXCLUDE: (
        "excluded?|irrelevant|ineligible|reject(ed)?|discard|(not|non) (relevant|eligible|included)"
        f"|(do not|don t) include|(does not|doesn t) meet {_CRITERIA}"
    ),
    Choice.MAYBE: (
        "maybe|unsure|not sure|uncertain|unclear|undecided|borderline|(can t|cannot) tell"
        "|possibly( relevant| eligible)?"
    ),
    Choice.DUPLICATE: "(a |is )?dup(licate)?",
}
_BARE = {
    Choice.INCLUDE: "yes|y|in|in scope|on topic|true|positive|1",
    Choice.EXCLUDE: "no|n|out|out of scope|off topic|false|negative|0|drop",
}
_WITH_REASON = re.compile(r"\W*excluded?\s*(?::|\(|[-–—]\s)\s*(.+?)[\s).]*", re.IGNORECASE)


def plain_meaning(wording: str, bare: bool) -> Choice | None:
    """With `bare`, Yes and No count too, though they may answer any other question."""
    if reason_in(wording):
        return Choice.EXCLUDE
    words = " ".join(re.findall(r"[^\W_]+|\?", wording.lower()))
    tables = (_PLAIN, _BARE) if bare else (_PLAIN,)
    found = (choice for table in tables for choice in table if re.fullmatch(table[choice], words))
    return next(found, None)


def reason_in(wording: str) -> str:
    """Of "Exclude: wrong population". There is none in "Exclude (unsure)", which is in doubt."""
    match = _WITH_REASON.fullmatch(wording)
    reason = match[1] if match else ""
    meaning = plain_meaning(reason, bare=False) if reason else None
    is_doubtful = meaning not in (None, Choice.EXCLUDE) or re.search(r"(?i)\?|\bdup", reason)
    return "" if is_doubtful else reason


def answers_in(extra_params: Mapping[str, Any]) -> dict[str, str]:
    """Each meaning names one choice, or a list of them."""
    answers = {}
    for meaning in MEANINGS:
        named = extra_params.get(meaning)
        for wording in named if isinstance(named, list) else [named]:
            if isinstance(wording, str):
                answers[wording] = meaning
    return answers


def as_params(answers: Mapping[str, str]) -> dict[str, Any]:
    """The reverse of `answers_in`."""
    named = {m: [wording for wording in answers if answers[wording] == m] for m in MEANINGS}
    return {m: listed[0] if len(listed) == 1 else listed for m, listed in named.items() if listed}
