"""BibTeX, as Scopus, Web of Science and reference managers write it."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from bibtexparser.model import (
    Block,
    Entry,
    ExplicitComment,
    Field,
    ImplicitComment,
    ParsingFailedBlock,
    String,
)
from bibtexparser.splitter import Splitter
from pylatexenc.latex2text import LatexNodes2Text

from litscreen.records.formats.raw import Notice, RawRecord, add_value, check_record_size

# Without a handler its warnings reach the terminal, though the summary reports the same entries.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())

_ENTRY_START = re.compile(r"^[ \t\ufeff]*(?=@\w+\s*[{(])", re.MULTILINE)
_HEAD = re.compile(r"@(\w+)\s*[{(]([^,\n]*)")
_FIELD_START = re.compile(r"^[ \t]*([\w][\w -]{0,40}?)[ \t]*=[ \t]*(?=[{\"\d])", re.MULTILINE)
_NAME = re.compile(r"[^\n,%]+")
_ANY_FIELD = re.compile(r"(?<![%\w-])([\w-]{1,40})[ \t]*=\s*(?=[{\"\w])")
_PLAIN_VALUE = re.compile(r'"(?:\\.|[^"\\])*+"|(?!\{)[^,\n}]*')
_BRACE = re.compile(r"(?<!\\)[{}]")
# Exports leave %, & and $ bare, so a whole value is not LaTeX: only its commands are converted.
_COMMAND = re.compile(
    r"\\[`'^\"~=.](?:\{\\?[A-Za-z]\}|\\[ij]\b|[A-Za-z])"
    r"|\\[bcdHkruv](?:\{\\?[A-Za-z]\}| [A-Za-z])"
    r"|\\[A-Za-z]+|\\[%&$#_{}]|[{}]"
)
_STYLE = re.compile(
    r"\\(?:text(?:it|bf|sc|rm|tt|su(?:b|per)script)|emph|it|bf|em|math(?:rm|it|bf))"
)
_VERBATIM = {"url", "file", "link"}
_RAYYAN_VOTES = re.compile(r"(?<=RAYYAN-INCLUSION:)( *\{[^{}]*\})")
_SIGNS = {"\\textless": "<", "\\textgreater": ">", "\\textbar": "|"}
"""Zotero writes these, and the library does not know them."""
_LATEX = LatexNodes2Text()


def parse_bibtex(text: str, notices: list[Notice]) -> Iterator[RawRecord]:
    strings: dict[str, str] = {}
    for line, source in _sources(text):
        place = f"line {line}"
        check_record_size(len(source), place)
        blocks = [_unwrap(block) for block in Splitter(source).split().blocks]
        if _is_broken(blocks, source) and (fields := _mended_fields(source, place, notices)):
            head = _HEAD.match(source)
            kind, key = head.groups() if head else ("", "")
            yield _raw_record(place, kind, key, fields, strings)
            continue
        for block in blocks:
            place = f"line {line + (block.start_line or 0)}"
            if isinstance(block, Entry):
                fields = [(field.key, field.value) for field in block.fields]
                yield _raw_record(place, block.entry_type, block.key, fields, strings)
            elif isinstance(block, String):
                strings[block.key.lower()] = _unquote(block.value)
            elif isinstance(block, ParsingFailedBlock):
                notices.append(Notice(place, "skipped a broken entry", block.raw or ""))
            elif isinstance(block, ImplicitComment | ExplicitComment):
                notices.append(Notice(place, "skipped text outside any record", block.comment))


def _sources(text: str) -> Iterator[tuple[int, str]]:
    """Each entry's text apart, so that a fault in one cannot reach the next."""
    line, start = 1, 0
    for match in _ENTRY_START.finditer(text):
        yield line, text[start : match.start()]
        line += text.count("\n", start, match.end())
        start = match.end()
    yield line, text[start:]


def _unwrap(block: Block) -> Block:
    """An entry that repeats a key or a field is still an entry."""
    while isinstance(block, ParsingFailedBlock) and block.ignore_error_block is not None:
        block = block.ignore_error_block
    return block


def _is_broken(blocks: list[Block], source: str) -> bool:
    if not blocks or not _HEAD.match(source):
        return False
    entry = blocks[0]
    if not isinstance(entry, Entry):
        return isinstance(entry, ParsingFailedBlock)
    # A spare closing brace ends the entry early and leaves its other fields as a comment.
    return any(map(_holds_stray_text, entry.fields)) or any(
        isinstance(block, ImplicitComment) and _FIELD_START.search(block.comment)
        for block in blocks
    )


def _holds_stray_text(field: Field) -> bool:
    """The parser adds text between two fields to the one's value or to the other's name."""
    if not _NAME.fullmatch(field.key):
        return True
    rest = field.value[_value_end(field.value, 0) :].lstrip()
    return bool(rest) and not rest.startswith("#") and not _has_inner_quotes(field.value)


def _has_inner_quotes(value: str) -> bool:
    return value.startswith('"') and value.endswith('"') and "=" not in value


def _value_end(text: str, start: int) -> int:
    if plain := _PLAIN_VALUE.match(text, start):
        return plain.end()
    depth = 0
    for brace in _BRACE.finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if depth <= 0:
            return brace.end()
    return len(text)


def _mended_fields(source: str, place: str, notices: list[Notice]) -> list[tuple[str, str]]:
    ends_early = _value_end(source, max(source.find("{"), 0)) < source.rfind("}")
    if ends_early or source.count("{") != source.count("}"):
        if fields := _fields_by_line(source):
            notices.append(Notice(place, "read an entry with unbalanced braces line by line"))
        return fields
    fields, between, end = [], [], source.find(",") + 1
    while name := _ANY_FIELD.search(source, end):
        between.append(source[end : name.start()])
        end = _value_end(source, name.end())
        fields.append((name[1], source[name.end() : end]))
    for text in (*between, source[end:]):
        if fields and (stray := " ".join(text.strip(",}) \t\n").split())):
            notices.append(Notice(place, "skipped text between the fields of an entry", stray))
    return fields


def _fields_by_line(source: str) -> list[tuple[str, str]]:
    _, *parts = _FIELD_START.split(source.rstrip().removesuffix("}"))
    values = (value.strip().removesuffix(",") for value in parts[1::2])
    return list(zip(parts[::2], values, strict=True))


def _raw_record(
    place: str, kind: str, key: str, fields: Iterable[tuple[str, str]], strings: dict[str, str]
) -> RawRecord:
    record = RawRecord(place, {"entry type": kind.lower()})
    add_value(record.values, "citation key", key.strip())
    for name, value in fields:
        name, text = name.lower(), strings.get(value.lower()) or _unquote(value)
        if name not in _VERBATIM:
            # The braces round Rayyan's votes are Rayyan's own, and are needed to read them.
            parts = _RAYYAN_VOTES.split(text) if "RAYYAN" in text else [text]
            parts[::2] = [_COMMAND.sub(lambda m: _plain(m[0]), part) for part in parts[::2]]
            text = unicodedata.normalize("NFC", "".join(parts))
        add_value(record.values, name, " ".join(text.split()))
    return record


def _unquote(value: str) -> str:
    return value[1:-1] if value[:1] + value[-1:] in ("{}", '""') else value


@lru_cache(maxsize=4096)
def _plain(command: str) -> str:
    if command in ("{", "}") or _STYLE.fullmatch(command):
        return ""
    if command in _SIGNS:
        return _SIGNS[command]
    try:
        # An unknown command stays as it is, since it may be text.
        return _LATEX.latex_to_text(command).strip() or command
    except (LookupError, TypeError, ValueError, AttributeError):
        # A command such as \frac, cut off from its arguments.
        return command
