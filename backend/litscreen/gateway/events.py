"""Keep what a webhook says until a round weighs it."""

from litscreen.gateway.messages import field, listed, time_field
from litscreen.labelstudio.annotations import ANNOTATION_KEYS
from litscreen.labelstudio.client import Json

SAVED = ("ANNOTATION_CREATED", "ANNOTATIONS_CREATED", "ANNOTATION_UPDATED")


def heard_in(action: str, event: Json) -> list[Json]:
    """As rows of `Heard`."""
    if action in SAVED:
        return [_version(annotation) for annotation in listed(event, "annotation")]
    if action == "ANNOTATIONS_DELETED":
        return [{"annotation_id": item["id"]} for item in listed(event, "annotations")]
    if action == "TASKS_DELETED":
        return [{"task_id": task["id"]} for task in listed(event, "tasks")]
    return []


def _version(annotation: Json) -> Json:
    field(annotation, "result", list)
    time_field(annotation, "created_at")
    time_field(annotation, "updated_at")
    field(annotation, "completed_by", int)
    return {
        "task_id": field(annotation, "task", int),
        "annotation_id": annotation["id"],
        "annotation": {name: annotation.get(name) for name in ANNOTATION_KEYS},
    }
