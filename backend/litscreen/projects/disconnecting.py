"""Leave a Label Studio project. Its records and votes stay, and so does the review's log."""

from litscreen.engine import Engine
from litscreen.labelstudio import wiring
from litscreen.labelstudio.client import Json, LabelStudioError
from litscreen.labelstudio.suggestion_tags import without_added_tags
from litscreen.projects import tabs
from litscreen.projects.conflicts import withdraw_open_conflicts
from litscreen.projects.create import RANKED
from litscreen.projects.notices import show_notice
from litscreen.rounds.round import catch_up
from litscreen.store.lease import exclusively
from litscreen.store.log import load_history, set_connected
from litscreen.store.projects import get_project, project_id_of, update_project
from litscreen.store.tables import Project
from screeners.errors import ScreeningError


def disconnect(engine: Engine, project: Project) -> str:
    if not engine.has_token:
        raise ScreeningError(
            "litscreen has no token for Label Studio. Delete its model and its webhook there, "
            "under the project's Settings."
        )
    client = engine.label_studio
    catch_up(engine, project.key)
    with exclusively(engine.store, project.key, "round"):
        project = get_project(engine.store, project.key)
        for backend in client.get("/api/ml/", project=project.id):
            if wiring.is_ours(backend, engine.credentials):
                client.delete(f"/api/ml/{backend['id']}")
        set_connected(engine.store, project, False)
        update_project(engine.store, project, gone=True)
    left = clear_away(engine, project)
    return f"litscreen has left the project. Its records and votes are untouched. {left}".strip()


def clear_away(engine: Engine, project: Project) -> str:
    """Remove what litscreen added to a project that no longer has its backend. Says what stays."""
    client, address = engine.label_studio, engine.config.url
    with exclusively(engine.store, project.key, "round"):
        remote = client.find_project(project.key)
        if remote is None:
            return ""
        if wiring.find_backend(client.get("/api/ml/", project=project.id), engine.credentials):
            return "A litscreen at another address serves it, so nothing was removed."
        companions = project.conflicts_key, load_history(engine.store, project.key).full_text_key
        for key in filter(client.find_project, filter(None, companions)):
            wiring.remove_webhooks(client, project_id_of(key), address)
        withdraw_open_conflicts(engine, project)
        remote["expert_instruction"] = (remote["expert_instruction"] or "").replace(RANKED, "")
        wiring.unwire(client, remote, project.extra_params, address)
        show_notice(engine, project, "")
        tabs.retire_tabs(engine, project.id, (*tabs.RETIRED, tabs.SECOND_LOOK))
        return _remove_tags(engine, remote)


def _remove_tags(engine: Engine, remote: Json) -> str:
    config = without_added_tags(remote["label_config"])
    try:
        if config != remote["label_config"]:
            engine.label_studio.patch(f"/api/projects/{remote['id']}/", {"label_config": config})
    except LabelStudioError as error:
        if error.status != 400:
            raise
        return "The tags that it added to the interface stay, because votes use them."
    return ""
