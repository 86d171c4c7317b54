"""How text survives a spreadsheet. Writing and reading are side by side so that they agree."""

import re

MAX_CELL_CHARACTERS = 32_000
"""Excel cuts a cell at 32,767 UTF-16 units."""
CONTINUED = re.compile(r"(.+) \(continued \d+\)", re.DOTALL)

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"-\d+(?:\.\d+)?")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


def protect(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unprotect(cell: str) -> str:
    if cell.startswith("'") and _FORMULA.match(cell):
        return cell[1:]
    # EBSCO writes ="0123" to keep Excel from taking it for a number.
    if cell.startswith('="') and (match := _TEXT_FORMULA.fullmatch(cell)):
        return match[1]
    return cell


def split_long(name: str, text: str) -> dict[str, str]:
    """Spread text over as many columns as it needs."""
    size = MAX_CELL_CHARACTERS
    if max(text, default="") > "\uffff":
        size //= 2
    parts, start = [], 0
    while start < len(text):
        end = start + size
        if end < len(text):
            # A cell loses its leading spaces, so none may start with one.
            end = start + (len(text[start + 1 : end + 1].rstrip()) or size)
        parts.append(text[start:end])
        start = end
    return {f"{name} (continued {n})" if n else name: part for n, part in enumerate(parts)}
