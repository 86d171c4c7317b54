"""Decisions in ASReview's, Rayyan's and litscreen's exports, read and written.

A decision is taken out of the fields that carried it. Left there, it would go out again with the
next export, beside a newer decision that contradicts it.
"""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from litscreen.records.assembly import as_list, as_text
from litscreen.records.formats.jsonl import DECODER, storable_json
from litscreen.records.formats.raw import FormatError
from litscreen.records.record import Choice, ImportedDecision
from litscreen.records.vocabulary import fold

DECISION = "litscreen_decision"
ORIGIN = "litscreen_origin"
REASONS = "litscreen_reasons"
NOTES = "litscreen_notes"
VOTES = "litscreen_votes"
SOURCES = "litscreen_sources"
OTHER_FIELDS = "litscreen_fields"
"""In RIS, the note that holds the fields for which RIS has no tag."""
ASREVIEW_LABEL = "asreview_label"
EARLIER_VOTES = "earlier_votes"
"""The field that says who decided what before the record came in."""
EARLIER_SOURCES = "earlier_sources"
"""The field that says which files a record of litscreen's own export came from."""
NAMED_COLUMN = "column "
"""Starts the origin of a decision from a column that the user named."""
KEYWORD = "litscreen: "
ASREVIEW_NOTES = {1: "ASReview_relevant", 0: "ASReview_irrelevant", None: "ASReview_not_seen"}
LABELS = {"include": 1, "maybe": 1, "exclude": 0}

_WORDS: dict[Choice, str] = {
    Choice.INCLUDE: "1 1.0 1,0 yes y true include included relevant",
    Choice.EXCLUDE: "0 0.0 0,0 no n false exclude excluded irrelevant",
    Choice.MAYBE: "maybe",
    Choice.DUPLICATE: "duplicate",
}
_CHOICES = {word: choice for choice, words in _WORDS.items() for word in words.split()}
_UNDECIDED = ("", "-1", "-1.0", "na", "nan", "unread", "conflict", "awaiting second reviewer")
CHOICES: dict[str, Choice | None] = {**_CHOICES, **dict.fromkeys(_UNDECIDED)}

_MARKER = re.compile(
    r"(?P<field>(?:litscreen|asreview)_\w+): "
    r"|ASReview_(?P<asreview>relevant|irrelevant|not_seen|prior)\b\.?"
    r"|RAYYAN-INCLUSION: *\{(?P<votes>[^{}]*)\}"
    r"|RAYYAN-EXCLUSION-REASONS: *(?P<reasons>[^|\n]*)"
)
_PLAIN_VALUE = re.compile(r"[^|\n]*")
_RAYYAN_VOTE = re.compile(r'"([^"]*)"\s*(?:=>|=&gt;|:)\s*"?(\w+)')
_PARAGRAPH = re.compile(r"</?(?:p|div)\b[^<>]*>")
_MAY_HOLD_DECISION = re.compile("notes$|keywords$|RN$|litscreen|asreview|included$", re.IGNORECASE)


def take_decision(fields: dict[str, Any], place: str) -> ImportedDecision | None:
    """Remove the decision from `fields` and return it."""
    return _take_exported(fields, place) if any(map(_MAY_HOLD_DECISION.match, fields)) else None


def settle(decisions: Sequence[ImportedDecision]) -> ImportedDecision | None:
    """What several decisions on one publication come to. None sends it to be screened again."""
    decided = [d for d in decisions if d.choice != "duplicate"] or list(decisions)
    if len({LABELS.get(decision.choice) for decision in decided}) != 1:
        return None
    chosen = next((d for d in decided if d.choice == "include"), decided[0])
    return replace(
        chosen,
        reasons=tuple(dict.fromkeys(reason for d in decided for reason in d.reasons)),
        note="\n".join(dict.fromkeys(d.note for d in decided if d.note)),
    )


def keep_votes(fields: dict[str, Any], votes: Iterable[str]) -> None:
    if kept := list(dict.fromkeys([*as_list(fields.get(EARLIER_VOTES)), *votes])):
        fields[EARLIER_VOTES] = kept


def describe(decision: ImportedDecision) -> str:
    return describe_vote(decision.origin, decision.choice, decision.reasons, decision.note)


def describe_vote(who: str, choice: str, reasons: Sequence[str], note: str) -> str:
    detail = ", ".join(filter(None, [*reasons, note]))
    return f"{who}: {choice}" + (f" ({detail})" if detail else "")


def decision_columns(decision: ImportedDecision) -> dict[str, Any]:
    """The columns from which `take_decision` reads it back."""
    return {
        DECISION: decision.choice,
        ASREVIEW_LABEL: LABELS.get(decision.choice),
        REASONS: list(decision.reasons),
        NOTES: decision.note,
        ORIGIN: decision.origin,
    }


def choice_in(
    value: Any, column: str, place: str, choices: dict[str, Choice | None] = CHOICES
) -> Choice | None:
    word = as_text(value).strip().casefold()
    if word not in choices:
        raise FormatError(
            f"{word[:40]!r} in the column {column} is not a decision. "
            "Use 1 or include, 0 or exclude, maybe, or leave it empty.",
            place,
        )
    return choices[word]


def _take_exported(fields: dict[str, Any], place: str) -> ImportedDecision | None:
    marks: dict[str, Any] = {}
    for name in ("notes", "RN"):
        _take_from_notes(fields, name, marks, place)
    _take_keyword(fields, marks)
    for name in list(fields):
        if (key := name.casefold().replace(" ", "_")).startswith(("litscreen_", "asreview_")):
            marks[key] = fields[name] if key.startswith("asreview_") else fields.pop(name)
            if key == ASREVIEW_LABEL:
                del fields[name]
    if isinstance(others := marks.pop(OTHER_FIELDS, None), dict):
        fields.update(others | fields)
    found = [
        decision
        for decision in (_ours(marks, place), _asreview(fields, marks, place))
        if decision is not None
    ]
    # Our exports repeat the decision for ASReview, which has no Maybe.
    if len(found) == 2 and LABELS.get(found[0].choice) == LABELS[found[1].choice]:
        found.pop()
    rayyan = _rayyan(marks)
    decision = settle(found + rayyan)
    keep_votes(fields, as_list(marks.get(VOTES)))
    keep_votes(fields, map(describe, rayyan if decision else found + rayyan))
    if not found and not marks.get(VOTES) and (note := as_text(marks.get(NOTES))):
        fields["notes"] = [*as_list(fields.get("notes")), note]
    if marks.get(SOURCES):
        fields.setdefault(EARLIER_SOURCES, marks[SOURCES])
    if decision and rayyan and not found:
        return replace(decision, origin="Rayyan")
    return decision


def _ours(marks: dict[str, Any], place: str) -> ImportedDecision | None:
    if (choice := choice_in(marks.get(DECISION), DECISION, place)) is None:
        return None
    reasons = marks.get(REASONS)
    return ImportedDecision(
        choice,
        as_text(marks.get(ORIGIN)) or "litscreen",
        tuple(as_list(reasons.split("; ") if isinstance(reasons, str) else reasons)),
        as_text(marks.get(NOTES)),
    )


def _asreview(fields: dict[str, Any], marks: dict[str, Any], place: str) -> ImportedDecision | None:
    choice = choice_in(marks.get(ASREVIEW_LABEL), ASREVIEW_LABEL, place)
    for name in [name for name in fields if fold(name) == "included"]:
        # ASReview 1 wrote its decisions here. Any other value makes it someone's own column.
        if as_text(fields[name]) in ("0", "1", "0.0", "1.0"):
            included = choice_in(fields.pop(name), name, place)
            choice = choice or included
    if choice not in LABELS:
        return None
    return ImportedDecision(choice, "ASReview", note=as_text(marks.get("asreview_note")))


def _rayyan(marks: dict[str, Any]) -> list[ImportedDecision]:
    reasons = tuple(filter(None, map(str.strip, marks.get("reasons", "").split(","))))
    return [
        ImportedDecision(choice, f"{name} in Rayyan", reasons if choice == "exclude" else ())
        for name, word in _RAYYAN_VOTE.findall(marks.get("votes", ""))
        if (choice := _CHOICES.get(word.casefold()))
    ]


def _take_keyword(fields: dict[str, Any], marks: dict[str, Any]) -> None:
    """Zotero can export its tags without its notes."""
    if KEYWORD not in as_text(fields.get("keywords")):
        return
    keywords = [
        part.strip() for text in as_list(fields.pop("keywords")) for part in text.split(";")
    ]
    ours = [k for k in keywords if k.startswith(KEYWORD) and k.removeprefix(KEYWORD) in _CHOICES]
    if len(ours) == 1:
        marks.setdefault(DECISION, ours[0].removeprefix(KEYWORD))
    if others := [keyword for keyword in keywords if not keyword.startswith(KEYWORD)]:
        fields["keywords"] = others


def _take_from_notes(fields: dict[str, Any], name: str, marks: dict[str, Any], place: str) -> None:
    notes = as_list(fields.get(name))
    if not any(map(_MARKER.search, notes)):
        return
    kept = []
    for note in notes:
        if _MARKER.search(note):
            if note.startswith(("<p>", "<div")):
                note = html.unescape(_PARAGRAPH.sub("\n", note))
            note = _without_markers(note, marks, place)
        if note:
            kept.append(note)
    if kept:
        fields[name] = kept
    else:
        del fields[name]


def _without_markers(note: str, marks: dict[str, Any], place: str) -> str:
    """Read from left to right, so that a marker quoted in a reviewer's note stays a quotation."""
    kept, position = [], 0
    while match := _MARKER.search(note, position):
        kept.append(note[position : match.start()])
        position = match.end()
        if name := match["field"]:
            value, position = _note_value(note, position, place)
            marks.setdefault(name, value)
            if name.startswith("asreview_") and name not in (ASREVIEW_LABEL, "asreview_note"):
                kept.append(note[match.start() : position])
        elif match["asreview"] in ("relevant", "irrelevant"):
            marks.setdefault(ASREVIEW_LABEL, match["asreview"])
        elif match.lastgroup in ("votes", "reasons"):
            marks[match.lastgroup] = f"{marks.get(match.lastgroup, '')},{match[match.lastgroup]}"
    kept.append(note[position:])
    return " ".join(filter(None, (part.strip(" |;\n") for part in kept)))


def _note_value(note: str, start: int, place: str) -> tuple[Any, int]:
    try:
        value, end = DECODER.raw_decode(note, start)
    except (ValueError, RecursionError):
        plain = _PLAIN_VALUE.match(note, start)
        end = plain.end() if plain else start
        return note[start:end].strip(), end
    return storable_json(value, place), end
