"""Without a token, webhooks are all that litscreen learns from. They may repeat or come late."""

from litscreen.gateway.live import LiveProject
from litscreen.gateway.messages import field, listed, tasks_of, time_field
from litscreen.labelstudio.annotations import read_vote
from litscreen.labelstudio.client import Json
from litscreen.labelstudio.tasks import record_of
from litscreen.store import Store
from litscreen.store.tasks import delete_tasks, save_records
from litscreen.store.votes import delete_votes, save_vote


def store_event(store: Store, live: LiveProject, action: str, event: Json) -> None:
    key = live.project.key
    if action in ("ANNOTATION_CREATED", "ANNOTATIONS_CREATED", "ANNOTATION_UPDATED"):
        _store_annotations(store, live, listed(event, "annotation"), tasks_of(event, "task"))
    elif action == "ANNOTATIONS_DELETED":
        delete_votes(store, key, [item["id"] for item in listed(event, "annotations")])
    elif action == "TASKS_DELETED":
        delete_tasks(store, key, [task["id"] for task in listed(event, "tasks")])


def _store_annotations(
    store: Store, live: LiveProject, annotations: list[Json], tasks: list[Json]
) -> None:
    key, mode = live.project.key, live.project.settings.mode
    records = {task["id"]: record_of(task, live.interface) for task in tasks}
    votes = []
    for annotation in annotations:
        field(annotation, "result", list)
        time_field(annotation, "created_at")
        time_field(annotation, "updated_at")
        field(annotation, "completed_by", int)
        vote = read_vote(annotation, live.interface, "user {}".format, mode, live.version)
        if vote and field(annotation, "task", int) in records:
            votes.append((annotation["task"], vote))
    save_records(store, key, records)
    for task_id, vote in votes:
        save_vote(store, key, task_id, vote)
