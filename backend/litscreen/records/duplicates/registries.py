"""The ids that trial registries give, and whether a record is a registry's entry or a paper."""

import re
from urllib.parse import unquote

from litscreen.records.assembly import as_text
from litscreen.records.record import Record
from litscreen.records.vocabulary import fold

_SEARCHED = 5_000
_ID = re.compile(
    r"(?<![A-Z\d])(?:"
    r"(?:NCT|ISRCTN|DRKS|KCT|RPCEC|UMIN|ACTRN|JAPICCTI-|NL-OMON|JMA-IIA) ?\d{5,14}"
    r"|CHICTR-?(?:[A-Z]{2,5}-)?\d{8,10}|CTRI/\d{4}/\d{2,3}/\d{6}|SLCTR/\d{4}/\d{3}"
    r"|IRCT\d{8,16}N\d{1,3}|JRCT[A-Z]?\d{9,10}|RBR-[A-Z\d]{6,8}|PER-\d{3}-\d\d"
    r"|(?<![/._-])N(?:TR|L)\d{3,5}(?![/._-]\w)"
    r"|(?:EUCTR|CTIS)?20\d\d-\d{6}-\d\d(?:-[A-Z]{2}|-\d\d)?|(?:PA|T|LB|ITM|AM|CHIM)CTR\d{8,16}"
    r")(?![A-Z\d])"
)
_REGISTRY = re.compile(
    r"clinical ?trials?\.gov|trialsearch|trials?regist|\btrials?\b.{0,30}\bregist"
    r"|trials information system|\bregist.{0,30}\b(?:trials|ensaios)\b"
    r"|\b(?:ictrp|isrctn|\w{0,5}ctri?|drks|irct|jprn|jrct|umin|rebec|repec|rpcec|cris|ctis|omon|ntr)\b",
    re.IGNORECASE,
)
_ACCESSION_FIELDS = ("AN", "accession-num", "Accession Number", "endnote_%M")
_ORIGIN_FIELDS = ("DB", "DP", "publisher", "url", "Source", "Database")
_REGISTRY_DOIS = ("10.1186/isrctn", "10.1002/central/")


def ids_in(text: str) -> list[str]:
    found = _ID.findall(unquote(text[:_SEARCHED]).upper())
    return [fold(each.removeprefix("EUCTR").removeprefix("CTIS")) for each in found]


def registration_of(record: Record) -> tuple[str, frozenset[str]]:
    """The id of the entry that the record is, if it is one, and every id that its fields name.

    A paper names its trial too, so a record with a place in a journal is no entry.
    """
    own_doi = record.doi and not record.doi.lower().startswith(_REGISTRY_DOIS)
    if own_doi or record.fields.get("pmid"):
        return "", frozenset()
    # CENTRAL has the id for an author, and the registry's address for a journal.
    stated = ids_in(f"{record.journal} {record.authors} {record.doi}")
    if record.pages[:1].isdigit() and not stated:
        return "", frozenset()
    fields = record.fields
    origin = record.journal or as_text([fields.get(name) for name in _ORIGIN_FIELDS])
    in_registry = bool(_REGISTRY.search(origin[:_SEARCHED]))
    # An id that litscreen made up starts with the file's name, which may be anything.
    ids = [str(record.id), *(str(source.id) for source in record.sources)]
    places = [*(each.rpartition(":")[2] for each in ids), *map(fields.get, _ACCESSION_FIELDS)]
    if in_registry:
        places += [fields.get("url"), record.volume, record.issue, record.pages]
    own = stated + ids_in(as_text(places))
    named = frozenset(own).union(*(ids_in(as_text(value)) for value in fields.values()))
    if in_registry and len(named) == 1:
        own += named
    is_entry = own and (stated or in_registry or not record.journal)
    return own[0] if is_entry else "", named
