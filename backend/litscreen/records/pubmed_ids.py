"""PubMed ids that an export does not call by that name."""

import re
from typing import Any

_PUBMED = r"pubmed|nlm|(?:ovid |ebsco )?medline.*|cmedm|mdc|mnh"
_HOLDERS = {
    **dict.fromkeys(("AN", "UI", "%M", "accession-num"), re.compile(_PUBMED, re.IGNORECASE)),
    "C2": re.compile("scopus", re.IGNORECASE),
    "C5": re.compile("embase|medline", re.IGNORECASE),
}
"""A field, and the databases that put a PubMed id there. Others put numbers of their own."""
_DATABASE_FIELDS = ("DB", "DP", "%~", "%W", "remote-database-name", "remote-database-provider")
_NUMBER = re.compile(r"[1-9]\d{0,7}")
_NAMED = re.compile(
    r"(?:pubmed|pmid|nlm|pubmed[\w.]{0,30}/(?:\?term=)?)[: ]{0,3}(\d+)", re.IGNORECASE
)


def implied_pmid(values: dict[str, Any]) -> str:
    for name, databases in _HOLDERS.items():
        if name not in values or not _NUMBER.fullmatch(number := str(values[name])):
            continue
        stated = (values.get(field) for field in _DATABASE_FIELDS)
        firsts = (each[0] if isinstance(each, list) and each else each for each in stated)
        if any(databases.fullmatch(str(database)) for database in firsts):
            return number
    # CENTRAL writes "PUBMED 123" among its other ids.
    named = _NAMED.match(str(values["C3"])) if "C3" in values else None
    return named[1] if named else ""


def plain_pmid(value: Any) -> Any:
    """Without the address or label that may stand beside it."""
    named = _NAMED.search(value) if isinstance(value, str) else None
    return named[1] if named else value
