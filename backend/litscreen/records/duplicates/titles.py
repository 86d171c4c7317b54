"""How close two titles are."""

import re
from enum import IntEnum

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA, Indel

from litscreen.records.duplicates.spelling import without_markup, words

_LANGUAGE = r"(?:\w+(?:ish|ese|ian)|french|german|dutch|czech|korean|hebrew|greek)"
_IN_BRACKETS = re.compile(
    rf"[\[(](?:(?:review|\d+ refs|(?:article )?in {_LANGUAGE}|(?:structured|provisional) abstract"
    r"|references|(?:(?:published )?erratum(?: appears)?|retraction|comment) in[^\]]*)(?:[\])]|$)"
    rf"|(?:abstract[^\]]*|see comments?|letter|comment|editorial|{_LANGUAGE})\]"
    r"|(?<=\w\()(?:r|tm)\)|(?<= - \[)(?!part|protocol|errat|corr|retract|reply|update)[a-z]+\]$)"
)
_NOTES = (
    _IN_BRACKETS,
    *map(re.compile, ("horizontal ellipsis", r" la: \w{3}$", r"\A[\w ]{1,15} \.\.\. ")),
)
"""What databases add to a title. As one pattern they would be far slower to find."""
_SIGNS = {
    **dict.fromkeys(("+/-", "±"), " plus or minus "),
    **dict.fromkeys("<≤", " below "),
    **dict.fromkeys(">≥", " above "),
    **dict.fromkeys("'’", ""),
    "+": " plus ",
}
_SIGN = re.compile(r"[+±'’<≤>≥](?:(?<=\+)/-|(?<![<≤>≥])|(?==? ?\d))")
"""Punctuation with a meaning: "HER2+" is not "HER2-", and "<75" is not ">75".

It opens on one set of characters, which is found several times faster than three branches.
"""
_DIGIT_RUN = re.compile(r"\d+")
_FIRST_CJK = "\u2e80"
_NOTICE = re.compile(
    r"\b(?:errat(?:um|a)|corrigend(?:um|a)|correction|retract(?:ion|ed)|withdrawn|addendum|reply"
    r"|response|comments?|commentary|letter|re|protocol|update|discussion|editorial|reprint)\b"
)
_NUMERAL = re.compile(r"\d+|\b(?:[ivx]{1,4}|one|two|three|four|first|second|third)\b")
_NARROWING = re.compile(r"(?:part|[ivx]+|\d+(?= )|in|with|without|after|among|and|non|no)\b")
"""What follows "Ginger for nausea" to make it another study, not a subtitle."""
_DIGITS = dict(
    zip(
        "i ii iii iv v vi one two three four first second third".split(),  # noqa: SIM905
        "1234561234123",
        strict=True,
    )
)
_SMALL_WORDS = {"an", "the", "and", "of", "in", "on", "for", "to"}
_ONE_SPELLING = (
    (re.compile(r"[ao]e"), "e"),
    (re.compile(r"(?<=[a-z]{2})our"), "or"),
    (re.compile(r"z"), "s"),
    (re.compile(r"ph"), "f"),
    (re.compile(r"(?<=[tb])re(?=s?$)"), "er"),
    (re.compile(r"mme(?=s?$)"), "m"),
    (re.compile(r"([a-z])\1|(?<=[a-z]{3})s$"), r"\1"),
)
"""British and American spelling, doubled letters and plurals."""


class Titles(IntEnum):
    UNLIKE = 0
    RELATED = 1
    """As close as two translations of one title."""
    ALIKE = 2
    """Close, but a word or number differs, as between companion papers."""
    EXTENDED = 3
    """One adds a subtitle, a translation or a note to the other."""
    MISSPELT = 4
    """A letter apart, which may be a slip or another drug."""
    SAME = 5
    """Apart from accepted ways to spell a word."""


def comparable(title: str) -> str:
    """Lower-case words with one space between them."""
    plain = without_markup(title.lower())
    for note in _NOTES:
        plain = note.sub(" ", plain)
    return " ".join(words(_SIGN.sub(lambda sign: _SIGNS[sign[0]], plain)))


def compare_titles(a: str, b: str) -> Titles:
    if not a or not b:
        return Titles.UNLIKE
    if a == b or _differ_in_spaces(a, b):
        return Titles.SAME
    shorter, longer = sorted((a, b), key=len)
    contained = len(shorter) >= 8 and (
        longer.startswith(f"{shorter} ") or longer.endswith(f" {shorter}")
    )
    if not contained and (similarity := fuzz.ratio(a.replace(" ", ""), b.replace(" ", ""))) < 80:
        return Titles.RELATED if similarity >= 60 else Titles.UNLIKE
    if _NOTICE.findall(a) == _NOTICE.findall(b):
        closeness = _least_close_words(a, b)
        if closeness > Titles.ALIKE:
            return closeness
    rest = longer.removeprefix(shorter).removesuffix(shorter).strip()
    is_another_work = _NARROWING.match(rest) or _NOTICE.match(rest)
    return Titles.EXTENDED if contained and not is_another_work else Titles.ALIKE


def _differ_in_spaces(a: str, b: str) -> bool:
    """A dose of 2.4 is not one of 24."""
    same_letters = a.replace(" ", "") == b.replace(" ", "")
    return same_letters and _DIGIT_RUN.findall(a) == _DIGIT_RUN.findall(b)


def in_other_words(a: str, b: str) -> bool:
    """Whether titles share as few words as those in two languages do."""
    ours, theirs = set(a.split()), set(b.split())
    return max(a + b) < _FIRST_CJK and len(ours & theirs) * 4 <= min(len(ours), len(theirs))


def _least_close_words(first: str, second: str) -> Titles:
    a, b = (
        [_DIGITS.get(word, word) for word in title.removeprefix("a ").split()]
        for title in (first, second)
    )
    closeness = Titles.SAME
    start_a = start_b = 0
    for block in Indel.opcodes(a, b).as_matching_blocks():
        closeness = min(closeness, _compare_words(a[start_a : block.a], b[start_b : block.b]))
        start_a, start_b = block.a + block.size, block.b + block.size
    return closeness


def _compare_words(a: list[str], b: list[str]) -> Titles:
    if not (a and b):
        # "A" may be a dropped article, or the A of "vitamin A".
        rest = set(a + b) - _SMALL_WORDS
        return Titles.SAME if not rest else Titles.MISSPELT if rest == {"a"} else Titles.ALIKE
    if _differ_in_spaces(" ".join(a), " ".join(b)):
        return Titles.SAME
    left, right = "".join(a), "".join(b)
    # In Chinese or Japanese, one character is a word.
    if max(left + right) >= _FIRST_CJK or min(len(left), len(right)) < 4:
        return Titles.ALIKE
    if _NUMERAL.findall(" ".join(a)) != _NUMERAL.findall(" ".join(b)):
        return Titles.ALIKE
    if _respelt(a) == _respelt(b):
        return Titles.SAME
    # Prefixes carry meaning: "typical" and "atypical".
    return (
        Titles.MISSPELT if OSA.distance(left, right) == 1 and left[0] == right[0] else Titles.ALIKE
    )


def _respelt(words: list[str]) -> str:
    for pattern, replacement in _ONE_SPELLING:
        words = [pattern.sub(replacement, word) for word in words]
    return "".join(words)
