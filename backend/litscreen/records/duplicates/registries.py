"""The ids that trial registries give, and whether a record is a registry's entry or a paper."""

import re
from itertools import chain
from urllib.parse import unquote

from litscreen.records.assembly import as_text
from litscreen.records.names import split_authors
from litscreen.records.record import Record
from litscreen.records.vocabulary import fold

_SEARCHED = 20_000
_ID = re.compile(
    r"(?<![A-Z\d])(?:"
    r"(?:EUCTR|CTIS)?20\d\d-\d{6}-\d\d(?:-[A-Z]{2}|-\d\d)?"
    r"|(?:NCT|ISRCTN|DRKS|KCT|RPCEC|UMIN|JAPICCTI|NL-OMON|JMA-IIA|CRD|INPLASY|EUPAS|RESEARCHREGISTRY"
    r"|[A-Z]{0,5}CTRN?|JRCT[A-Z]?)[ -]?(?:[A-Z]{2,5}-)?\d{4,16}P?"
    r"|(?:CTRI|SLCTR)/\d{4}(?:/\d{1,6}){1,2}|IRCT\d{8,16}N\d{1,3}|RBR-[A-Z\d]{6,8}"
    r"|(?:PER|NMRR|U1111|PHRR\d{6})(?:-\d{2,6}){1,3}|C0000\d{5}"
    r"|(?<![/._-])N(?:TR|L)\d{3,5}(?![/._-]\w)"
    r")(?![A-Z\d])"
)
_REGISTRY = re.compile(
    r"clinical ?trials?\.gov|trialsearch|trials?regist|\btrials?\b.{0,30}\bregist"
    r"|trials information system|\bregist(?!er of controlled).{0,30}\b(?:trials|ensaios)\b"
    r"|\b(?:ictrp|isrctn|\w{0,5}ctri?|drks|irct|jprn|jrct|umin|rebec|repec|rpcec|cris|ctis|omon|ntr)\b",
    re.IGNORECASE,
)
_OWN_ID_FIELDS = ("AN", "accession-num", "Accession Number", "endnote_%M", "url")
_ORIGIN_FIELDS = ("type", "DB", "DP", "publisher", "Source", "Database")
_REGISTRY_DOIS = ("10.1186/isrctn", "10.1002/central/")


def ids_in(text: str) -> list[str]:
    found = _ID.findall(unquote(text[:_SEARCHED]).upper())
    return [fold(each.removeprefix("EUCTR").removeprefix("CTIS")) for each in found]


def registration_of(record: Record) -> tuple[str, frozenset[str]]:
    """The id of the entry that the record is, if it is one, and the trials that it is of.

    A paper names its trial too, and a sheet of papers may use that as its id. So an entry needs a
    sign that it comes from a registry, and no place in a journal.
    """
    own_doi = record.doi and not record.doi.lower().startswith(_REGISTRY_DOIS)
    if own_doi or record.fields.get("pmid"):
        return "", frozenset()
    # CENTRAL has the id for an author, and the registry's address for a journal.
    has_team = len(split_authors(record.authors[:_SEARCHED])) > 1
    stated = ids_in(f"{record.journal} {'' if has_team else record.authors} {record.doi}")
    if record.pages[:1].isdigit() and not stated:
        return "", frozenset()
    fields = record.fields
    origin = record.journal or as_text([fields.get(name) for name in _ORIGIN_FIELDS])
    # A paper's row may link to its trial.
    link = "" if has_team or record.journal else as_text(fields.get("url"))
    in_registry = bool(_REGISTRY.search(f"{origin} {link}"[:_SEARCHED]))
    # An id that litscreen made up starts with the file's name, which may be anything.
    ids = [str(record.id), *(str(source.id) for source in record.sources)]
    places = [*(each.rpartition(":")[2] for each in ids), *map(fields.get, _OWN_ID_FIELDS)]
    own = stated + ids_in(as_text([*places, record.volume, record.issue, record.pages]))
    named = frozenset(own or chain.from_iterable(ids_in(as_text(v)) for v in fields.values()))
    if not own and len(named) == 1:
        own += named
    return own[0] if own and (stated or in_registry) else "", named
