"""Wording that every layer needs."""

from collections.abc import Iterable, Sequence

from screeners.errors import ScreeningError


def count(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def listed(items: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def capital(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the rest as it is."""
    return text[0].upper() + text[1:]


def checked_lines(
    lines: Iterable[str], noun: str, plural: str, most: int, longest: int
) -> tuple[str, ...]:
    """A list that someone typed, without blanks and repeats."""
    kept = tuple(dict.fromkeys(filter(None, (" ".join(line.split()) for line in lines))))
    if not 1 <= len(kept) <= most:
        raise ScreeningError(f"Give 1 to {most} {plural}, one on each line.")
    if len(line := max(kept, key=len)) > longest:
        raise ScreeningError(f"A {noun} may have {longest} characters. Shorten “{line[:40]}…”.")
    return kept
