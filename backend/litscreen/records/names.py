"""Author lists, which every database punctuates in its own way."""

import re

_AFTER_INITIALS = re.compile(r"(?<=\b[A-Z]\.)(?=[^\W\d_]{2}|[A-Z]')")
_ENDS_IN_INITIALS = re.compile(r"\S.* (?:[A-Z][.-]*){1,4}$")
_STARTS_WITH_INITIALS = re.compile(
    r"(?:[A-Z][.-]* ?){1,3} [^\W\d_][^,]{1,40}, (?:[A-Z][.-]* ?){1,3} \w\w"
)


def split_authors(authors: str) -> list[str]:
    if ";" in authors:
        names = authors.split(";")
    elif " and " in authors:
        names = authors.split(" and ")
    elif _ENDS_IN_INITIALS.match(authors[:200].partition(",")[0]):
        # "Yang Z., Jiang B.", and "Yang Z.Jiang B." where the separators were lost.
        names = [name for part in authors.split(",") for name in _AFTER_INITIALS.split(part)]
    elif _STARTS_WITH_INITIALS.match(authors):
        # Google Scholar's "Z Yang, B Jiang".
        names = authors.split(",")
    elif authors.count(",") > 2:
        names = re.split(r"(?<=\.),", authors) if ".," in authors else authors.split(",")
    else:
        names = _AFTER_INITIALS.split(authors)
    return [name.strip() for name in names if name.strip()]
