"""A format's named values to the fields of a record."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from litscreen.records.citations import citation_parts
from litscreen.records.columns import table_vocabulary
from litscreen.records.pubmed_ids import implied_pmid, plain_pmid
from litscreen.records.record import BIBLIOGRAPHIC
from litscreen.records.vocabulary import Vocabulary, fold

_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|2[01])\d\d(?=(?:[01]\d[0-3]\d)?(?!\d))")
_DOI = re.compile(r"10\.\d{4,9}/\S+")
_PMID = re.compile(r"[1-9]\d{0,9}")
_DATABASE = re.compile(
    r"(?:ovid |ebsco )?(?:pubmed|medline|embase|scopus|web of science|wos|cinahl|psycinfo|eric"
    r"|central|cochrane|google scholar|proquest)",
    re.IGNORECASE,
)
_GATHERED = ("keywords", "notes")
"""Every name for these adds to one list. For other fields the best name that has a value wins."""


@dataclass(frozen=True, slots=True)
class Assembled:
    id: str | int | None
    texts: dict[str, str]
    fields: dict[str, Any]


@dataclass(frozen=True)
class _Plan:
    known: dict[str, list[str]]
    """Our name -> the names present, best first."""
    others: dict[str, str]
    """The name under which each value is kept if it is not taken."""
    sections: list[tuple[str, str]]
    """The heading and the name of each part of an abstract."""
    type: str


@lru_cache(maxsize=4096)
def _plan(names: tuple[str, ...], vocabulary: Vocabulary | None) -> _Plan:
    vocabulary = vocabulary or table_vocabulary(names)
    known: dict[str, list[str]] = {}
    meanings = [(meaning, name) for name in names if (meaning := vocabulary.meaning(name))]
    for (ours, _), name in sorted(meanings, key=lambda pair: pair[0][1]):
        known.setdefault(ours, []).append(name)
    present = {fold(name): name for name in names}
    return _Plan(
        known,
        {name: vocabulary.stored_name(name) for name in names},
        [(part, present[fold(part)]) for part in vocabulary.sections if fold(part) in present],
        vocabulary.type,
    )


def assemble(values: dict[str, Any], vocabulary: Vocabulary | None) -> Assembled:
    """Whatever is not taken for a known field stays in `fields`, so nothing is lost."""
    plan = _plan(tuple(values), vocabulary)
    implied = implied_pmid(values)
    sections = [(heading, as_text(values[name])) for heading, name in plan.sections]
    taken = _take_known(plan, values)
    texts = {name: taken.pop(name) for name in BIBLIOGRAPHIC if name in taken}
    if last := as_text(taken.pop("last_page", "")):
        texts["pages"] = _page_range(texts.get("pages", ""), _without_point(last))
    if citation := as_text(taken.pop("citation", "")):
        texts = citation_parts(citation) | texts
    if sections and "abstract" not in texts:
        parts = (f"{h}: {text}" for h, text in sections if text and text != texts.get("title"))
        texts["abstract"] = "\n".join(parts)
    if implied:
        taken.setdefault("pmid", implied)
    if plan.type:
        taken.setdefault("type", plan.type)
    own_id = taken.pop("id", None)
    if own_id is None and _PMID.fullmatch(as_text(taken.get("pmid"))):
        own_id = _as_id(taken["pmid"])
    for name, value in values.items():
        name = plan.others[name]
        taken[f"original_{name}" if name in plan.known or name in taken else name] = value
    return Assembled(own_id, texts, taken)


def _take_known(plan: _Plan, values: dict[str, Any]) -> dict[str, Any]:
    taken: dict[str, Any] = {}
    for ours, names in plan.known.items():
        if ours in _GATHERED and len(names) > 1:
            taken[ours] = [text for name in names for text in as_list(values.pop(name))]
            continue
        for name in names:
            if values[name] in (None, "", taken.get(ours)):
                del values[name]
            elif ours not in taken and (value := _take(ours, name, values)) != "":
                taken[ours] = value
    return taken


def _page_range(first: str, last: str) -> str:
    if first.endswith(f"-{last}"):
        return first
    return last if not first or last.startswith(f"{first}-") else f"{first}-{last}"


def _take(ours: str, name: str, values: dict[str, Any]) -> Any:
    """The value for our field. The original stays behind if it says more than that."""
    if ours in _MAY_STAY_BEHIND:
        return _MAY_STAY_BEHIND[ours](name, values)
    value = values.pop(name)
    return _TIDIED[ours](value) if ours in _TIDIED else value


def _take_journal(name: str, values: dict[str, Any]) -> str:
    """A column called Source may name the journal or the database."""
    return "" if _DATABASE.fullmatch(as_text(values[name])) else as_text(values.pop(name))


def _take_year(name: str, values: dict[str, Any]) -> str:
    text = as_text(values[name])
    year = match[0] if (match := _YEAR.search(text)) else ""
    if text.removesuffix(".0").rstrip("/") == year:
        del values[name]
    return year


def _take_doi(name: str, values: dict[str, Any]) -> str:
    texts = as_list(values[name])
    doi = next((match[0] for text in texts if (match := _DOI.search(text))), "")
    if doi and all(text.removesuffix(" [doi]").endswith(doi) for text in texts):
        del values[name]
    return doi


def _one_text(value: Any) -> str:
    return " ".join(dict.fromkeys(as_list(value))) if isinstance(value, list) else as_text(value)


def _one_list_of_names(value: Any) -> str:
    """Ovid and Abstrackr put each name on a line, and OpenAlex puts bars between them."""
    authors = as_text(value)
    if ";" in authors or not ("\n" in authors or "|" in authors):
        return authors
    names = (name.strip().removeprefix("and ") for name in authors.replace("|", "\n").split("\n"))
    return "; ".join(filter(None, names))


def _without_point(value: Any) -> str:
    """Scripts write 12 as 12.0 in a column that has gaps."""
    number = as_text(value)
    return number[:-2] if number.endswith(".0") and number[:-2].isdecimal() else number


def _as_id(value: Any) -> str | int:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if type(value) is int else as_text(value)


_MAY_STAY_BEHIND: dict[str, Callable[[str, dict[str, Any]], Any]] = {
    "year": _take_year,
    "doi": _take_doi,
    "journal": _take_journal,
    "citation": lambda name, values: values[name],
}
_TIDIED: dict[str, Callable[[Any], Any]] = {
    "id": _as_id,
    "pmid": plain_pmid,
    "authors": _one_list_of_names,
    **dict.fromkeys(("title", "abstract"), _one_text),
    **dict.fromkeys(("volume", "issue", "pages"), _without_point),
}


def as_text(value: Any) -> str:
    """A field's value as one string."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, list):
        return "; ".join(as_list(value))
    return json.dumps(value, ensure_ascii=False)


def as_list(value: Any) -> list[str]:
    """A field's values, whether it has none, one or several."""
    return [
        text for item in (value if isinstance(value, list) else [value]) if (text := as_text(item))
    ]
