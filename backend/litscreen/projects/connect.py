"""Let litscreen order a project's queue, and change how it does so."""

import json
import shlex
from typing import Any

import requests

from litscreen.config import variable
from litscreen.engine import Engine
from litscreen.finetune import highlights
from litscreen.labelstudio import wiring
from litscreen.labelstudio.client import Json, project_key
from litscreen.labelstudio.config import parse_config
from litscreen.labelstudio.interface import read_extra_params, read_interface
from litscreen.labelstudio.question import check_length, find_question, parts_of
from litscreen.labelstudio.suggestion_tags import missing_tags, with_suggestion_tags
from litscreen.projects.state import ADMIN, find_project
from litscreen.records.chances import check_chances
from litscreen.review.settings import NO_ESTIMATE, ProjectSettings
from litscreen.rounds.intake import take_screening
from litscreen.rounds.intake.protocol import Request, take_protocol
from litscreen.rounds.repair import repair
from litscreen.rounds.round import catch_up, run_round_now
from litscreen.store.lease import exclusively
from litscreen.store.ledger import request_job
from litscreen.store.log import load_history, set_connected
from litscreen.store.projects import ensure_project, get_project, list_projects, update_project
from litscreen.store.tables import Project
from litscreen.store.tasks import load_records
from litscreen.text import listed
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


class ChoicesInDoubt(ScreeningError):
    def __init__(self, wordings: list[str]) -> None:
        super().__init__(
            f"litscreen does not guess what a choice means. Say whether each of these is include, "
            f"exclude, maybe or duplicate: {listed([json.dumps(w) for w in wordings])}. For "
            f"example: --choice {shlex.quote(wordings[0] + '=maybe')}"
        )
        self.wordings = wordings


def connect_project(
    engine: Engine,
    project_id: int,
    question: Question | None = None,
    why: str = "",
    by: str = ADMIN,
    **changes: Any,
) -> Project:
    """Rank an existing project. `changes` are `ProjectSettings`. Running it again repairs."""
    engine.label_studio.require_community()
    remote, backend = _look(engine, project_id)
    known = next((p for p in list_projects(engine.store) if p.key == project_key(remote)), None)
    params = read_extra_params(backend["extra_params"]) if backend else {}
    answers = (known.settings.choices if known else {}) | changes.get("choices", {})
    interface = read_interface(remote["label_config"], params, answers)
    if question:
        check_length(question)
    elif not find_question(remote["label_config"], params) and not (known and known.question):
        raise ScreeningError(f"Project {project_id} states no review question. Give --question.")
    _check_wordings(remote["label_config"], changes)
    if doubts := [wording for wording, meaning in interface.choices.items() if not meaning]:
        raise ChoicesInDoubt(doubts)
    parts = {part: text for part, text in parts_of(question).items() if text.strip()}
    return _apply(engine, project_id, Request(by, why, changes, parts), recheck=True)


def set_project(
    engine: Engine, project_id: int, why: str = "", by: str = ADMIN, **changes: Any
) -> Project:
    """Change `ProjectSettings`, in the log and in Label Studio."""
    project = find_project(engine, project_id)
    _check_wordings(project.label_config, changes)
    _check_opinions(engine, project, changes)
    request = Request(by, why, changes)
    if project.connected:
        return _apply(engine, project_id, request)
    if shared := sorted(changes.keys() & {*wiring.BACKED_UP, "reviewers"}):
        raise ScreeningError(
            f"litscreen does not manage project {project_id}, so {shared[0]} is set in Label "
            f"Studio. Use the backend's extra parameters, or run `litscreen connect {project_id}`."
        )
    check_settings(engine, project.settings.changed(**changes))
    if changes.get("pico_highlights"):
        # The admin may have pasted the labels a moment ago.
        catch_up(engine, project.key)
        project = get_project(engine.store, project.key)
        if reason := highlights.obstacle(engine, project):
            raise ScreeningError(reason)
    take_protocol(engine.store, project, project.label_config, project.extra_params, {}, request)
    request_job(engine.store, project.key, "round")
    return project


def add_suggestion_tags(engine: Engine, project: Project) -> str:
    if not engine.has_token:
        raise ScreeningError("litscreen has no token for Label Studio. Paste the tags in yourself.")
    client = engine.label_studio
    config = client.project(project.id)["label_config"]
    interface = read_interface(config, project.extra_params, project.settings.choices)
    if not missing_tags(config, interface):
        return "The interface has those tags already."
    changed = {"label_config": with_suggestion_tags(config, interface)}
    client.patch(f"/api/projects/{project.id}/", changed)
    run_round_now(engine, project.key)
    return "The tags are added. Reviewers see them once they reload Label Studio."


def check_settings(engine: Engine, settings: ProjectSettings) -> None:
    engine.screener(settings.model)
    # With Redis the extra need only be on the training workers.
    if (settings.fine_tune_every or settings.pico_highlights) and not engine.config.redis_url:
        require_training_extra("This setting")


def _check_opinions(engine: Engine, project: Project, changes: dict[str, Any]) -> None:
    store, settings = engine.store, project.settings
    if (
        changes.get("stopping_rule") == "estimate"
        and load_history(store, project.key).rests_on_opinions
    ):
        raise ScreeningError(NO_ESTIMATE)
    if (column := changes.get("score_column")) and column != settings.score_column:
        check_chances(list(load_records(store, project.key).values()), column)


def _look(engine: Engine, project_id: int) -> tuple[Json, Json | None]:
    """The project, and litscreen among its backends."""
    client = engine.label_studio
    remote, backends = client.project(project_id), client.get("/api/ml/", project=project_id)
    return remote, wiring.find_backend(backends, engine.credentials)


def _check_wordings(label_config: str, changes: Json) -> None:
    options = parse_config(label_config).iter("Choice")
    wordings = {option.get(name) for option in options for name in ("value", "alias")}
    if unknown := changes.get("choices", {}).keys() - wordings:
        raise ScreeningError(f"The labeling interface has no choice {json.dumps(min(unknown))}.")


def _check_highlights(label_config: str, stored_params: Any, answers: dict[str, str]) -> None:
    interface = read_interface(label_config, read_extra_params(stored_params), answers)
    if reason := highlights.interface_obstacle(label_config, interface, is_managed=True):
        raise ScreeningError(reason)


def _apply(engine: Engine, project_id: int, request: Request, recheck: bool = False) -> Project:
    store, remote = engine.store, engine.label_studio.project(project_id)
    check_backend(engine)
    key = ensure_project(store, project_key(remote), remote["label_config"]).key
    with exclusively(store, key, "round"):
        project, (remote, backend) = get_project(store, key), _look(engine, project_id)
        check_settings(engine, project.settings.changed(**request.settings))
        seen = remote["label_config"], backend["extra_params"] if backend else project.extra_params
        if request.settings.get("pico_highlights"):
            _check_highlights(*seen, project.settings.choices | request.settings.get("choices", {}))
        if project.connected:
            take_protocol(store, project, *seen, remote)
        take_protocol(store, project, *seen, remote, request)
        # While it is not yet connected, so that nothing screened so far counts as drawn.
        take_screening(engine, project, remote)
        was_ranked = bool(project.extra_params.get(wiring.RANKS_QUEUE))
        if not was_ranked:
            params = project.extra_params | wiring.to_restore(remote)
            update_project(store, project, extra_params=params)
        repair(engine, project, backend, keep_address=False)
        set_connected(store, project, True, log_lost=was_ranked)
    run_round_now(engine, key, recheck=recheck)
    return get_project(store, key)
