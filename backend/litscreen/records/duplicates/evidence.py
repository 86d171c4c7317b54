"""Whether two records agree on each field. True agrees, False conflicts, None cannot tell."""

import re
from enum import IntEnum

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel
from rapidfuzz.utils import default_process

from litscreen.records.duplicates.profile import Profile

_NOTICE = re.compile(
    r"\b(?:errat(?:um|a)|corrigend(?:um|a)|correction|retract(?:ion|ed)|withdrawn|addendum|reply"
    r"|response|comments?|commentary|letter|re|protocol|update|discussion|editorial|reprint)\b"
)
_NUMERAL = re.compile(r"\d+|\b(?:[ivx]{1,4}|one|two|three|four|first|second|third)\b")
_NARROWING = re.compile(r"(?:part|[ivx]+|\d|in|with|without|after|among|and|non|no)\b")
"""What follows "Ginger for nausea" to make it another study, not a subtitle."""
_DIGITS = dict(
    zip(
        "i ii iii iv v vi one two three four first second third".split(),  # noqa: SIM905
        "1234561234123",
        strict=True,
    )
)
_ABSTRACT_COMPARED = 3000
_SMALL_WORDS = {"a", "an", "the", "and", "of", "in", "on", "for", "to", "s", "r", "tm"}


class Titles(IntEnum):
    UNLIKE = 0
    RELATED = 1
    """As close as two translations of one title."""
    ALIKE = 2
    """Close, but a word or number differs, as between companion papers."""
    EXTENDED = 3
    """One adds a subtitle, a translation or a note to the other."""
    SAME = 4
    """Apart from spelling."""


def compare_titles(a: str, b: str) -> Titles:
    if not a or not b:
        return Titles.UNLIKE
    packed_a, packed_b = a.replace(" ", ""), b.replace(" ", "")
    if packed_a == packed_b:
        return Titles.SAME
    shorter, longer = sorted((a, b), key=len)
    contained = len(shorter) >= 8 and (
        longer.startswith(f"{shorter} ") or longer.endswith(f" {shorter}")
    )
    if not contained and (similarity := fuzz.ratio(packed_a, packed_b)) < 80:
        return Titles.RELATED if similarity >= 60 else Titles.UNLIKE
    if _NOTICE.findall(a) != _NOTICE.findall(b):
        return Titles.ALIKE
    if _differ_in_spelling_only(a.split(), b.split()):
        return Titles.SAME
    narrowed = _NARROWING.match(longer.removeprefix(shorter).removesuffix(shorter).strip())
    return Titles.EXTENDED if contained and not narrowed else Titles.ALIKE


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
    # Prefixes carry meaning: "hypo" and "hyper", "typical" and "atypical".
    distance = Indel.distance(left, right)
    return (distance == 1 and left[0] == right[0]) or (distance == 2 and left[:5] == right[:5])


def authors_agree(a: Profile, b: Profile) -> bool | None:
    if not a.authors or not b.authors:
        return None
    fewer, more = sorted((a.authors, b.authors), key=len)
    others = {word for name in more for word in name.split()}
    others |= {name.replace(" ", "") for name in more}
    found = [_is_among(name, others) for name in fewer]
    # The first author counts twice.
    return (sum(found) + found[0]) * 2 > len(found) + 1


def _is_among(name: str, others: set[str]) -> bool:
    parts = name.split()
    if parts[0] in others or parts[-1] in others or "".join(parts) in others:
        return True
    # Trial registers put the trial's number here, and numbers are not misspelt.
    return parts[0].isalpha() and any(
        fuzz.ratio(parts[0], other, score_cutoff=80) for other in others
    )


def journals_agree(a: Profile, b: Profile) -> bool | None:
    if not a.journal or not b.journal:
        return None
    if fuzz.ratio(a.journal.replace(" ", ""), b.journal.replace(" ", "")) >= 95:
        return True
    shorter, longer = sorted((a.journal.split(), b.journal.split()), key=lambda w: len("".join(w)))
    if len(shorter) >= 4 and len(set(shorter) - set(longer)) <= 1 and "conference" in shorter:
        return True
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


def abstract_similarity(a: Profile, b: Profile) -> float | None:
    """From 0 to 100, over the length of the shorter: databases cut abstracts and add notices."""
    if not a.abstract or not b.abstract:
        return None
    left, right = (
        default_process(p.abstract[:_ABSTRACT_COMPARED]).replace(" ", "") for p in (a, b)
    )
    length = min(len(left), len(right))
    return fuzz.ratio(left[:length], right[:length]) if length else None


def pages_agree(a: Profile, b: Profile) -> bool | None:
    if not a.first_page or not b.first_page:
        return None
    if 1 not in (a.first_page, b.first_page) or a.in_supplement or b.in_supplement:
        return a.first_page == b.first_page
    # An article that is numbered, not paged, is listed as 1-14 by some databases.
    return (
        True
        if a.page_count > 1 and (a.first_page, a.last_page) == (b.first_page, b.last_page)
        else None
    )


def identifiers_agree(a: Profile, b: Profile) -> bool | None:
    pmid = equal(a.pmid, b.pmid)
    return equal(a.doi, b.doi) if pmid is None else pmid


def equal(a: str | int, b: str | int) -> bool | None:
    return a == b if a and b else None
