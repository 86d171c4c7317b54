"""Several records of one publication to one."""

from collections.abc import Sequence
from typing import Any

from litscreen.records.assembly import as_list, as_text
from litscreen.records.duplicates.spelling import is_cut
from litscreen.records.imported import EARLIER_VOTES, NAMED_COLUMN, describe, keep_votes, settle
from litscreen.records.record import BIBLIOGRAPHIC, ImportedDecision, Record

_GATHERED = ("keywords", "notes", "url", EARLIER_VOTES)
_FULLEST = ("title", "authors", "journal", "pages")


def merge(records: Sequence[Record]) -> Record:
    """The first record's id, the fullest text, and every source and imported decision.

    If imported decisions disagree, the result has none and is screened again; the field
    `earlier_votes` then says what they were.
    """
    if len(records) == 1:
        return records[0]
    texts = {
        name: max(values, key=_fullness) if name in _FULLEST else next(filter(None, values), "")
        for name in BIBLIOGRAPHIC
        for values in [[getattr(record, name) for record in records]]
    }
    texts["abstract"] = max(records, key=lambda r: (r.has_abstract, len(r.abstract))).abstract
    fields = _merged_fields(records)
    return Record(
        records[0].id,
        fields=fields,
        sources=tuple(dict.fromkeys(source for record in records for source in record.sources)),
        imported=_merged_decision(records, fields),
        original={},
        **texts,
    )


def _fullness(text: str) -> tuple[bool, bool, int]:
    """Web of Science has older titles in capitals, which are tiring to read."""
    return bool(text) and not is_cut(text), text != text.upper(), len(text)


def _merged_fields(records: Sequence[Record]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for record in records:
        for name, value in record.fields.items():
            if fields.get(name) in (None, ""):
                fields[name] = value
    for name in _GATHERED:
        values = dict.fromkeys(text for r in records for text in as_list(r.fields.get(name)))
        if len(values) > 1:
            fields[name] = list(values)
    if "label" in fields:
        # Of 0 and 1, or of "exclude" and "include", the greater keeps the study.
        fields["label"] = max((record.fields.get("label") for record in records), key=as_text)
    return fields


def _merged_decision(records: Sequence[Record], fields: dict[str, Any]) -> ImportedDecision | None:
    decisions = [record.imported for record in records if record.imported]
    undecided = [record for record in records if not record.imported]
    decision = settle(decisions)
    if decision is None or any(EARLIER_VOTES in record.fields for record in undecided):
        keep_votes(fields, map(describe, decisions))
        for disputed in decisions:
            if disputed.origin.startswith(NAMED_COLUMN):
                fields.pop(disputed.origin.removeprefix(NAMED_COLUMN), None)
        return None
    # A copy that was marked as a duplicate says nothing about the publication itself.
    return None if decision.choice == "duplicate" and undecided else decision
