"""PubMed's "Abstract (text)", which has no tags: a paragraph is known by its place or its start."""

import re
from collections.abc import Iterator
from itertools import groupby

from litscreen.records.formats.raw import Notice, RawRecord, add_value, check_record_size, lines_of

_CITATION = r"[^\n.]{2,150}\. (?:1[89]|2[01])\d\d\b"
_FIRST_PARAGRAPH = r"(?:(?!.*PMID)[ \t]*\S.*\n){1,7}+[ \t]*\n"
"""In PubMed's "Summary (text)", which has no abstracts, it holds the PMID."""
SIGN = (
    rf"(?=\d+\. {_CITATION}[^.\n]*;\d){_FIRST_PARAGRAPH}"
    rf"|(?=\d+\. \S|(?<!\S\n){_CITATION}){_FIRST_PARAGRAPH}(?:.*\n){{1,500}}?PMID: \d"
)

_NUMBER = re.compile(r"\d+[.:] ")
_IS_CITATION = re.compile(rf"(?:\d+[.:] )?{_CITATION}")
_ID_LINE = re.compile(r"(DOI|PMCID|PMID): +(\S+)")
_ID_TAGS = {"DOI": "AID", "PMCID": "PMC", "PMID": "PMID"}
_LABELLED = {
    "AD": r"Author information:",
    "IR": r"Collaborators:",
    "LA": r"\[Article in ",
    "OAB": r"(?:Publisher|Plain Language Summary): ",
    "COIS": r"Conflict of interest statement:",
    "CI": r"©|Copyright(?: ?©| \(c\)|:? \d{4})|\([cC]\) ?\d{4}|This article is protected by copyr",
    "PT": r"RETRACTED ARTICLE$",
    "related": r"(?:Comment|Erratum|Retraction|Update|Expression of [cC]oncern|Dataset \w+"
    r"|(?:Corrected|Retracted) and republished|Republished|Summary for patients|Reprint"
    r"|Original report) (?:in|on|of|for|from)$",
}
_LABEL = re.compile("|".join(f"(?P<{tag}>{start})" for tag, start in _LABELLED.items()))
_NAMES = re.compile(r"\S+(?: \S+){0,4} [^\W\da-z]{1,4}(?: Jr| \d\w\w)? ?[(,.;]|.*\(1\)\.$")
_AFFILIATION_MARK = re.compile(r"\((?:\d+|#)\)")
_LONGEST_GROUP_NAME = 150

Paragraph = tuple[int, list[str]]


def parse_abstracts(text: str, notices: list[Notice]) -> Iterator[RawRecord]:
    for paragraphs in _records(text, notices):
        record = RawRecord(f"line {paragraphs[0][0]}", {})
        check_record_size(sum(len(s) for _, lines in paragraphs for s in lines), record.place)
        _add_unlabelled(record, [_take_labelled(record, lines) for _, lines in paragraphs])
        if "PMID" not in record.values:
            what = "read a record that has no PMID line, so may be cut short"
            notices.append(Notice(record.place, what))
        yield record


def _paragraphs(text: str) -> Iterator[Paragraph]:
    lines = enumerate((line.strip("\ufeff").strip() for line in lines_of(text)), 1)
    for filled, run in groupby(lines, lambda pair: bool(pair[1])):
        if filled:
            numbered = list(run)
            yield numbered[0][0], [line for _, line in numbered]


def _records(text: str, notices: list[Notice]) -> Iterator[list[Paragraph]]:
    record: list[Paragraph] = []
    complete = True
    for number, lines in _paragraphs(text):
        numbered, cites = _NUMBER.match(lines[0]), _IS_CITATION.match(" ".join(lines[:3]))
        # An abstract may have numbered points, so before the PMID it takes both signs.
        if (numbered and cites) or (
            complete and (numbered or cites) and not _LABEL.match(lines[0])
        ):
            yield from filter(None, [record])
            record, complete = [], False
            lines[0] = lines[0][numbered.end() if numbered else 0 :]
        elif complete and not (record and _LABEL.match(lines[0])):
            notices.append(Notice(f"line {number}", "skipped text outside any record", lines[0]))
            continue
        record.append((number, lines))
        complete = complete or any(line.startswith("PMID: ") for line in lines)
    yield from filter(None, [record])


def _take_labelled(record: RawRecord, lines: list[str]) -> str:
    """Add what has a label to the record, and return the rest."""
    rest = []
    for line in lines:
        if identifier := _ID_LINE.match(line):
            add_value(record.values, _ID_TAGS[identifier[1]], identifier[2])
        else:
            rest.append(line)
    if rest and (label := _LABEL.match(rest[0])):
        add_value(record.values, str(label.lastgroup), " ".join(rest))
        return ""
    return " ".join(rest)


def _add_unlabelled(record: RawRecord, paragraphs: list[str]) -> None:
    """The citation, which a book lacks, then the title, the authors and the abstract."""
    texts = list(filter(None, paragraphs))
    if texts and _IS_CITATION.match(texts[0]):
        record.values["SO"] = texts.pop(0)
    if texts:
        record.values["TI"] = texts.pop(0)
    if texts and (_NAMES.match(texts[0]) or len(texts[0]) <= _LONGEST_GROUP_NAME):
        names, _, book = texts.pop(0).partition(" In: ")
        # A chapter's book, with its publisher and year, stands under the authors.
        for tag, text in zip(("JT", "DP"), book.split(". ", 1), strict=False):
            add_value(record.values, tag, text)
        names = _AFFILIATION_MARK.sub("", names).removesuffix(".")
        if names != "[No authors listed]":
            record.values["AU"] = re.split("[,;] ", names)
    if texts:
        record.values["AB"] = " ".join(texts)
