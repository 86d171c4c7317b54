"""Read population, intervention, comparator and outcome off a question's phrasing."""

import re
from dataclasses import asdict

from screeners.features.criteria import keywords, split_criteria
from screeners.interface import Pico, Question

_LABELS = {
    "population": "population|participants?|patients?|setting",
    "intervention": "interventions?|exposures?|index test|drugs?",
    "comparator": "comparators?|comparisons?|controls?|reference standard",
    "outcome": "outcomes?",
}
_LABELLED = re.compile(
    r"^[^\w\n]*(?:types? of )?(?:"
    + "|".join(f"(?P<{element}>{labels})" for element, labels in _LABELS.items())
    + r")\s*[:.]\s*(?P<text>.+)$",
    re.IGNORECASE | re.MULTILINE,
)
_OPENERS = {
    "comparator": r"versus|vs\.?|compared (?:with|to)|rather than|against",
    "outcome": (
        r"(?:to |for )?(?:reduc|improv|prevent|promot|increas|decreas|lower)(?:e|es|s|ing)?"
        r"|(?:impact|effects?) on|on|affects?|associated with"
    ),
    "population": r"in|among|for(?: treating)?",
}
_OPENER = re.compile(
    r"\b(?:" + "|".join(f"(?P<{element}>{cue})" for element, cue in _OPENERS.items()) + r")(?= )",
    re.IGNORECASE,
)
_MEASURE = re.compile(
    r"\b(?:effectiveness|efficacy|safety|benefits|harms|prevalence|incidence|accuracy|mortality)\b",
    re.IGNORECASE,
)


def pico_of(question: Question) -> Pico:
    """The elements that the user gave, then those labelled in the criteria, then the question's.

    In the question, a preposition or verb opens each element: "X versus C to reduce O in P".
    """
    elements = _from_phrasing(" ".join(split_criteria(Question(question.text)).wanted))
    for line in _LABELLED.finditer(question.criteria):
        elements |= {element: line["text"] for element in _LABELS if line[element]}
    given = {element: text for element, text in asdict(question.pico).items() if text.strip()}
    return Pico(**(elements | given))


def _from_phrasing(text: str) -> dict[str, str]:
    phrases: dict[str, list[str]] = {element: [] for element in _LABELS}
    phrases["outcome"] = _MEASURE.findall(text)
    text = _MEASURE.sub("", text)
    element, start = "intervention", 0
    for opener in _OPENER.finditer(text):
        phrases[element].append(text[start : opener.start()])
        element, start = str(opener.lastgroup), opener.end()
    phrases[element].append(text[start:])
    return {element: " ".join(keywords(" ".join(parts))) for element, parts in phrases.items()}
