"""What each format and database calls the fields that litscreen understands."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_TAG = re.compile(r"%.|[A-Z][A-Z0-9]{1,3}")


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
    sections: tuple[str, ...] = ()
    """The fields that make up an abstract for a record that has none."""
    type: str = ""
    """Of every record, where only the field names show it."""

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

    def stored_name(self, name: str) -> str:
        return self.prefix + name if self.prefix and _TAG.fullmatch(name) else name

    def extended(self, names: dict[str, str], **changes: Any) -> "Vocabulary":
        """With further names, which rank below its own."""
        joined = {
            ours: "|".join(filter(None, (self.names.get(ours), names.get(ours))))
            for ours in self.names | names
        }
        return replace(self, names=joined, **changes)


RIS = Vocabulary(
    {
        "id": "ID",
        "title": "TI|T1|CT|BT|TT|ST",
        "abstract": "AB|N2",
        "authors": "AU|A1",
        "year": "PY|Y1|DA",
        # EBSCO has a second title in T2.
        "journal": "JF|JO|T2|JA|J2|J1",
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
        "citation": "SO",
    },
    prefix="pubmed_",
)
ERIC = Vocabulary(
    # ERIC's SO has a volume and pages, but no journal.
    {ours: tags for ours, tags in MEDLINE.names.items() if ours != "citation"},
    prefix="eric_",
).extended({"id": "OID", "issn": "ISSN"})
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
        "pages": "BP|PS",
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
    exact=False,
)
OVID = Vocabulary(
    {
        "id": "UI|AN|Unique Identifier|Accession Number",
        "title": "TI|Chapter Title|Title|Original Title",
        "abstract": "AB|Abstract",
        "authors": "FA|AU|Authors Full Name|Authors|Author|Corporate Author",
        "year": "YR|DP|Year of Publication|Publication Year|Year|Date of Publication",
        "journal": "JN|JT|FO|Journal Name|Journal Title|Journal",
        "volume": "VO|Volume",
        "issue": "IP|Issue/Part|Issue",
        "pages": "PG|Pagination|Pages|Page",
        "doi": "DO|DI|Digital Object Identifier|DOI Number|DOI",
        "type": "PT|Publication Type|Document Type",
        "keywords": "MH|SH|KW|MeSH Subject Headings|Subject Headings|Keyword Heading|Keyword|"
        "Author Keywords|Key Concepts",
        "url": "XL|Link to the Ovid Full Text or citation",
        "issn": "IS|ISSN",
        "language": "LG|Language",
        "publisher": "PB|Publisher",
        "pmid": "PM|PMID",
        "citation": "SO|Source",
    },
    prefix="ovid_",
    exact=False,
)
COCHRANE = Vocabulary(
    {
        "id": "ID",
        "title": "TI|OT",
        "abstract": "AB",
        "authors": "AU",
        "year": "YR",
        "journal": "SO",
        "volume": "VL",
        "issue": "NO",
        "pages": "PG",
        "doi": "DOI",
        "type": "PT",
        "keywords": "KY",
        "url": "US",
        "issn": "SN",
        "language": "LA",
        "publisher": "PB",
        "pmid": "PM",
    },
    prefix="cochrane_",
)
REFWORKS = Vocabulary(
    {
        "id": "ID",
        "title": "T1|OT",
        "abstract": "AB",
        "authors": "A1",
        "year": "YR|FD",
        "journal": "JF|JO|T2",
        "volume": "VO",
        "issue": "IS",
        "pages": "SP",
        "last_page": "OP",
        "doi": "DO",
        "type": "RT",
        "keywords": "K1",
        "notes": "NO",
        "url": "UL|LK",
        "issn": "SN",
        "language": "LA",
        "publisher": "PB",
        "pmid": "PMID",
    },
    prefix="refworks_",
    exact=False,
)
NOTEEXPRESS = Vocabulary(
    {
        "title": "Title|Translated Title",
        "abstract": "Abstract|Translated Abstract",
        "authors": "Author",
        "year": "Year|Date",
        "journal": "Journal|Secondary Title|Source",
        "volume": "Volume",
        "issue": "Issue",
        "pages": "Pages",
        "doi": "DOI",
        "type": "Reference Type",
        "keywords": "Keywords",
        "notes": "Notes",
        "url": "URL",
        "issn": "ISBN/ISSN",
        "language": "Language",
        "publisher": "Publisher",
    },
    exact=False,
)
EBSCO_XML = Vocabulary(
    {
        "id": "header uiTerm",
        "title": "atl|btl",
        "abstract": "ab",
        "authors": "au",
        "year": "dt year|dt",
        "journal": "jtl",
        "volume": "vid",
        "issue": "iid",
        "pages": "ppf|pages",
        "doi": "ui doi",
        "type": "doctype|pubtype",
        "keywords": "su|subj|keyword",
        "url": "plink|url",
        "issn": "issn",
        "language": "language",
        "publisher": "pub",
        "pmid": "ui pmid",
    }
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
