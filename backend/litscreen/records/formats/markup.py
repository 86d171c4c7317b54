"""XML from PubMed, EndNote, EBSCO and ICTRP. No DTD is fetched and no entity is expanded."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser
from xml.parsers.expat import ErrorString

from litscreen.records import columns, vocabulary
from litscreen.records.formats.raw import (
    FormatError,
    Notice,
    RawRecord,
    add_value,
    check_record_size,
)

_CHUNK = 2**16
# EndNote passes on control characters from pasted text, which XML forbids.
_FORBIDDEN = re.compile(
    r"[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:x0*(?:[0-8bcef]|1[0-9a-f])|0*(?:[0-8]|1[124-9]|2\d|3[01]));",
    re.IGNORECASE,
)

_PUBMED_PATHS = {
    "PMID": "PMID",
    "TI": "ArticleTitle",
    "TT": "VernacularTitle",
    "BTI": "Book/BookTitle",
    "JT": "Journal/Title",
    "TA": "Journal/ISOAbbreviation",
    "IS": "Journal/ISSN",
    "VI": "Journal/JournalIssue/Volume",
    "IP": "Journal/JournalIssue/Issue",
    "PG": "Pagination/MedlinePgn",
    "PB": "Book/Publisher/PublisherName",
    "LA": "Language",
    "PT": "PublicationTypeList/PublicationType",
    "AD": "AuthorList/Author//Affiliation",
    "MH": "MeshHeadingList/MeshHeading/DescriptorName",
    "OT": "KeywordList/Keyword",
    "RN": "ChemicalList/Chemical/NameOfSubstance",
    "GR": "GrantList/Grant/GrantID",
    "SI": "DataBankList/DataBank/AccessionNumberList/AccessionNumber",
    "CI": "Abstract/CopyrightInformation",
    "COIS": "CoiStatement",
}
"""Under the tags of PubMed's text format, so that one vocabulary serves both."""


@dataclass(frozen=True)
class Schema:
    name: str
    sign: str
    record_tags: tuple[str, ...]
    names: vocabulary.Vocabulary
    values_of: Callable[[Element], dict[str, Any]]


def parse_xml(text: str, schema: Schema, notices: list[Notice]) -> Iterator[RawRecord]:
    if (declared := text.find("<!ENTITY")) >= 0:
        line = text.count("\n", 0, declared) + 1
        raise FormatError(
            "it declares XML entities, which no export needs and which are unsafe to expand.",
            f"line {line}",
        )
    count = last_end = 0
    for offset, element in _elements(_FORBIDDEN.sub(" ", text)):
        if element.tag in schema.record_tags:
            count, last_end = count + 1, offset
            yield RawRecord(f"record {count}", schema.values_of(element))
            element.clear()
        elif element.tag == "DeleteCitation":
            notices.append(Notice(f"after record {count}", "skipped a list of deleted citations"))
        elif offset - last_end > _CHUNK:
            check_record_size(offset - last_end - _CHUNK, f"record {count + 1}")


def _elements(text: str) -> Iterator[tuple[int, Element]]:
    """Each element as it closes, with roughly how far the parser has read."""
    parser: Any = XMLPullParser(["end"])
    start = text.index("<")
    try:
        for offset in range(start, len(text), _CHUNK):
            parser.feed(text[offset : offset + _CHUNK])
            for _, element in parser.read_events():
                yield offset + _CHUNK, element
        parser.close()
        for _, element in parser.read_events():
            yield len(text), element
    except ParseError as error:
        line, column = error.position
        line += text.count("\n", 0, start)
        raise FormatError(
            f"this is not well-formed XML ({ErrorString(error.code)}). "
            "The file may be cut short: export it again.",
            f"line {line}, column {column + 1}",
        ) from error


def _text(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def _pubmed_values(article: Element) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for path in ("MedlineCitation", "MedlineCitation/Article", "BookDocument"):
        if (part := article.find(path)) is not None:
            _add_pubmed_part(values, part)
    for path in ("./*/ArticleIdList/ArticleId[@IdType='doi']", ".//ELocationID[@EIdType='doi']"):
        if doi := _text(article.find(path)):
            values.setdefault("AID", f"{doi} [doi]")
    add_value(values, "PMC", _text(article.find("./*/ArticleIdList/ArticleId[@IdType='pmc']")))
    add_value(values, "DP", " ".join(map(_text, article.iterfind(".//PubDate/*"))))
    return values


def _add_pubmed_part(values: dict[str, Any], part: Element) -> None:
    for tag, path in _PUBMED_PATHS.items():
        for text in dict.fromkeys(map(_text, part.iterfind(path))):
            add_value(values, tag, text)
    for tag, path in (("AB", "Abstract"), ("OAB", "OtherAbstract")):
        for section in part.iterfind(f"{path}/AbstractText"):
            label, text = section.get("Label", ""), _text(section)
            add_value(values, tag, f"{label}: {text}" if label and label != "UNLABELLED" else text)
    for author in part.iterfind("AuthorList/Author"):
        names = (_text(author.find(name)) for name in ("LastName", "ForeName", "CollectiveName"))
        add_value(values, "FAU", ", ".join(filter(None, names)))


def _endnote_values(record: Element) -> dict[str, Any]:
    values: dict[str, Any] = {}
    pending = [(record, child) for child in reversed(record)]
    while pending:
        parent, element = pending.pop()
        if element.tag == "ref-type":
            add_value(values, "ref-type", element.get("name") or _text(element))
        elif len(element) and element[0].tag != "style" and not (element.text or "").strip():
            pending += [(element, child) for child in reversed(element)]
        elif element.tag in ("notes", "research-notes"):
            add_value(values, element.tag, "".join(element.itertext()).strip().replace("\r", "\n"))
        # These describe the user's library and its path on their disk, not the publication.
        elif element.tag not in ("database", "source-app", "key"):
            name = parent.tag if element.tag in ("author", "url", "date") else element.tag
            add_value(values, name, _text(element))
    return values


def _leaf_values(names: vocabulary.Vocabulary, record: Element) -> dict[str, Any]:
    """Each text under its element's name. `names` may also know "TAG ATTRIBUTE" and "TAG TYPE"."""
    values: dict[str, Any] = {}
    pending = list(reversed(record))
    while pending:
        element = pending.pop()
        for attribute, value in element.items():
            if names.meaning(name := f"{element.tag} {attribute}"):
                add_value(values, name, value)
        if len(element) and not names.meaning(element.tag) and not (element.text or "").strip():
            pending += reversed(element)
        else:
            typed = f"{element.tag} {element.get('type')}"
            add_value(values, typed if names.meaning(typed) else element.tag, _text(element))
    return values


def _plain_schema(name: str, sign: str, record_tag: str, names: vocabulary.Vocabulary) -> Schema:
    return Schema(name, sign, (record_tag,), names, partial(_leaf_values, names))


SCHEMAS = (
    Schema(
        "pubmed_xml",
        r"<Pubmed(?:Book)?Article",
        ("PubmedArticle", "PubmedBookArticle"),
        vocabulary.MEDLINE,
        _pubmed_values,
    ),
    _plain_schema("ebsco_xml", r"<rec[\s>]", "rec", vocabulary.EBSCO_XML),
    _plain_schema("ictrp_xml", r"<TrialID>|<Trials_downloaded", "Trial", columns.REGISTRY_ENTRIES),
    Schema("endnote_xml", r"<records[\s>]", ("record",), vocabulary.ENDNOTE_XML, _endnote_values),
)
