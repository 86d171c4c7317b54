"""A person's vote in a Label Studio annotation."""

from collections.abc import Callable
from datetime import datetime

from litscreen.labelstudio.client import Json
from litscreen.labelstudio.interface import Interface, storable
from litscreen.records.record import Choice, ImportedDecision
from litscreen.review.decisions import Vote

ANNOTATION_FIELDS = "annotations,result,completed_by,updated_by,was_cancelled,created_at,updated_at"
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


def text_result(interface: Interface, text: str) -> Json:
    assert interface.suggestion
    return {
        "id": "suggestion",
        "from_name": interface.suggestion.name,
        "to_name": interface.suggestion.to_name,
        "type": "textarea",
        "readonly": True,
        "value": {"text": [text]},
    }


def read_vote(
    annotation: Json,
    interface: Interface,
    name_of: Callable[[int], str],
    mode: str,
    model_version: str,
) -> Vote | None:
    """None if no person decided anything in it."""
    results, decision, choice = _decision_in(annotation, interface)
    if choice is None or is_imported(annotation, interface):
        return None

    def entered(name_part: str, kind: str) -> list[str]:
        tags = (r for r in results if r is not decision and name_part in str(r.get("from_name")))
        return [storable(value) for result in tags for value in _values(result, kind)]

    author, editor = annotation["completed_by"], annotation.get("updated_by")
    return Vote(
        id=annotation["id"],
        reviewer=name_of(author),
        choice=choice,
        created_at=datetime.fromisoformat(annotation["created_at"]),
        updated_at=datetime.fromisoformat(annotation["updated_at"]),
        first_choice=choice,
        reasons=tuple(entered("reason", "choices")) if choice is Choice.EXCLUDE else (),
        note="\n".join(entered("note", "text") + entered("comment", "text")),
        settles=any(r.get("from_name") == "final" and _values(r, "choices") for r in results),
        mode=mode,
        accepted_preselection=decision.get("origin") == "prediction",
        model_version=model_version,
        edited_by=name_of(editor) if isinstance(editor, int) and editor != author else "",
    )


def is_imported(annotation: Json, interface: Interface) -> bool:
    """litscreen wrote it for an imported decision, and nobody has changed its choice."""
    _, decision, choice = _decision_in(annotation, interface)
    return decision.get("id") == _IMPORTED.format(choice)


def _decision_in(annotation: Json, interface: Interface) -> tuple[list[Json], Json, Choice | None]:
    results = [result for result in annotation.get("result") or () if isinstance(result, dict)]
    decision = next((r for r in results if r.get("from_name") == interface.decision.name), {})
    if annotation.get("was_cancelled"):
        # A skip keeps whatever was selected on the screen.
        return results, decision, Choice.SKIP
    chosen = {interface.choices.get(value) for value in _values(decision, "choices")} - {None}
    # Both Include and Exclude, where a config allows that, must not lose the study.
    return results, decision, Choice.MAYBE if len(chosen) > 1 else next(iter(chosen), None)


def _values(result: Json, kind: str) -> list[str]:
    value = result.get("value")
    values = value.get(kind) if isinstance(value, dict) else None
    listed = values if isinstance(values, list) else [values]
    return [item for item in listed if isinstance(item, str)]
