"""Shorten an abstract to the words that carry its meaning. The encoder's time goes by length."""

import re

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from screeners.interface import Document
from screeners.language import is_in_other_script

CONTENT_TOKENS = 112
"""Room for a title and most of an abstract's content words."""
_MAX_CHARACTERS = 4000
# All but spaces, punctuation and symbols: `\w` would drop the vowel signs of Hindi and Thai.
_WORD = re.compile(r"[^\s\x00-/:-@\[-`{-\xbf\u2010-\u2bff]+")
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u3040-\ud7af]")
_FEWEST_LETTERS_TO_MOVE = 20
_FILLERS = ENGLISH_STOP_WORDS - {"back", "fire", "side", "system", "thick", "thin"}


def condensed(document: Document) -> Document:
    """The whole title, and the abstract without English stop words, numbers and punctuation."""
    words = _WORD.findall(document.abstract[:_MAX_CHARACTERS])
    kept = (word for word in words if not _is_filler(word))
    return _latin_first(document.title, " ".join(kept))


def _latin_first(title: str, abstract: str) -> Document:
    """Other scripts take a token a letter, and would crowd out a translation that follows."""
    if len(_OTHER_SCRIPT.findall(title + abstract)) < _FEWEST_LETTERS_TO_MOVE:
        return Document(title, abstract)
    words = f"{title} {abstract}".split()
    return Document("", " ".join(sorted(words, key=is_in_other_script)))


def _is_filler(word: str) -> bool:
    # Capitals mark an acronym, such as ALL for a leukaemia.
    return word.isdecimal() or (word.lower() in _FILLERS and not (len(word) > 2 and word.isupper()))
