"""Tabs in Label Studio's task table and what they show."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from litscreen.engine import Engine
from litscreen.labelstudio.client import Json, id_filter
from litscreen.labelstudio.tasks import TABLE_COLUMNS, source_of
from litscreen.records.record import Record
from litscreen.review.history import sighting_of
from litscreen.store.log import load_history
from litscreen.store.tables import Project
from litscreen.store.tasks import load_records

SECOND_LOOK = "litscreen: Second look"
RETIRED = ("litscreen: Conflicts", "litscreen: Skipped")
"""Projects of store format 0001 have these. They open a record on someone else's vote."""
_ONCE_SORTED = "Most relevant first"
"""They have this too. Only the head of the queue is kept in order, so it claimed too much."""
ALL_RECORDS = "All, unranked"
_WIDTHS = {"title": 360, **dict(zip(TABLE_COLUMNS, (80, 110, 150, 190, 110), strict=True))}
_VIEWS = "/api/dm/views/"


def add_first_tab(engine: Engine, project_id: int) -> None:
    if _views(engine, project_id):
        return
    columns = engine.label_studio.get("/api/dm/columns/", project=project_id)["columns"]
    names = [".".join(filter(None, (column.get("parent"), column["id"]))) for column in columns]

    def all_but(*shown: str) -> list[str]:
        return [f"tasks:{name}" for name in names if name not in (*shown, "data")]

    shown = ("id", "total_annotations", *(f"data.{name}" for name in _WIDTHS))
    data = {
        "title": ALL_RECORDS,
        "hiddenColumns": {"explore": all_but(*shown), "labeling": all_but("data.title")},
        "columnsWidth": {f"tasks:data.{name}": width for name, width in _WIDTHS.items()},
    }
    engine.label_studio.post(_VIEWS, {"project": project_id, "data": data})


def rename_source(engine: Engine, project: Project, digest: str) -> None:
    records = load_records(engine.store, project.key).items()
    found = {task: r for task, r in records if digest in dict(map(sighting_of, r.sources))}
    show_sources(engine, project, found)


def show_sources(engine: Engine, project: Project, records: Mapping[int, Record]) -> None:
    """Show the log's names for their files in the table, with a request for each mix of sources."""
    names, tasks = load_history(engine.store, project.key).source_names, defaultdict(list)
    for task, record in records.items():
        tasks[source_of(record, names)].append(task)
    for value, ids in tasks.items():
        change = {"value_name": "source", "value_type": "String", "value": value}
        engine.label_studio.act_on_tasks(project.id, "add_data_field", ids, **change)


def set_tab(engine: Engine, project_id: int, title: str, task_ids: Sequence[int]) -> str:
    """Returns its link."""
    client, views = engine.label_studio, _views(engine, project_id)
    # The table's page knows no "in list" filter.
    items = [id_filter("equal", task_id) for task_id in sorted(task_ids)]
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


def retire_tabs(engine: Engine, project_id: int, titles: Sequence[str] = RETIRED) -> None:
    for title, view in _views(engine, project_id).items():
        path = f"{_VIEWS}{view['id']}/"
        if title in titles:
            engine.label_studio.delete(path)
        elif title == _ONCE_SORTED:
            data = {**view["data"], "title": ALL_RECORDS, "ordering": []}
            engine.label_studio.patch(path, {"project": project_id, "data": data})


def _views(engine: Engine, project_id: int) -> dict[str, Json]:
    listed = engine.label_studio.get(_VIEWS, project=project_id)
    return {view["data"].get("title"): view for view in listed}
