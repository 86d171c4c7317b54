"""Tell a file's format from its content, and parse it."""

import gzip
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import chardet

from litscreen.records import vocabulary
from litscreen.records.formats import tagged
from litscreen.records.formats.delimited import find_layout, parse_delimited
from litscreen.records.formats.jsonl import is_json, parse_json
from litscreen.records.formats.markup import parse_endnote_xml, parse_pubmed_xml
from litscreen.records.formats.raw import FormatError, Notice, RawRecord, check_file_size
from litscreen.records.limits import MAX_FILE_BYTES

_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "gb18030", "cp932", "cp949"),
)
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_HEAD = 200_000
"""Formats are told by how a record starts, so a long first record does not matter."""

_XML = re.compile(r"\s*<[?!A-Za-z]")
_SIGNS = {
    "ris": r"TY  -(?:\s|$)",
    "loose ris": r"[ \t]*TY[ \t]+-",
    "untyped ris": r"(?:TI|T1)  - (?=(?:.*\n){1,300}?ER  -)",
    "medline": r"PMID- *\d",
    "wos_plain": r"PT [A-Z]\w*[ \t]*\n[A-Z][A-Z0-9] ",
    "ovid": r"<\d+\.? ?>\s*\n(?!TY)[A-Z]{2} {1,2}- ",
    "endnote_tagged": r"%0 \w",
    "bibtex": r"[ \t]*@\w+[ \t]*[{(]",
}
_TAGGED = {
    "ris": ("ris", tagged.RIS, vocabulary.RIS),
    "loose ris": ("ris", tagged.LOOSE_RIS, vocabulary.RIS),
    "untyped ris": ("ris", tagged.RIS, vocabulary.RIS),
    "medline": ("medline", tagged.MEDLINE, vocabulary.MEDLINE),
    "wos_plain": ("wos_plain", tagged.WEB_OF_SCIENCE, vocabulary.WEB_OF_SCIENCE),
    "ovid": ("ovid", tagged.OVID, vocabulary.OVID),
    "endnote_tagged": ("endnote_tagged", tagged.ENDNOTE_TAGGED, vocabulary.ENDNOTE_TAGGED),
}


@dataclass(frozen=True)
class Parsed:
    format: str
    records: Iterator[RawRecord]
    names: vocabulary.Vocabulary | None = None
    """None for a table, whose column names choose it."""


def parse_file(path: Path, notices: list[Notice]) -> Parsed:
    data = _read_bytes(path)
    if data.startswith(b"PK\x03\x04"):
        # Imported here and below because each takes longer to load than a small file to read.
        from litscreen.records.formats.workbook import parse_workbook

        return Parsed("xlsx", parse_workbook(data, notices))
    if data.startswith(_OLD_EXCEL):
        raise FormatError(
            "it is an old or password-protected Office file. Save it as .xlsx or CSV."
        )
    text = _decode(data, notices)
    del data
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = text.lstrip("\ufeff").rstrip("\x1a\0").replace("\0", " ")
    return _parse_text(text, notices)


def _decode(data: bytes, notices: list[Notice]) -> str:
    found = chardet.detect(data, max_bytes=MAX_FILE_BYTES, include_encodings=_ENCODINGS)
    encoding = found["encoding"] or "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise FormatError(
            "it is not a text file, or is cut short. Export the search again, as RIS.",
            f"byte {error.start + 1:,}",
        ) from error
    if not encoding.lower().startswith("utf") and not text.isascii():
        what = f"read as {encoding}; if accents look wrong, save the file as UTF-8"
        notices.append(Notice("not UTF-8", what))
    return text


def _read_bytes(path: Path) -> bytes:
    check_file_size(path.stat().st_size)
    with path.open("rb") as file:
        packed = file.peek(2).startswith(b"\x1f\x8b")
        try:
            data = (gzip.GzipFile(fileobj=file) if packed else file).read(MAX_FILE_BYTES + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise FormatError(f"it is a damaged gzip file ({error}). Copy it again.") from error
    check_file_size(len(data))
    return data


def _parse_text(text: str, notices: list[Notice]) -> Parsed:
    if not text or text.isspace():
        raise FormatError("it is empty. Export the search again.")
    if is_json(text):
        return Parsed("jsonl", parse_json(text, notices))
    head = text[:_HEAD]
    if _XML.match(head):
        return _parse_xml(text, notices)
    sign, line = _first_sign(head)
    layout = find_layout(text)
    # A table's cell may quote a tagged record, and a record's line may look like a header.
    if layout and (not sign or (layout.header_line < line and layout.score > 1)):
        name = "wos_tab" if layout.is_web_of_science else "csv"
        return Parsed(name, parse_delimited(text, layout, notices))
    if sign == "bibtex":
        from litscreen.records.formats.bibtex import parse_bibtex

        return Parsed("bibtex", parse_bibtex(text, notices), vocabulary.BIBTEX)
    if sign:
        name, dialect, names = _TAGGED[sign]
        return Parsed(name, tagged.parse_tagged(text, dialect, notices), names)
    start = head.strip().partition("\n")[0][:60]
    raise FormatError(
        f"it starts with {start!r}, which is not RIS, PubMed, EndNote, BibTeX, Web of Science or "
        "JSON Lines, and no row names a title or abstract column. Export the search as RIS, "
        "or name the columns Title and Abstract.",
        "line 1",
    )


def _first_sign(head: str) -> tuple[str, int]:
    """The format whose record starts first, and on which line."""
    starts = [
        (match.start(), rank, name)
        for rank, (name, sign) in enumerate(_SIGNS.items())
        if (match := re.search(f"^{sign}", head, re.MULTILINE))
    ]
    if not starts:
        return "", 0
    start, _, name = min(starts)
    return name, head.count("\n", 0, start) + 1


def _parse_xml(text: str, notices: list[Notice]) -> Parsed:
    if re.search(r"<Pubmed(?:Book)?Article", text):
        return Parsed("pubmed_xml", parse_pubmed_xml(text, notices), vocabulary.MEDLINE)
    if re.search(r"<records[\s>]", text):
        return Parsed("endnote_xml", parse_endnote_xml(text, notices), vocabulary.ENDNOTE_XML)
    raise FormatError(
        "it is a web page, or XML that neither PubMed nor EndNote wrote. Export the search as RIS.",
        "line 1",
    )
