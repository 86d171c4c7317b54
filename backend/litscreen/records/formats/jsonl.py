"""JSON Lines, and the same objects in one JSON array or in the answer of an API."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from litscreen.records.formats.nested import flat_record, with_abstract, wrapped_records
from litscreen.records.formats.raw import (
    FormatError,
    Notice,
    RawRecord,
    check_record_size,
    storable,
)
from litscreen.records.limits import MAX_JSON_DEPTH

_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")
_REMARK = re.compile(r"(?:#|//|```).*")
_START = re.compile(rf'\s*+(?:{_REMARK.pattern}+\s*+)*+(?:\[\s*)?\{{\s*["}}]')
_UNSTORABLE_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_NESTED = {list, dict}


def _finite(number: str) -> float | None:
    value = float(number)
    return value if math.isfinite(value) else None


DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite, strict=False)


def is_json(text: str) -> bool:
    return bool(_START.match(text))


def parse_json(text: str, notices: list[Notice]) -> Iterator[RawRecord]:
    line, counted, end = 1, 0, 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and (start := gap.end()) < len(text):
        line += text.count("\n", counted, start)
        counted, place = start, f"line {line}"
        if remark := _REMARK.match(text, start):
            notices.append(Notice(place, "skipped a comment", remark[0]))
            end = remark.end()
            continue
        try:
            values, end = DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too deeply nested, or a number is too long")
            raise FormatError(
                f"this is not valid JSON ({cause.removesuffix(' at')}). "
                "Mend the line or export the file again.",
                place,
            ) from error
        if not isinstance(values, dict):
            raise FormatError('a record must be a JSON object, such as {"title": "…"}.', place)
        if _NESTED.isdisjoint(map(type, values.values())):
            check_record_size(end - start, place)
            unstorable = _UNSTORABLE_ESCAPE.search(text, start, end)
            flat = storable_json(values, place) if unstorable else values
            yield with_abstract(RawRecord(place, flat))
        else:
            yield from _nested_records(storable_json(values, place), end - start, place)


def _nested_records(values: dict[str, Any], characters: int, place: str) -> Iterator[RawRecord]:
    if (items := wrapped_records(values)) is None:
        check_record_size(characters, place)
        yield flat_record(values, place)
    for number, item in enumerate(items or (), 1):
        record = flat_record(item, f"{place}, item {number}")
        check_record_size(len(str(item)), record.place)
        yield record


def storable_json(value: Any, place: str, depth: int = 0) -> Any:
    if depth > MAX_JSON_DEPTH:
        raise FormatError(f"values are nested more than {MAX_JSON_DEPTH} deep.", place)
    if isinstance(value, dict):
        return {storable(k): storable_json(v, place, depth + 1) for k, v in value.items()}
    if isinstance(value, list):
        return [storable_json(item, place, depth + 1) for item in value]
    return storable(value) if isinstance(value, str) else value
