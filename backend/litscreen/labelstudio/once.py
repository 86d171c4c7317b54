"""Make projects and tasks exactly once.

When its SQLite database is busy, Label Studio starts a request over, although the first attempt
may have saved what it made. It answers with the last attempt alone.
"""

import json
from collections.abc import Sequence

from litscreen.labelstudio.client import Json, LabelStudio, id_filter


def make_project(client: LabelStudio, wanted: Json) -> Json:
    """Its description must tell it from every other project."""
    made = client.post("/api/projects/", wanted)
    for other in list(client.projects("id", "description")):
        is_twin = other["description"] == wanted["description"] and other["id"] < made["id"]
        if is_twin and not client.count_tasks(other["id"]):
            client.delete(f"/api/projects/{other['id']}/")
    return made


def import_tasks(client: LabelStudio, project_id: int, tasks: Sequence[Json]) -> list[int]:
    """Returns their ids. Each task's `meta` must tell it from those that others add meanwhile."""
    if not tasks:
        return []
    newest, _ = client.list_tasks(project_id, "id", [], "-tasks:id", 1)
    before = newest[0]["id"] if newest else 0
    path = f"/api/projects/{project_id}/import"
    made = client.post(path, tasks, return_task_ids="true")["task_ids"]
    if made[0] > before + 1:
        sent = {_mark(task): len(task.get("annotations", ())) for task in tasks}
        between = id_filter("greater", before), id_filter("less", made[0])
        pages = client.task_pages(project_id, "id,meta,annotations", *between)
        # One that somebody has answered already stays.
        twins = [t["id"] for p in pages for t in p if sent.get(_mark(t)) == len(t["annotations"])]
        client.act_on_tasks(project_id, "delete_tasks", twins)
    return made


def _mark(task: Json) -> str:
    return json.dumps(task["meta"], sort_keys=True)
