"""The nested JSON of Zotero (CSL), OpenAlex and Crossref, brought to the shape of a table's row."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from litscreen.records.columns import header_score
from litscreen.records.formats.raw import RawRecord, check_record_size, storable

_WRAPPERS = ("results", "items", "message", "data", "records", "references", "works")
_PATHS = {
    "authors": ("authorships", "author", "display_name"),
    "journal": ("primary_location", "source", "display_name"),
    "journal name": ("host_venue", "display_name"),
    "volume": ("biblio", "volume"),
    "issue": ("biblio", "issue"),
    "first page": ("biblio", "first_page"),
    "last page": ("biblio", "last_page"),
    "pmid": ("ids", "pmid"),
    "index keywords": ("mesh", "descriptor_name"),
}
"""Where a field lies. The object that holds it is kept too."""
_NAMED_THINGS = ("author", "authors", "keywords", "journal")
INVERTED_ABSTRACT = "abstract_inverted_index"
_POSITION = re.compile(r"[0-9]{1,9}(?:\.0)?")


def wrapped_records(values: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The records inside the answer of an API. None if the object is a record itself."""
    wrappers = [inner for name, inner in values.items() if name.lower() in _WRAPPERS]
    if not wrappers or header_score(values):
        return None
    for inner in wrappers:
        if isinstance(inner, list) and all(isinstance(item, dict) for item in inner):
            return inner if any(map(header_score, inner)) else None
        if isinstance(inner, dict):
            return [inner] if header_score(inner) else wrapped_records(inner)
    return None


def flat_record(values: dict[str, Any], place: str) -> RawRecord:
    flat = dict(values)
    for name, path in _PATHS.items():
        if path[0] in values and not values.get(name) and (found := _at(values, path)):
            flat[name] = found
    for name in _NAMED_THINGS:
        if name in values:
            flat[name] = _named(flat[name])
    if isinstance(issued := values.get("issued"), dict):
        flat["issued"] = _date(issued)
    return with_abstract(RawRecord(place, flat))


def with_abstract(record: RawRecord, name: str = INVERTED_ABSTRACT) -> RawRecord:
    """OpenAlex gives each word of an abstract with its positions, in a table as one text."""
    index = record.values.get(name)
    if not index or record.values.get("abstract"):
        return record
    if isinstance(index, str):
        index = _parsed(index)
    if isinstance(index, dict):
        record.values["abstract"] = storable(_in_order(index, record.place))
        del record.values[name]
    return record


def _parsed(text: str) -> Any:
    """JSON, or what pandas writes for a dictionary."""
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(text)
    return None


def _at(value: Any, path: tuple[str, ...]) -> Any:
    if not path:
        return value
    if isinstance(value, list):
        return [found for item in value if (found := _at(item, path))]
    return _at(value.get(path[0]), path[1:]) if isinstance(value, dict) else None


def _named(value: Any) -> Any:
    if isinstance(value, list):
        return [_named(item) for item in value]
    if not isinstance(value, dict):
        return value
    surname = _joined(" ", value.get("non-dropping-particle"), value.get("family"))
    whole = value.get("literal") or value.get("display_name") or value.get("name")
    return _joined(", ", surname, value.get("given")) or whole or value


def _joined(separator: str, *parts: Any) -> str:
    return separator.join(str(part) for part in parts if part)


def _date(issued: dict[str, Any]) -> Any:
    dates = issued.get("date-parts")
    if isinstance(dates, list) and dates and isinstance(dates[0], list):
        return _joined("-", *dates[0])
    return issued.get("literal") or issued.get("raw") or issued


def _in_order(index: dict[str, Any], place: str) -> str:
    placed = sorted(
        (float(position), str(word))
        for word, positions in index.items()
        for position in (positions if isinstance(positions, list) else ())
        if _POSITION.fullmatch(str(position))
    )
    check_record_size(sum(len(word) + 1 for _, word in placed), place)
    return " ".join(word for _, word in placed)
