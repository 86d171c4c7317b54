"""Whether two author lists name the same people."""

import re
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from litscreen.records.duplicates.spelling import words
from litscreen.records.names import split_authors

_COMPARED = 12
_FIRST_SURNAME = 12
_SHORTEST_MISSPELT = 6
"""Shorter names that are a letter apart, such as Wang and Yang, are two names."""
_FILLERS = {"jr", "sr", "et", "al", "anonymous", "anon", "unknown", "null", "authorship"}
_INITIALS = re.compile(r"(?<=\s)[A-Z]{2,3}\b|^[A-Z]{2,3}(?= [A-Z][a-z])")
_GROUP = re.compile(
    r"\b(?:groups?|grp|collaborat\w+|investigators|consortium|committee|trialists|network|team"
    r"|society|association|organi[sz]ation|task force|working party|institutes?|cent(?:er|re)s?"
    r"|council|academy|college)\b|[作究题]组"
)
"""In lower case, which is searched several times faster."""
_IN_ANY_GROUP = {"the", "of", "for", "and", "study", "trial", "research", "working", "writing"}


class Name(NamedTuple):
    words: tuple[str, ...]
    """Surnames and given names, which databases put in either order."""
    initials: str
    is_group: bool = False


def names_of(authors: str) -> tuple[Name, ...]:
    if authors[:_FIRST_SURNAME].count("?") > 1:
        # A database has lost the accented letters of the name that counts most.
        return ()
    if not _GROUP.search(authors.lower()):
        names = [*map(_person, split_authors(authors)[:_COMPARED])]
    else:
        texts = (
            split_authors(authors)[:_COMPARED] if "," in authors or ";" in authors else [authors]
        )
        names = [_group(text) if _GROUP.search(text.lower()) else _person(text) for text in texts]
    return tuple([name for name in names if name.words])


def _group(text: str) -> Name:
    name = words(_GROUP.sub("", text.lower()))
    return Name(tuple(word for word in name if word not in _IN_ANY_GROUP), "", True)


@lru_cache(maxsize=2**14)
def _person(text: str) -> Name:
    text = _INITIALS.sub(lambda match: " ".join(match[0]), text.replace("?", ""))
    parts = [word for word in words(text) if word not in _FILLERS]
    whole = tuple(word for word in parts if len(word) > 1 or word >= "\u2e80")
    return Name(whole, "".join(word for word in parts if word not in whole))


def authors_agree(a: tuple[Name, ...], b: tuple[Name, ...]) -> bool | None:
    """None too for a group against its members, and for lists that only start alike."""
    if a and a == b:
        return True
    for is_group in (False, True):
        lists = ([name for name in names if name.is_group == is_group] for names in (a, b))
        fewer, more = sorted(lists, key=len)
        if len(fewer) == 1:
            # A letter's author may also be among those who reply.
            return _same_name(fewer[0], more[0])
        if fewer:
            found = [n in more or any(_same_name(n, other) for other in more) for n in fewer]
            # The first author counts twice.
            if (sum(found) + found[0]) * 2 > len(found) + 1:
                return True
            return None if fewer[:2] == more[:2] else False
    return None


def _same_name(a: Name, b: Name) -> bool:
    if a == b or "".join(a.words) == "".join(b.words):
        return not (a.initials and b.initials) or not set(a.initials).isdisjoint(b.initials)
    if a.is_group:
        return set(a.words) <= set(b.words) or set(b.words) <= set(a.words)
    if len(rest_a := _unshared(a, b)) == len(a.words) + len(a.initials):
        return False
    rest_b = _unshared(b, a)
    return not (rest_a and rest_b) or any(
        x.startswith(y) or y.startswith(x) for x in rest_a for y in rest_b
    )


def _unshared(name: Name, other: Name) -> list[str]:
    own = [w for w in name.words if not any(_same_word(w, theirs) for theirs in other.words)]
    return [*own, *name.initials]


def _same_word(a: str, b: str) -> bool:
    if a == b:
        return True
    may_be_misspelt = max(len(a), len(b)) >= _SHORTEST_MISSPELT and a[0] == b[0] and a.isalpha()
    return may_be_misspelt and OSA.distance(a, b, score_cutoff=1) <= 1
