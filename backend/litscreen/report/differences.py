"""Where two texts differ, word by word."""

import re
from difflib import SequenceMatcher
from itertools import groupby

Pieces = list[tuple[str, bool]]
"""A whole text, each piece with whether the other text lacks it."""
_TOKEN = re.compile(r"\w+|\W")
_TELLING = re.compile(r"[^\W_]|[<>≤≥=≠+±%]")
_MOST_WORDS = 1500
"""The comparison is quadratic, so what follows these is left unmarked."""


def differences(first: str, second: str) -> tuple[Pieces, Pieces]:
    """Case and punctuation are no difference, but "<65" and ">65" are."""
    tokens = [_TOKEN.findall(text) for text in (first, second)]
    places = [[i for i, t in enumerate(each) if _TELLING.match(t)][:_MOST_WORDS] for each in tokens]
    a, b = ([each[i].casefold() for i in own] for each, own in zip(tokens, places, strict=True))
    marked: list[set[int]] = [set(), set()]
    for tag, *bounds in SequenceMatcher(None, a, b, autojunk=False).get_opcodes():
        for side, (start, end) in enumerate((bounds[:2], bounds[2:])):
            if tag != "equal" and end > start:
                marked[side].update(range(places[side][start], places[side][end - 1] + 1))
    return _pieces(tokens[0], marked[0]), _pieces(tokens[1], marked[1])


def _pieces(tokens: list[str], marked: set[int]) -> Pieces:
    runs = groupby(range(len(tokens)), marked.__contains__)
    return [("".join(tokens[i] for i in run), differs) for differs, run in runs]
