"""Tabs in Label Studio's task table that list given tasks."""

from collections.abc import Mapping, Sequence

from litscreen.engine import Engine
from litscreen.labelstudio.client import Json, task_filter

CONFLICTS, SKIPPED, SECOND_LOOK = "Conflicts", "Skipped", "Second look"
MOST_TASKS = 200
"""Each is one filter, and SQLite refuses 1,000. A tab refills as its tasks are settled."""
_VIEWS = "/api/dm/views/"
_MARK = "litscreen: "
"""Begins the title of each of our tabs, so that none of the team's own is touched."""


def set_tabs(engine: Engine, project_id: int, tabs: Mapping[str, Sequence[int]]) -> dict[str, str]:
    """Make each tab list these tasks. An empty one is not created. Returns links by name."""
    client = engine.label_studio
    views = {view["data"].get("title"): view for view in client.get(_VIEWS, project=project_id)}
    links = {}
    for name, task_ids in tabs.items():
        title, filters = _MARK + name, _filters(task_ids)
        view = views.get(title)
        if view is None and task_ids:
            if not views:
                # Label Studio shows its tab of all tasks only while a project has no other.
                views["All"] = client.post(
                    _VIEWS, {"project": project_id, "data": {"title": "All"}}
                )
            data = {"title": title, "filters": filters}
            view = client.post(_VIEWS, {"project": project_id, "data": data})
        elif view and _listed(view["data"].get("filters")) != _listed(filters):
            data = {**view["data"], "filters": filters}
            client.patch(f"{_VIEWS}{view['id']}/", {"project": project_id, "data": data})
        if view:
            links[name] = f"{engine.config.project_url(project_id)}?tab={view['id']}"
    return links


def _filters(task_ids: Sequence[int]) -> Json:
    """The table's page knows no "in list" filter, and shows every task if it has no filter."""
    shown = sorted(task_ids)[:MOST_TASKS] or [0]
    items = [task_filter("id", "equal", "Number", task_id) for task_id in shown]
    return {"conjunction": "or", "items": items}


def _listed(filters: Json | None) -> list[object]:
    return [item.get("value") for item in (filters or {}).get("items", [])]
