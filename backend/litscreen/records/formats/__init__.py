"""Tell a file's format from its content, and parse it."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass

from litscreen.records import vocabulary
from litscreen.records.formats import pubmed_abstracts
from litscreen.records.formats.decoding import decode
from litscreen.records.formats.delimited import find_layout, parse_delimited
from litscreen.records.formats.dialects import DIALECTS
from litscreen.records.formats.jsonl import is_json, parse_json
from litscreen.records.formats.markup import SCHEMAS, parse_xml
from litscreen.records.formats.packing import OLD_OFFICE, ZIP, File, gunzipped
from litscreen.records.formats.raw import NoExportError, Notice, RawRecord
from litscreen.records.formats.tagged import parse_tagged

_HEAD = 200_000
"""Formats are told by how a record starts, so a long first record does not matter."""
_XML = re.compile(r"\s*<[?!A-Za-z]")
_BIBTEX = r"[ \t]*@\w+[ \t]*[{(]"
_DIALECT_OF = {dialect.sign: dialect for dialect in DIALECTS}


@dataclass(frozen=True)
class Parsed:
    format: str
    records: Iterator[RawRecord]
    names: vocabulary.Vocabulary | None = None
    """None for a table, whose column names choose it."""


def parse_file(file: File, notices: list[Notice]) -> tuple[Parsed, str]:
    """Its records, and the digest of its bytes."""
    data = file.read()
    digest = hashlib.sha256(data).hexdigest()[:16]
    data = gunzipped(data, file.unpacked)
    if data.startswith((ZIP, OLD_OFFICE)):
        # Imported here and below because each takes longer to load than a small file to read.
        from litscreen.records.formats.workbook import parse_workbook

        kind = "xlsx" if data.startswith(ZIP) else "xls"
        return Parsed(kind, parse_workbook(data, file.unpacked, notices)), digest
    text = decode(data, notices)
    del data
    text = _with_line_feeds(text).lstrip("\ufeff").rstrip("\x1a\0").replace("\0", " ")
    return _parse_text(text, notices), digest


def _with_line_feeds(text: str) -> str:
    if "\r" not in text:
        return text
    if "\r" not in (usual := text.replace("\r\n", "\n")):
        return usual
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _parse_text(text: str, notices: list[Notice]) -> Parsed:
    if not text or text.isspace():
        raise NoExportError("it is empty. Export the search again.")
    if is_json(text):
        return Parsed("jsonl", parse_json(text, notices))
    head = text[:_HEAD]
    if _XML.match(head):
        return _parse_xml(text, notices)
    found = _first_sign(head, *_DIALECT_OF, _BIBTEX)
    # PubMed's abstracts come last, since a numbered search history starts as they do.
    sign, line = found or _first_sign(head, pubmed_abstracts.SIGN) or ("", 0)
    layout = find_layout(text)
    # A table's cell may quote a tagged record, and a record's line may look like a header.
    if layout and (not sign or (layout.header_line < line and layout.score > 1)):
        name = "wos_tab" if layout.is_web_of_science else "csv"
        return Parsed(name, parse_delimited(text, layout, notices))
    if sign == _BIBTEX:
        from litscreen.records.formats.bibtex import parse_bibtex

        return Parsed("bibtex", parse_bibtex(text, notices), vocabulary.BIBTEX)
    if sign == pubmed_abstracts.SIGN:
        records = pubmed_abstracts.parse_abstracts(text, notices)
        return Parsed("pubmed_abstracts", records, vocabulary.MEDLINE)
    if dialect := _DIALECT_OF.get(sign):
        return Parsed(dialect.name, parse_tagged(text, dialect, notices), dialect.names)
    start = head.strip().partition("\n")[0][:60]
    raise NoExportError(
        f"it starts with {start!r}, as no known export does, and no row names a title or abstract "
        "column. Export the search as RIS, or name the columns Title and Abstract.",
        "line 1",
    )


def _first_sign(head: str, *signs: str) -> tuple[str, int] | None:
    """The sign that shows first, and on which line."""
    starts = [
        (match.start(), rank)
        for rank, sign in enumerate(signs)
        if (match := re.search(f"^(?:{sign})", head, re.MULTILINE))
    ]
    if not starts:
        return None
    start, rank = min(starts)
    return signs[rank], head.count("\n", 0, start) + 1


def _parse_xml(text: str, notices: list[Notice]) -> Parsed:
    for schema in SCHEMAS:
        if re.search(schema.sign, text):
            return Parsed(schema.name, parse_xml(text, schema, notices), schema.names)
    raise NoExportError(
        "it is a web page, or XML that none of PubMed, EndNote, EBSCO and ICTRP wrote. "
        "Export the search as RIS or, if the file opens in Excel, save it as .xlsx.",
        "line 1",
    )
