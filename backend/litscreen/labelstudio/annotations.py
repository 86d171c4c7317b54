"""What a Label Studio annotation says."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from litscreen.labelstudio.client import Json
from litscreen.labelstudio.interface import Interface, storable
from litscreen.labelstudio.meanings import reason_in
from litscreen.labelstudio.question import from_attribute
from litscreen.records.record import Choice, ImportedDecision
from litscreen.review.trail import meaning_of
from litscreen.review.voting import Version

ANNOTATION_KEYS = (
    "id",
    "result",
    "completed_by",
    "updated_by",
    "was_cancelled",
    "parent_prediction",
    "created_at",
    "updated_at",
)
ANNOTATION_FIELDS = ",".join(("annotations", *ANNOTATION_KEYS))
"""For the `include` parameter, which takes an annotation's fields flat."""
_IMPORTED = "litscreen-imported-{}"


def choice_result(interface: Interface, choice: Choice, result_id: str) -> Json | None:
    value = interface.value_of(choice)
    if value is None:
        return None
    return {
        "id": result_id,
        "from_name": interface.decision.name,
        "to_name": interface.decision.to_name,
        "type": "choices",
        "value": {"choices": [value]},
    }


def imported_annotation(imported: ImportedDecision, interface: Interface) -> Json | None:
    """Its result id names the imported choice, so changing the choice makes it a person's vote."""
    result = choice_result(interface, imported.choice, _IMPORTED.format(imported.choice))
    if result is None:
        return None
    if interface.suggestion is None:
        return {"result": [result]}
    return {"result": [result, text_result(interface, f"Imported from {imported.origin}.")]}


def text_result(interface: Interface, *texts: str) -> Json:
    assert interface.suggestion
    return {
        "id": "suggestion",
        "from_name": interface.suggestion.name,
        "to_name": interface.suggestion.to_name,
        "type": "textarea",
        "readonly": True,
        "value": {"text": list(texts)},
    }


def read_version(annotation: Json, interface: Interface, name_of: Callable[[int], str]) -> Version:
    owner, editor = annotation["completed_by"], annotation.get("updated_by")
    return Version(
        annotation=annotation["id"],
        owner=name_of(owner),
        editor=name_of(editor if isinstance(editor, int) else owner),
        created_at=datetime.fromisoformat(annotation["created_at"]),
        updated_at=datetime.fromisoformat(annotation["updated_at"]),
        cancelled=bool(annotation.get("was_cancelled")),
        from_prediction=annotation.get("parent_prediction"),
        **read_form(annotation, interface),
    )


def read_form(annotation: Json, interface: Interface) -> dict[str, Any]:
    """What is filled in, in an annotation or a draft, as fields of a `Version`."""
    results = [result for result in annotation.get("result") or () if isinstance(result, dict)]
    decision = next((r for r in results if r.get("from_name") == interface.decision.name), {})
    wording = tuple(_values(decision, "choices"))

    def entered(name_part: str, kind: str) -> list[str]:
        tags = (r for r in results if r is not decision and name_part in str(r.get("from_name")))
        return [value for result in tags for value in _values(result, kind)]

    reasons = (*filter(None, map(reason_in, wording)), *entered("reason", "choices"))
    return {
        "wording": wording,
        "choice": meaning_of(wording, interface.choices),
        "reasons": tuple(map(from_attribute, reasons)),
        "note": "\n".join(entered("note", "text") + entered("comment", "text")),
        "imported": next((c for c in Choice if decision.get("id") == _IMPORTED.format(c)), None),
        "final": any(r.get("from_name") == "final" and _values(r, "choices") for r in results),
        "preselected": decision.get("origin") == "prediction",
    }


def is_imported(annotation: Json, interface: Interface) -> bool:
    """litscreen wrote it for an imported decision, and nobody has changed its choice."""
    form = read_form(annotation, interface)
    return form["imported"] is not None and form["imported"] is form["choice"]


def _values(result: Json, kind: str) -> list[str]:
    value = result.get("value")
    values = value.get(kind) if isinstance(value, dict) else None
    listed = values if isinstance(values, list) else [values]
    return [storable(item) for item in listed if isinstance(item, str)]
