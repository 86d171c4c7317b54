"""Make Label Studio's interface, parameters, settings and webhook follow the protocol."""

from litscreen.engine import Engine
from litscreen.labelstudio import wiring
from litscreen.labelstudio.client import Json, LabelStudioError, project_key
from litscreen.labelstudio.config import with_current_layout, with_pico_labels, without_final_box
from litscreen.labelstudio.question import with_question
from litscreen.rounds.state import interface_of
from litscreen.store.projects import ensure_project, update_project
from litscreen.store.tables import Project, Task
from litscreen.store.tasks import select_tasks


def needs_repair(project: Project, remote: Json) -> bool:
    return (
        not remote["label_config"] == project.label_config == _wanted_config(project)
        or project.extra_params != _wanted_params(project)
        or bool(wiring.wrong_settings(remote, project.settings))
    )


def repair(
    engine: Engine, project: Project, backend: Json | None, keep_address: bool = True
) -> None:
    """The caller has just taken the edits in Label Studio into the log."""
    client, settings = engine.label_studio, project.settings
    _repair_config(engine, project)
    if settings.reviewers > project.seen_settings.get(wiring.REVIEWERS, settings.reviewers):
        # Label Studio would raise the overlap only of the tasks that have one above 1.
        for (task,) in select_tasks(engine.store, project.key, Task.id, where=Task.overlap > 1):
            client.patch(f"/api/tasks/{task}/", {"overlap": 1})
    params = _wanted_params(project)
    wiring.wire(client, engine.credentials, project.id, params, backend, keep_address)
    remote = client.project(project.id)
    wiring.repair_settings(client, remote, settings, project.seen_settings)
    wiring.link_status_page(client, engine.credentials, remote, keep_address)
    seen = wiring.right_settings(settings)
    update_project(engine.store, project, extra_params=params, seen_settings=seen)


def discover_projects(engine: Engine) -> list[str]:
    """The keys of all projects whose backend is this one, so that a lost store rebuilds."""
    client, keys = engine.label_studio, []
    for remote in client.projects("id", "created_at", "label_config"):
        # Unlike listing backends, listing webhooks makes Label Studio call nobody.
        urls = (webhook["url"] for webhook in client.get("/api/webhooks/", project=remote["id"]))
        if any(
            wiring.points_at(url, engine.config.url) and url.endswith("/webhook") for url in urls
        ):
            keys.append(
                ensure_project(engine.store, project_key(remote), remote["label_config"]).key
            )
    return keys


def _repair_config(engine: Engine, project: Project) -> None:
    client, config = engine.label_studio, _wanted_config(project)
    if config == project.label_config:
        return
    if client.project(project.id)["label_config"] != project.label_config:
        return  # Someone has just edited it. The next round takes that in first.
    path = f"/api/projects/{project.id}/"
    try:
        saved = client.patch(path, {"label_config": config})
    except LabelStudioError as error:
        if error.status != 400:
            raise
        saved = client.patch(path, {"label_config": _wanted_config(project, tags_are_in_use=True)})
    update_project(engine.store, project, label_config=saved["label_config"])


def _wanted_config(project: Project, tags_are_in_use: bool = False) -> str:
    interface = interface_of(project)
    config = without_final_box(
        with_current_layout(project.label_config), interface.decision.name, tags_are_in_use
    )
    if project.settings.pico_highlights:
        config = with_pico_labels(config, interface.abstract_field, tags_are_in_use)
    return with_question(config, project.question) if project.question else config


def _wanted_params(project: Project) -> Json:
    return wiring.wanted_params(
        project.extra_params, project.label_config, project.settings, project.question
    )
