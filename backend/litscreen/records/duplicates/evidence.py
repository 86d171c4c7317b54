"""Whether two records agree on each field. True agrees, False conflicts, None cannot tell."""

import re
from enum import IntEnum

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from litscreen.records.duplicates.profile import Profile

_NOTICE = re.compile(
    r"\b(?:errat(?:um|a)|corrigend(?:um|a)|correction|retract(?:ion|ed)|withdrawn|addendum|reply"
    r"|response|comments?|commentary|letter|re|protocol|update|discussion|editorial|reprint)\b"
)
_NUMERAL = re.compile(r"\d+|\b(?:[ivx]{1,4}|one|two|three|four|first|second|third)\b")
_DIGITS = dict(
    zip(
        "i ii iii iv v vi one two three four first second third".split(),  # noqa: SIM905
        "1234561234123",
        strict=True,
    )
)
_SMALL_WORDS = {"a", "an", "the", "and", "of", "in", "on", "for", "to", "s", "r", "tm"}


class Titles(IntEnum):
    UNLIKE = 0
    ALIKE = 1
    """Close, but a word or number differs, as between companion papers."""
    EXTENDED = 2
    """One adds a subtitle, a translation or a note to the other."""
    SAME = 3
    """Apart from spelling."""


def compare_titles(a: str, b: str) -> Titles:
    if not a or not b:
        return Titles.UNLIKE
    packed_a, packed_b = a.replace(" ", ""), b.replace(" ", "")
    if packed_a == packed_b:
        return Titles.SAME
    shorter, longer = sorted((packed_a, packed_b), key=len)
    contained = len(shorter) >= 8 and (longer.startswith(shorter) or longer.endswith(shorter))
    if not contained and fuzz.ratio(packed_a, packed_b) < 80:
        return Titles.UNLIKE
    if _NOTICE.findall(a) != _NOTICE.findall(b):
        return Titles.ALIKE
    if _differ_in_spelling_only(a.split(), b.split()):
        return Titles.SAME
    return Titles.EXTENDED if contained else Titles.ALIKE


def _differ_in_spelling_only(a: list[str], b: list[str]) -> bool:
    a, b = ([_DIGITS.get(word, word) for word in title] for title in (a, b))
    start_a = start_b = 0
    for block in Indel.opcodes(a, b).as_matching_blocks():
        if not _same_words(a[start_a : block.a], b[start_b : block.b]):
            return False
        start_a, start_b = block.a + block.size, block.b + block.size
    return True


def _same_words(a: list[str], b: list[str]) -> bool:
    if "".join(a) == "".join(b):
        return True
    # "Hepatitis A" against "hepatitis B" is no dropped article.
    if not (a and b):
        return _SMALL_WORDS.issuperset(a + b)
    left, right = "".join(a), "".join(b)
    if _NUMERAL.findall(left) != _NUMERAL.findall(right) or min(len(left), len(right)) < 4:
        return False
    # Prefixes carry meaning: "male" and "female", "hypo" and "hyper", "able" and "unable".
    distance = Indel.distance(left, right)
    return distance == 1 or (distance == 2 and left[:5] == right[:5])


def authors_agree(a: Profile, b: Profile) -> bool | None:
    if not a.authors or not b.authors:
        return None
    fewer, more = sorted((a.authors, b.authors), key=len)
    others = {word for name in more for word in name.split()}
    others |= {name.replace(" ", "") for name in more}
    found = sum(_is_among(name, others) for name in fewer)
    return found * 2 > len(fewer)


def _is_among(name: str, others: set[str]) -> bool:
    parts = name.split()
    if parts[0] in others or parts[-1] in others or "".join(parts) in others:
        return True
    return any(fuzz.ratio(parts[0], other, score_cutoff=80) for other in others)


def journals_agree(a: Profile, b: Profile) -> bool | None:
    if not a.journal or not b.journal:
        return None
    if fuzz.ratio(a.journal.replace(" ", ""), b.journal.replace(" ", "")) >= 95:
        return True
    shorter, longer = sorted((a.journal.split(), b.journal.split()), key=lambda w: len("".join(w)))
    if len(shorter) == 1 and shorter[0] == "".join(word[0] for word in longer):
        return True
    remaining = iter(longer)
    if not all(any(_abbreviates(word, other) for other in remaining) for word in shorter):
        return False
    # "Diabetes" is not "Diabetes Care", but proceedings often carry a long tail.
    return len(shorter) == len(longer) or len(shorter) >= 3


def _abbreviates(a: str, b: str) -> bool:
    short, long = sorted((a, b), key=len)
    letters = iter(long)
    return short[0] == long[0] and all(letter in letters for letter in short)


def abstracts_agree(a: Profile, b: Profile) -> bool | None:
    if min(len(a.abstract), len(b.abstract)) < 100:
        return None
    length = min(len(a.abstract), len(b.abstract))
    similarity = fuzz.ratio(a.abstract[:length], b.abstract[:length])
    return True if similarity >= 90 else False if similarity < 70 else None


def pages_agree(a: Profile, b: Profile) -> bool | None:
    if not a.first_page or not b.first_page:
        return None
    if a.first_page == b.first_page:
        return True
    # An article that is numbered, not paged, is listed as 1-14 by some databases.
    return None if 1 in (a.first_page, b.first_page) else False


def equal(a: str | int, b: str | int) -> bool | None:
    return a == b if a and b else None
