"""Describe a review question, and advise only what was measured to improve the ranking."""

import re
from dataclasses import asdict, dataclass

from screeners.features.criteria import keywords, split_criteria
from screeners.features.pico import pico_of
from screeners.features.terms import words_of
from screeners.interface import Question

_BARE_KEYWORDS = 3


@dataclass(frozen=True)
class QuestionProfile:
    words: int
    grade: float
    """Flesch-Kincaid reading grade."""
    elements: tuple[str, ...]
    exclusions: int


def profile_question(question: Question) -> QuestionProfile:
    words = words_of(question.text)
    return QuestionProfile(
        len(words),
        _reading_grade(question.text, words),
        tuple(element for element, text in asdict(pico_of(question)).items() if text),
        len(split_criteria(question).unwanted),
    )


def check_question(question: Question) -> list[str]:
    """Lines for the user: what the question holds, then any advice."""
    profile = profile_question(question)
    lines = [
        f"Question: {profile.words} word{'s' * (profile.words != 1)}, "
        f"reading grade {profile.grade:.0f}. "
        f"Seems to name: {', '.join(profile.elements) or 'no PICO element'}. "
        f"Exclusions stated: {profile.exclusions or 'none'}."
    ]
    if len(keywords(" ".join(split_criteria(question).wanted))) <= _BARE_KEYWORDS:
        lines.append(
            "Advice: write the whole question, with who is studied and what is done or measured. "
            "In finished reviews, a few words for the subject gave a worse first ranking."
        )
    return lines


def _reading_grade(text: str, words: list[str]) -> float:
    if not words:
        return 0.0
    sentences = len(re.split(r"[.?!]\s+(?=[A-Z])", text))
    syllables = sum(map(_syllables, words))
    return max(0.0, 0.39 * len(words) / sentences + 11.8 * syllables / len(words) - 15.59)


def _syllables(word: str) -> int:
    """Groups of vowels, less a silent final e."""
    return max(1, len(re.findall("[aeiouy]+", re.sub("(?<=[^aeioul])e$", "", word))))
