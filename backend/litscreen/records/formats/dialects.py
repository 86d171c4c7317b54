"""The formats that have a tag at the start of each field. `tagged` reads them all."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from litscreen.records import vocabulary
from litscreen.records.record import BIBLIOGRAPHIC


@dataclass(frozen=True)
class Dialect:
    name: str
    sign: str
    """A pattern for the start of a line that only this format has."""
    tag_line: re.Pattern[str]
    names: vocabulary.Vocabulary
    start: str
    """The tag that usually opens a record, and that no record has twice."""
    end: str | None = None
    lists: tuple[str, ...] = ()
    """Tags whose every further line is another value. Other tags' lines are wrapped text."""
    numbering: re.Pattern[str] | None = None
    """A line that ends the record before it."""

    @cached_property
    def titles(self) -> frozenset[str]:
        """The tags of a record's own title, as opposed to a translated or a book's title."""
        best = self.names.names["title"].partition("|")[0]
        return frozenset({best, "T1"} if self.end else {best})

    @cached_property
    def abstracts(self) -> frozenset[str]:
        return frozenset(self.names.names["abstract"].split("|"))

    @cached_property
    def citing(self) -> frozenset[str]:
        """The tags that say which publication a record is. A stray one would make it another."""
        fields = {*BIBLIOGRAPHIC, "last_page", "id", "pmid"} - {"abstract"}
        return frozenset("|".join(self.names.names.get(field, "") for field in fields).split("|"))


_RIS_TAG = r"([A-Z][A-Z0-9]|DOI|PMID|PMCID)"
_RIS = Dialect(
    "ris",
    r"TY  -(?:\s|$)|(?:TI|T1)  - (?=(?:.*\n){1,300}?ER  -)",
    re.compile(
        # A hand-edited line may have lost a space, which must not cost a record or an abstract.
        r"(?=..\w*\s\s|(?:AB|N2|T1)\s|TY\s-\s[A-Z]+\s*$|ER\s-\s*$)"
        rf"{_RIS_TAG}\s\s?[-–](?:\s|$|(?<=\s\s-))"
    ),
    vocabulary.RIS,
    "TY",
    "ER",
    lists=("AU", "A1", "A2", "KW", "UR", "SN", "N1", "RN", "DB", "AD", "DO"),
)
_MEDLINE_LINE = re.compile(r"(?=.{4}[-–]|..\s\s|E?ISSN |ISBN )([A-Z][A-Z0-9]{1,4})\s*[-–](?:\s|$)")
_OVID_NUMBER = r"<\d+\.? ?>"
# The search history stands between the records of two files that were joined.
_OVID_NUMBERING = re.compile(rf"{_OVID_NUMBER}$|Database:$|Database: .*<\d{{4}}|Search Strategy:")
_COCHRANE_TAGS = "ID|AU|TI|OT|SO|YR|VL|NO|PG|PM|XR|AN|PT|KY|CC|DOI|AB|US|PB|SN|LA|EN|DE|ED|AD"
_REFWORKS_TAGS = (
    r"RT(?= [^a-z\d])|A[1-6BDNV]|C[LNR]|D[BOS]|E[DR]|FD|I[DPS]|J[FO]|K1|L[AKL]|NO|O[LPT]|P[BP]|RD"
    r"|S[FLNPRT]|T[1-3]|U(?:L|\d\d?)|VO|vo|W[PTV]|YR|PMC?ID"
)

DIALECTS = (
    _RIS,
    # Only a file that spaces its own TY lines loosely is read loosely: elsewhere "BP - " is prose.
    replace(_RIS, sign=r"[ \t]*TY[ \t]+-", tag_line=re.compile(rf"\s*{_RIS_TAG}\s+-")),
    Dialect("eric", r"OWN - ERIC", _MEDLINE_LINE, vocabulary.ERIC, "OWN"),
    Dialect("medline", r"PMID- *\d", _MEDLINE_LINE, vocabulary.MEDLINE, "PMID"),
    Dialect(
        "wos_plain",
        r"PT [A-Z]\w*\s*\n[A-Z][A-Z0-9] ",
        re.compile(r"(?!FN |VR |EF\s*$)([A-Z][A-Z0-9])(?:\s|$)"),
        vocabulary.WEB_OF_SCIENCE,
        "PT",
        "ER",
        lists=("AU", "AF", "BA", "BF", "BE", "CA", "GP", "CR", "C1"),
    ),
    Dialect(
        "ovid",
        rf"{_OVID_NUMBER}\s*\n(?!TY)[A-Z]{{2}} {{1,2}}- ",
        re.compile(r"([A-Z][A-Z0-9])\s{1,4}[-–](?:\s|$)"),
        vocabulary.OVID,
        "VN",
        lists=("AU", "FA", "MH", "SH", "KW"),
        numbering=_OVID_NUMBERING,
    ),
    Dialect(
        "ovid_labelled",
        rf"{_OVID_NUMBER}\s*\n[A-Z][\w /()-]{{1,60}}+\s*\n[ \t]+\S",
        re.compile(r"(?!Search Strategy:|Database:)([A-Z][\w /&(),'-]{1,60}?):?\s*$"),
        vocabulary.OVID,
        "",
        lists=("Authors", "Authors Full Name", "MeSH Subject Headings", "Subject Headings"),
        numbering=_OVID_NUMBERING,
    ),
    Dialect(
        "endnote_tagged",
        r"%0 \w|%[TA] \S.*\s*\n%[A-Z] ",
        re.compile(r"(%\S)(?:\s|$)"),
        vocabulary.ENDNOTE_TAGGED,
        "%0",
        lists=("%K", "%Z", "%U"),
    ),
    Dialect(
        "cochrane",
        r"Record #\d+ of \d+\s*\n[A-Z]{2}: |ID: +C[DN]-?\d",
        re.compile(rf"({_COCHRANE_TAGS}):(?:\s|$)"),
        vocabulary.COCHRANE,
        "ID",
        numbering=re.compile(r"Record #\d+ of \d+$"),
    ),
    Dialect(
        "refworks",
        rf"RT \S.*\s*\n(?:{_REFWORKS_TAGS}) ",
        re.compile(rf"({_REFWORKS_TAGS})(?:\s|$)"),
        vocabulary.REFWORKS,
        "RT",
        lists=("K1", "NO"),
    ),
    Dialect(
        "noteexpress",
        r"\{(?i:Reference Type|Title)\}[:：]",
        re.compile(r"\{([^{}]{1,40})\} ?[:：]"),
        vocabulary.NOTEEXPRESS,
        "Reference Type",
    ),
)
