"""Which database or register an export says that it comes from."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

from litscreen.records.assembly import as_list
from litscreen.records.duplicates.registries import registration_of
from litscreen.records.record import Record


class SourceKind(StrEnum):
    DATABASE = "database"
    REGISTER = "register"
    OTHER = "other"


_SAMPLED = 200
_NEARLY_ALL = 0.9
_LONGEST_NAME = 80
_NAMING_FIELDS = ("DB", "Database", "Database Name", "ovid_DB", "remote-database-name")
_CODE = re.compile(r"[a-z\d]{2,6}")
"""EBSCO names its databases by codes such as "rzh"."""
_SIGNS = {
    "Cochrane CENTRAL": r"^CN-\d{8}|cochranelibrary\.com/central",
    "Web of Science": r"(?:^| )WOS:\d",
    "Scopus": r"^2-s2\.0-|scopus\.com/",
    "Embase": r"embase\.com/",
    "EBSCOhost": r"ebscohost\.com/",
    "ProQuest": r"proquest\.com/",
    "ClinicalTrials.gov": r"^NCT\d{8} .*clinicaltrials\.gov/",
    "OpenAlex": r"openalex\.org/",
}
"""In a record's id, accession number or link."""
_BY_COLUMN = {"Create Date": "PubMed", "Embase Link": "Embase"}
_BY_FORMAT = {
    **dict.fromkeys(("medline", "pubmed_xml", "pubmed_abstracts"), "PubMed"),
    **dict.fromkeys(("wos_plain", "wos_tab"), "Web of Science"),
    "eric": "ERIC",
    "cochrane": "Cochrane Library",
    "ebsco_xml": "EBSCOhost",
    "ictrp_xml": "WHO ICTRP",
}


def stated_source(file_format: str, records: Sequence[Record]) -> tuple[str, SourceKind]:
    """The name is empty unless nearly all records agree, as they do not in a merged library."""
    sample = records[:: len(records) // _SAMPLED + 1]
    names = Counter(name for record in sample for name in _names_in(record))
    entries = sum(bool(registration_of(record)[0]) for record in sample)
    enough = _NEARLY_ALL * len(sample)
    kind = SourceKind.REGISTER if entries >= enough else SourceKind.DATABASE
    agreed = (name for name, agreeing in names.items() if agreeing >= enough)
    return _BY_FORMAT.get(file_format) or next(agreed, ""), kind


def _names_in(record: Record) -> list[str]:
    """The most telling first."""
    fields = record.fields
    named = [text for field in _NAMING_FIELDS for text in as_list(fields.get(field))[:1]]
    names = [" ".join(name.split())[:_LONGEST_NAME] for name in named if not _CODE.fullmatch(name)]
    names += [name for column, name in _BY_COLUMN.items() if column in fields]
    marks = " ".join([str(record.id), *as_list(fields.get("AN")), *as_list(fields.get("url"))])
    names += [name for name, sign in _SIGNS.items() if re.search(sign, marks)]
    return list(dict.fromkeys(names))
