"""RIS that reference managers and screening tools read."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, BinaryIO

from litscreen.records import vocabulary
from litscreen.records.assembly import as_list, as_text
from litscreen.records.imported import (
    ASREVIEW_LABEL,
    ASREVIEW_NOTES,
    DECISION,
    KEYWORD,
    OTHER_FIELDS,
)
from litscreen.records.names import split_authors
from litscreen.records.record import Record

_TAG = re.compile(r"[A-Z][A-Z0-9]")
_TAGS = {
    name: vocabulary.RIS.names[name] for name in ("notes", "url", "issn", "language", "publisher")
}
_RESERVED = {"TY", "ER", "ID", "TI", "AB", "AU", "PY", "T2", "VL", "IS", "SP", "EP", "DO"}
_RESERVED |= {"JF", "JO"}  # These would be read as the journal, in place of T2.
_RIS_TYPE = re.compile(r"[A-Z]{3,7}")
_TYPES = {
    "CHAP": "section|chapter|incollection|inbook",
    "CONF": "conference|proceedings",
    "THES": "thesis|dissertation",
    "RPRT": "^(?:tech)?report$",
    "BOOK": "^(?:edited )?book$",
}
_PAGE_RANGE = re.compile(r"(\w+)-(\w+)")


def write_ris(
    file: BinaryIO, records: Sequence[Record], added: Sequence[Mapping[str, Any]]
) -> None:
    for record, columns in zip(records, added, strict=True):
        # A value is kept on one line, where no part of it can be taken for a tag.
        values = ((tag, " ".join(text.split())) for tag, text in _tagged(record, columns))
        lines = [f"{tag}  - {text}\r\n" for tag, text in values if text]
        file.write("".join([*lines, "ER  - \r\n\r\n"]).encode(errors="replace"))


def _tagged(record: Record, columns: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    fields = {name: value for name, value in record.fields.items() if name not in columns}
    yield "TY", _take_type(fields)
    yield "ID", str(record.id)
    yield "TI", record.title
    yield from (("AU", author) for author in split_authors(record.authors))
    yield from (("PY", record.year), ("T2", record.journal), ("VL", record.volume))
    yield "IS", record.issue
    pages = _PAGE_RANGE.fullmatch(record.pages)
    yield from zip(("SP", "EP"), pages.groups() if pages else [record.pages], strict=False)
    yield from (("DO", record.doi), ("AB", record.abstract))
    if "AN" not in fields:
        # Where EndNote and Covidence look for a PubMed id.
        yield "AN", as_text(fields.get("pmid"))
    keywords = fields.pop("keywords", None)
    for keyword in keywords.split(";") if isinstance(keywords, str) else as_list(keywords):
        yield "KW", keyword
    # ASReview takes the first note that names a label, so these come before the record's own.
    yield from _decision(columns)
    others = {name: value for name, value in columns.items() if not name.startswith("litscreen_")}
    others.pop(ASREVIEW_LABEL, None)
    for name, value in fields.items():
        if name in _TAGS or (_TAG.fullmatch(name) and name not in _RESERVED):
            yield from ((_TAGS.get(name, name), text) for text in as_list(value))
        else:
            others[name] = value
    if others:
        yield "N1", _note(OTHER_FIELDS, others)


def _decision(columns: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if DECISION in columns:
        yield "KW", f"{KEYWORD}{columns[DECISION]}"
        yield "N1", ASREVIEW_NOTES[columns.get(ASREVIEW_LABEL)]
    for name, value in columns.items():
        if name.startswith("litscreen_") and as_text(value):
            yield "N1", _note(name, value)


def _note(name: str, value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=float)
    # Escapes keep runs of white space, and hide markup from managers that hold notes as HTML.
    return f"{name}: " + re.sub(r"[^\S ]|(?<= ) |<", lambda m: f"\\u{ord(m[0]):04x}", text)


def _take_type(fields: dict[str, Any]) -> str:
    kind = as_text(fields.get("type"))
    if _RIS_TYPE.fullmatch(kind):
        return as_text(fields.pop("type"))
    return next((tag for tag, words in _TYPES.items() if re.search(words, kind.lower())), "JOUR")
