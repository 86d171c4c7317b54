"""Let litscreen order a project's queue, and change how it does so."""

from dataclasses import asdict, replace
from typing import Any

import requests

from litscreen.config import variable
from litscreen.engine import Engine
from litscreen.labelstudio import wiring
from litscreen.labelstudio.client import Json, project_key
from litscreen.labelstudio.config import find_question
from litscreen.labelstudio.interface import read_extra_params, read_interface
from litscreen.labelstudio.predictions import default_mode
from litscreen.projects.state import find_project
from litscreen.review.settings import ProjectSettings
from litscreen.rounds.connection import note_lost_history, wire_project
from litscreen.rounds.round import play_round
from litscreen.rounds.sync import sync_project
from litscreen.store.lease import exclusively
from litscreen.store.ledger import request_job
from litscreen.store.projects import change_settings, ensure_project, get_project, update_project
from litscreen.store.tables import Project
from screeners.adapters.settings import require_training_extra
from screeners.errors import ScreeningError
from screeners.interface import Question


def check_backend(engine: Engine) -> None:
    """Refuse early unless `serve` is up, with the same secret and a token of its own."""
    url = engine.config.url
    try:
        response = requests.get(f"{engine.credentials.backend_url(0)}/health", timeout=30)
        health = response.json() if response.ok else {}
    except (requests.RequestException, ValueError):
        raise ScreeningError(
            f"The backend does not answer at {url}. Start it with `litscreen serve`, "
            f"or set {variable('url')} to where it runs."
        ) from None
    if not health:
        raise ScreeningError(
            f"The backend at {url} has another secret than this command. Give both the same "
            f"{variable('data_dir')} or {variable('secret')}."
        )
    if not health.get("reads_label_studio"):
        raise ScreeningError(
            f"The backend at {url} was started without {variable('label_studio_token')}, so it "
            "cannot rank a queue. Restart it with Label Studio's address and token."
        )


def connect_project(
    engine: Engine, project_id: int, question: Question | None = None, **changes: Any
) -> Project:
    """Rank an existing project. `changes` are `ProjectSettings`. Running it again repairs."""
    client = engine.label_studio
    remote = client.project(project_id)
    check_backend(engine)
    backend = wiring.find_backend(client.get("/api/ml/", project=project_id), engine.credentials)
    params = read_extra_params(backend["extra_params"]) if backend else {}
    if question:
        params |= {
            "question": question.text,
            "criteria": question.criteria,
            **asdict(question.pico),
        }
    interface = read_interface(remote["label_config"], params)
    if find_question(remote["label_config"], params) is None:
        raise ScreeningError(f"Project {project_id} states no review question. Give --question.")
    project = ensure_project(engine.store, project_key(remote), remote["label_config"])
    with exclusively(engine.store, project.key, "round"):
        project = get_project(engine.store, project.key)
        if not project.connected:
            note_lost_history(engine, project, params)
            found = {"mode": default_mode(interface), **wiring.settings_in(params)}
            changes = {**found, "reviewers": max(remote["maximum_annotations"], 1), **changes}
        _apply(engine, project, params, backend, changes)
    return get_project(engine.store, project.key)


def set_project(engine: Engine, project_id: int, **changes: Any) -> Project:
    """Change `ProjectSettings`, in the store and in Label Studio."""
    project = find_project(engine, project_id)
    if project.connected:
        return connect_project(engine, project_id, **changes)
    if shared := sorted(changes.keys() & {*wiring.BACKED_UP, "reviewers"}):
        raise ScreeningError(
            f"litscreen does not manage project {project_id}, so {shared[0]} is set in Label "
            f"Studio. Use the backend's extra parameters, or run `litscreen connect {project_id}`."
        )
    check_settings(engine, replace(project.settings, **changes))
    project = change_settings(engine.store, project.key, **changes)
    request_job(engine.store, project.key, "round")
    return project


def check_settings(engine: Engine, settings: ProjectSettings) -> None:
    engine.screener(settings.model)
    # With Redis the extra need only be on the training workers.
    if (settings.fine_tune_every or settings.pico_highlights) and not engine.config.redis_url:
        require_training_extra("This setting")


def _apply(
    engine: Engine, project: Project, params: Json, backend: Json | None, changes: dict[str, Any]
) -> None:
    client, store = engine.label_studio, engine.store
    settings = replace(project.settings, **changes)
    check_settings(engine, settings)
    if project.connected and settings != project.settings:
        # Decisions made so far are logged with the settings that they were made under.
        sync_project(engine, project)
    if not project.stored_settings:
        # Before Label Studio's first call, which would else store other defaults.
        change_settings(store, project.key, **changes)
    wire_project(engine, project, settings, params, backend, keep_address=False)
    if "reviewers" in changes:
        client.patch(f"/api/projects/{project.id}/", {"maximum_annotations": settings.reviewers})
    change_settings(store, project.key, **changes)
    update_project(store, project, connected=True, gone=False)
    play_round(engine, project.key, recheck=True)
