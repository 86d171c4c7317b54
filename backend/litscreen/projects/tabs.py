"""Tabs in Label Studio's task table that list given tasks."""

from collections.abc import Sequence

from litscreen.engine import Engine
from litscreen.labelstudio.client import Json, task_filter

SECOND_LOOK = "litscreen: Second look"
RETIRED = ("litscreen: Conflicts", "litscreen: Skipped")
"""Projects of store format 0001 have these. They open a record on someone else's vote."""
_VIEWS = "/api/dm/views/"


def set_tab(engine: Engine, project_id: int, title: str, task_ids: Sequence[int]) -> str:
    """Returns its link."""
    client, views = engine.label_studio, _views(engine, project_id)
    # The table's page knows no "in list" filter.
    items = [task_filter("id", "equal", "Number", task_id) for task_id in sorted(task_ids)]
    data = {"title": title, "filters": {"conjunction": "or", "items": items}}
    if view := views.get(title):
        changes = {"project": project_id, "data": {**view["data"], **data}}
        client.patch(f"{_VIEWS}{view['id']}/", changes)
    else:
        if not views:
            # Label Studio shows its tab of all tasks only while a project has no other.
            client.post(_VIEWS, {"project": project_id, "data": {"title": "All"}})
        view = client.post(_VIEWS, {"project": project_id, "data": data})
    return f"{engine.config.project_url(project_id)}?tab={view['id']}"


def remove_retired_tabs(engine: Engine, project_id: int) -> None:
    for title, view in _views(engine, project_id).items():
        if title in RETIRED:
            engine.label_studio.delete(f"{_VIEWS}{view['id']}/")


def _views(engine: Engine, project_id: int) -> dict[str, Json]:
    listed = engine.label_studio.get(_VIEWS, project=project_id)
    return {view["data"].get("title"): view for view in listed}
