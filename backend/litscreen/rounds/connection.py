"""Keep a project's link to litscreen in order, and follow what admins change in Label Studio."""

from litscreen.engine import Engine
from litscreen.labelstudio import wiring
from litscreen.labelstudio.client import Json, project_key
from litscreen.labelstudio.config import with_part
from litscreen.labelstudio.interface import read_extra_params, read_interface
from litscreen.labelstudio.predictions import default_mode
from litscreen.review.settings import ProjectSettings
from litscreen.store.projects import change_settings, ensure_project, update_project
from litscreen.store.rankings import last_round
from litscreen.store.tables import Project


def check_connection(engine: Engine, project: Project, remote: Json, thorough: bool) -> None:
    """Label Studio calls the backend whenever backends are listed, so only do so with cause."""
    if not thorough and not (project.connected and _has_drifted(project, remote)):
        return
    client, store = engine.label_studio, engine.store
    backends = client.get("/api/ml/", project=project.id)
    ours = next((item for item in backends if wiring.is_ours(item, engine.credentials)), None)
    # Whoever pasted the backend's URL may have spelt it in a way that litscreen cannot know.
    backend = ours or (backends[0] if backends and not project.connected else None)
    if backend is None:
        # Removing the backend in Label Studio is how an admin disconnects.
        update_project(store, project, gone=True, connected=False)
        return
    params = read_extra_params(backend["extra_params"])
    interface = read_interface(remote["label_config"], params)
    if not project.connected:
        _change(engine, project, **{"mode": default_mode(interface), **wiring.settings_in(params)})
    adopted = bool(ours and params.get(wiring.RANKS_QUEUE))
    if adopted and not project.connected:
        note_lost_history(engine, project, params)
    update_project(
        store, project, gone=False, extra_params=params, connected=project.connected or adopted
    )
    if not project.label_studio_version:
        update_project(store, project, label_studio_version=client.get("/api/version/")["release"])
    _change(engine, project, reviewers=max(remote["maximum_annotations"], 1))
    if not project.connected:
        return
    if remote["show_collab_predictions"] == (project.settings.mode == "blind"):
        shown = remote["show_collab_predictions"]
        _change(engine, project, mode=default_mode(interface) if shown else "blind")
    _add_missing_parts(engine, project, remote)
    wire_project(engine, project, project.settings, params, backend)


def wire_project(
    engine: Engine,
    project: Project,
    settings: ProjectSettings,
    params: Json,
    backend: Json | None,
    keep_address: bool = True,
) -> None:
    params = wiring.with_settings(params, settings)
    # Stored first, so that the backend does not take Label Studio's echo of them for an edit.
    update_project(engine.store, project, extra_params=params)
    wiring.wire(
        engine.label_studio, engine.credentials, project.id, settings, params, backend, keep_address
    )


def note_lost_history(engine: Engine, project: Project, params: Json) -> None:
    """The project was ranked before, by a store whose log of rounds is not here."""
    if params.get(wiring.RANKS_QUEUE) and last_round(engine.store, project.key) is None:
        update_project(engine.store, project, history_lost=True)


def _add_missing_parts(engine: Engine, project: Project, remote: Json) -> None:
    """Give the interface the tags that the settings call for."""
    config = remote["label_config"]
    text_tag = read_interface(config, project.extra_params).decision.to_name
    settings = project.settings
    for part, needed in (("final", settings.reviewers > 1), ("pico", settings.pico_highlights)):
        if needed:
            config = with_part(config, part, text_tag)
    if config != remote["label_config"]:
        engine.label_studio.patch(f"/api/projects/{project.id}/", {"label_config": config})
        remote["label_config"] = config


def discover_projects(engine: Engine) -> list[str]:
    """The keys of all projects whose backend is this one, so that a lost store rebuilds."""
    client, keys = engine.label_studio, []
    for remote in client.projects("id", "created_at", "label_config"):
        # Unlike listing backends, listing webhooks makes Label Studio call nobody.
        webhooks = client.get("/api/webhooks/", project=remote["id"])
        if any(wiring.points_at(webhook["url"], engine.config.url) for webhook in webhooks):
            keys.append(
                ensure_project(engine.store, project_key(remote), remote["label_config"]).key
            )
    return keys


def _has_drifted(project: Project, remote: Json) -> bool:
    reviewers_changed = max(remote["maximum_annotations"], 1) != project.settings.reviewers
    return reviewers_changed or bool(wiring.wrong_settings(remote, project.settings))


def _change(engine: Engine, project: Project, **changes: object) -> None:
    project.stored_settings = change_settings(engine.store, project.key, **changes).stored_settings
