"""Find a project, and its review as it is now."""

from litscreen.engine import Engine
from litscreen.labelstudio.client import project_key
from litscreen.review.state import ReviewState
from litscreen.rounds.round import catch_up
from litscreen.rounds.state import load_state
from litscreen.store.projects import get_project, project_by_id, unknown_project
from litscreen.store.tables import Project
from screeners.errors import ScreeningError

ADMIN = "the admin"
"""Who acts through a command, Python or the admin's token, none of which names anybody."""


def find_project(engine: Engine, project_id: int) -> Project:
    """The stored project that has this id in Label Studio now."""
    if not engine.has_token:
        return project_by_id(engine.store, project_id)
    key = project_key(engine.label_studio.project(project_id))
    return get_project(engine.store, key)


def ranked_project(engine: Engine, project_id: int) -> Project:
    project = find_project(engine, project_id)
    if not project.connected:
        raise not_ranked(project_id)
    return project


def not_ranked(project_id: int) -> ScreeningError:
    return ScreeningError(
        f"litscreen does not rank project {project_id}. Connect it on its page, or run "
        f"`litscreen connect {project_id}`."
    )


def fresh_state(engine: Engine, project_id: int, full: bool = False) -> ReviewState:
    """With a token, reads Label Studio first: every task, or only what has changed."""
    project = find_project(engine, project_id)
    if not catch_up(engine, project.key, full):
        raise unknown_project(project_id)
    return load_state(engine.store, project.key)


def ranked_state(engine: Engine, project_id: int) -> ReviewState:
    state = fresh_state(engine, project_id)
    if not state.ranks_queue:
        raise not_ranked(project_id)
    return state
