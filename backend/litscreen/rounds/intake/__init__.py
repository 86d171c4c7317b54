"""The first step of a round: take what has changed into the log. It writes nothing to Label
Studio. The caller holds the project's round lease."""

import logging
from dataclasses import dataclass

from litscreen.engine import Engine
from litscreen.labelstudio import wiring
from litscreen.labelstudio.changes import Changes, Watermark
from litscreen.labelstudio.client import Json
from litscreen.review.log import Connection, Management
from litscreen.rounds.intake.assessments import take_assessments
from litscreen.rounds.intake.copies import reopen_last_copies
from litscreen.rounds.intake.drafts import take_drafts
from litscreen.rounds.intake.protocol import take_protocol
from litscreen.rounds.intake.settlements import take_settlements
from litscreen.rounds.intake.stop import check_stop
from litscreen.rounds.intake.tasks import take_tasks
from litscreen.rounds.intake.webhooks import take_webhooks
from litscreen.rounds.repair import needs_repair
from litscreen.rounds.state import interface_of
from litscreen.store.log import append, load_history, set_connected
from litscreen.store.projects import update_project
from litscreen.store.tables import Project, now

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sight:
    """The project as Label Studio has just shown it."""

    remote: Json
    backend: Json | None
    """Label Studio calls the backend whenever backends are listed, so only with cause."""


def take_changes(
    engine: Engine,
    project: Project,
    *,
    full: bool = False,
    recheck: bool = False,
    every_draft: bool = False,
) -> Sight | None:
    """None without a token, or if the project has left: `project.gone` then says so.

    `recheck` reads the backend's parameters, and `full` also the tasks that have not changed.
    """
    if not engine.has_token:
        take_webhooks(engine.store, project)
        return None
    sight = _look(engine, project, full or recheck)
    if sight is None:
        set_connected(engine.store, project, False)
        update_project(engine.store, project, gone=True)
        return None
    backend = sight.backend
    params = backend["extra_params"] if backend else project.extra_params
    take_protocol(engine.store, project, sight.remote["label_config"], params, sight.remote)
    take_screening(engine, project, sight.remote, full, every_draft or full)
    is_ours = backend and wiring.is_ours(backend, engine.credentials)
    if is_ours and project.extra_params.get(wiring.RANKS_QUEUE):
        # It was ranked before, by a store that is not here.
        set_connected(engine.store, project, True, log_lost=True)
    elif backend and not project.connected:
        _name_first_manager(engine, project, sight.remote)
    check_stop(engine.store, project)
    return sight


def take_screening(
    engine: Engine, project: Project, remote: Json, full: bool = False, every_draft: bool = False
) -> None:
    """Records, votes, drafts, settlements and assessments."""
    interface = interface_of(project)
    fields = (interface.title_field, interface.abstract_field)
    # Label Studio rewrites every task's overlap when its reviewers change, and stamps none.
    read_with = ascii(
        (interface.decision.name, interface.choices, fields, remote[wiring.REVIEWERS])
    )
    last = None
    if project.read_at and project.read_until and read_with == project.read_with and not full:
        last = Watermark(project.read_at, project.read_until)
    if project.connected:
        take_drafts(engine, project, interface, every_draft)
    changes = Changes(engine.label_studio, last)
    take_tasks(engine, project, remote, changes)
    take_settlements(engine, project, changes)
    take_assessments(engine, project, changes)
    watermark = changes.watermark()
    if project.connected:
        reopen_last_copies(engine.store, project)
    version = project.label_studio_version or engine.label_studio.get("/api/version/")["release"]
    update_project(
        engine.store,
        project,
        gone=False,
        title=remote["title"] or "",
        label_studio_version=version,
        read_with=read_with,
        read_at=watermark.at,
        read_until=watermark.until,
    )


def _name_first_manager(engine: Engine, project: Project, remote: Json) -> None:
    """Whoever made a project in Label Studio, and pasted the backend's address, manages it."""
    events, creator = load_history(engine.store, project.key).events, remote["created_by"]
    if creator and not any(isinstance(event, Management | Connection) for event in events):
        append(engine.store, project.key, [Management(at=now(), managers=(creator["email"],))])


def _look(engine: Engine, project: Project, thorough: bool) -> Sight | None:
    client = engine.label_studio
    remote = client.find_project(project.key)
    if remote is None:
        logger.warning("Project %s is not in %s.", project.id, engine.config.label_studio_url)
        return None
    is_due = project.gone or not project.read_until
    if not (thorough or is_due or (project.connected and needs_repair(project, remote))):
        return Sight(remote, None)
    backends = client.get("/api/ml/", project=project.id)
    ours = next((item for item in backends if wiring.is_ours(item, engine.credentials)), None)
    # Whoever pasted the backend's URL may have spelt it in a way that litscreen cannot know.
    backend = ours or (backends[0] if backends and not project.connected else None)
    # Removing the backend in Label Studio is how an admin disconnects.
    return Sight(remote, backend) if backend else None
