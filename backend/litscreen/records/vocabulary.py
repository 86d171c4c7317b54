"""What each format and database calls the fields that litscreen understands."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_LONGEST_NAME = 60


def fold(name: str) -> str:
    """A column name without its case, spaces and punctuation."""
    return _NOT_ALPHANUMERIC.sub("", name).casefold()


@dataclass(frozen=True, eq=False)
class Vocabulary:
    names: dict[str, str]
    """Our name -> the format's names for it, best first, with "|" between them."""
    prefix: str = ""
    """Put before other tags, which would be taken for RIS tags of another meaning."""
    exact: bool = True
    """Tags are matched as they are; column names are folded."""

    @cached_property
    def _meanings(self) -> dict[str, tuple[str, int]]:
        return {
            name if self.exact else fold(name): (ours, rank)
            for ours, names in self.names.items()
            for rank, name in enumerate(names.split("|"))
        }

    def meaning(self, name: str) -> tuple[str, int] | None:
        """Our name for it, and its rank among the format's names for the same thing."""
        return self._meanings.get(name if self.exact else fold(name))


RIS = Vocabulary(
    {
        "id": "ID",
        "title": "TI|T1|CT|BT|TT|ST",
        "abstract": "AB|N2",
        "authors": "AU|A1",
        "year": "PY|Y1|DA",
        "journal": "JF|T2|JO|JA|J2|J1",
        "volume": "VL",
        "issue": "IS",
        "pages": "SP",
        "last_page": "EP",
        "doi": "DO|DOI|DI|L3|M3",
        "type": "TY",
        "keywords": "KW",
        "notes": "N1",
        "url": "UR",
        "issn": "SN",
        "language": "LA",
        "publisher": "PB",
        "pmid": "PMID",
    }
)
MEDLINE = Vocabulary(
    {
        "pmid": "PMID",
        "title": "TI|BTI|TT",
        "abstract": "AB|OAB",
        "authors": "FAU|AU|CN",
        "year": "DP",
        "journal": "JT|TA",
        "volume": "VI",
        "issue": "IP",
        "pages": "PG",
        "doi": "AID|LID",
        "type": "PT",
        "keywords": "MH|OT",
        "issn": "IS",
        "language": "LA",
        "publisher": "PB",
    },
    prefix="pubmed_",
)
WEB_OF_SCIENCE = Vocabulary(
    {
        "id": "UT",
        "title": "TI",
        "abstract": "AB",
        "authors": "AU|AF|CA|BA|GP",
        "year": "PY|EA",
        "journal": "SO",
        "volume": "VL",
        "issue": "IS",
        "pages": "BP",
        "last_page": "EP",
        "doi": "DI",
        "type": "DT",
        "keywords": "DE|ID",
        "issn": "SN",
        "language": "LA",
        "publisher": "PU",
        "pmid": "PM",
    },
    prefix="wos_",
)
OVID = Vocabulary(
    {
        "id": "UI|AN",
        "title": "TI",
        "abstract": "AB",
        "authors": "FA|AU",
        "year": "YR|DP",
        "journal": "JN|JT|FO",
        "volume": "VO",
        "issue": "IP",
        "pages": "PG",
        "doi": "DO|DI",
        "type": "PT",
        "keywords": "MH|SH|KW",
        "issn": "IS",
        "language": "LG",
        "publisher": "PB",
    },
    prefix="ovid_",
)
ENDNOTE_TAGGED = Vocabulary(
    {
        "title": "%T",
        "abstract": "%X",
        "authors": "%A",
        "year": "%D",
        "journal": "%J|%B",
        "volume": "%V",
        "issue": "%N",
        "pages": "%P",
        "doi": "%R",
        "type": "%0",
        "keywords": "%K",
        "notes": "%Z",
        "url": "%U",
        "issn": "%@",
        "language": "%G",
        "publisher": "%I",
    },
    prefix="endnote_",
)
ENDNOTE_XML = Vocabulary(
    {
        "id": "rec-number",
        "title": "title|translated-title",
        "abstract": "abstract",
        "authors": "authors",
        "year": "year|pub-dates",
        "journal": "secondary-title|full-title|alt-title",
        "volume": "volume",
        "issue": "number|issue",
        "pages": "pages",
        "doi": "electronic-resource-num",
        "type": "ref-type",
        "keywords": "keyword",
        "notes": "notes|research-notes",
        "url": "related-urls|web-urls",
        "issn": "isbn",
        "language": "language",
        "publisher": "publisher",
    }
)
BIBTEX = Vocabulary(
    {
        "id": "citation key",
        "title": "title",
        "abstract": "abstract|abstractnote",
        "authors": "author",
        "year": "year|date",
        "journal": "journal|journaltitle|booktitle",
        "volume": "volume",
        "issue": "number|issue",
        "pages": "pages",
        "doi": "doi",
        "type": "entry type",
        "keywords": "keywords|author_keywords|keywords-plus",
        "notes": "note|annote|annotation",
        "url": "url",
        "issn": "issn",
        "language": "language",
        "publisher": "publisher",
        "pmid": "pmid|pubmed_id",
    }
)
TABLE = Vocabulary(
    {
        "id": "id|record id|key|central id|lens id|eid|ut (unique wos id)|covidence #|nct number",
        "title": "title|article title|document title|primary title|title primary|item title|"
        "study title|public title|brief title|scientific title|paper title|titles|display name|"
        "ti|t1|titel|titre|título|titulo|titolo",
        "abstract": "abstract|abstract note|notes abstract|abstracts|abstract text|brief summary|"
        "summary|ab|n2|zusammenfassung|résumé|resumen|resumo|samenvatting",
        "authors": "authors|author|author names|authors, primary|first authors|author full names|"
        "authorships raw author name|contributors|au|a1|autoren|auteurs|autores",
        "year": "year|publication year|published year|pub year|year published|py|yr|"
        "publication date|pub date|date published|date of publication|date|jahr|année|año",
        "journal": "journal|journal title|journal name|source title|publication title|"
        "journal/book|periodical full|secondary title|publication|pub title|"
        "primary location source display name|source|jn|so",
        "volume": "volume|biblio volume|journal volume",
        "issue": "issue|issue number|biblio issue|journal issue",
        "pages": "pages|page start|start page|first page|biblio first page",
        "last_page": "page end|end page|last page|biblio last page",
        "doi": "doi|item doi|digital object identifier",
        "type": "type|item type|document type|publication type|reference type|type of reference",
        "keywords": "keywords|author keywords|index keywords|manual tags",
        "notes": "notes|note",
        "url": "url|link|plink",
        "issn": "issn",
        "language": "language",
        "publisher": "publisher",
        "pmid": "pmid|pubmed id|medline pmid",
        "label": "label",
    },
    exact=False,
)


def table_vocabulary(names: Collection[str]) -> Vocabulary:
    """Web of Science's tables have its two-letter tags for column names."""
    return WEB_OF_SCIENCE if "PT" in names and "TI" in names and "UT" in names else TABLE


def header_score(cells: Iterable[Any]) -> int:
    """How many kinds of field a row names; 0 unless a title or an abstract is among them."""
    names = (cell for cell in cells if isinstance(cell, str) and 0 < len(cell) <= _LONGEST_NAME)
    kinds = {meaning[0] for name in names if (meaning := TABLE.meaning(name))}
    return len(kinds) if "title" in kinds or "abstract" in kinds else 0
