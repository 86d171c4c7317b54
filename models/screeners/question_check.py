"""Describe a review question, and advise only what was measured to improve the ranking."""

import re
from dataclasses import asdict, dataclass

from screeners.features.criteria import split_criteria
from screeners.features.pico import pico_of
from screeners.features.terms import words_of
from screeners.interface import Question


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
    return [
        f"Question: {profile.words} words, reading grade {profile.grade:.0f}. "
        f"Seems to name: {', '.join(profile.elements) or 'no PICO element'}. "
        f"Exclusions stated: {profile.exclusions or 'none'}."
    ]


def _reading_grade(text: str, words: list[str]) -> float:
    if not words:
        return 0.0
    sentences = len(re.split(r"[.?!]\s+(?=[A-Z])", text))
    syllables = sum(map(_syllables, words))
    return max(0.0, 0.39 * len(words) / sentences + 11.8 * syllables / len(words) - 15.59)


def _syllables(word: str) -> int:
    """Groups of vowels, less a silent final e."""
    return max(1, len(re.findall("[aeiouy]+", re.sub("(?<=[^aeioul])e$", "", word))))
