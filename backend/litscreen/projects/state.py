"""Gather a project's `ReviewState` from the store."""

from collections.abc import Sequence

from litscreen import __version__
from litscreen.engine import Engine
from litscreen.labelstudio.client import project_key
from litscreen.review.decisions import current_decision
from litscreen.review.state import Entry, ReviewState
from litscreen.rounds.round import catch_up
from litscreen.store.projects import get_project, load_events, project_by_id, unknown_project
from litscreen.store.rankings import load_ranking
from litscreen.store.tables import Project, Task
from litscreen.store.tasks import load_records, priorities, select_tasks, update_tasks
from litscreen.store.votes import load_votes


def find_project(engine: Engine, project_id: int) -> Project:
    """The stored project that has this id in Label Studio now."""
    if not engine.has_token:
        return project_by_id(engine.store, project_id)
    key = project_key(engine.label_studio.project(project_id))
    return get_project(engine.store, key)


def fresh_state(engine: Engine, project_id: int, full: bool = True) -> ReviewState:
    """With a token, reads Label Studio first: every task, or only what has changed."""
    project = find_project(engine, project_id)
    if engine.has_token and not catch_up(engine, project.key, full):
        raise unknown_project(project_id)
    return load_state(engine, project.key)


def load_state(engine: Engine, key: str) -> ReviewState:
    """As of the latest round. Asks Label Studio nothing."""
    store = engine.store
    project = get_project(store, key)
    settings, result = project.settings, load_ranking(store, key)
    votes, records = load_votes(store, key), load_records(store, key)
    probabilities = result.probabilities_by_task() if result else {}
    columns = (
        Task.id,
        Task.imported,
        Task.drawn,
        Task.probability_when_drawn,
        Task.added_at,
        Task.priority,
    )
    entries = tuple(
        Entry(
            task_id=row.id,
            record=records[row.id],
            decision=current_decision(votes.get(row.id, ()), settings.reviewers, row.imported),
            votes=tuple(votes.get(row.id, ())),
            drawn=bool(row.drawn),
            probability=probabilities.get(row.id),
            probability_when_drawn=row.probability_when_drawn,
            added_at=row.added_at,
            priority=row.priority,
        )
        for row in select_tasks(store, key, *columns)
        if row.id in records
    )
    return ReviewState(
        project_id=project.id,
        key=key,
        title=project.title or f"Project {project.id}",
        question=project.question,
        settings=settings,
        entries=entries,
        events=load_events(store, key),
        ranks_queue=project.connected,
        history_lost=project.history_lost,
        model_version=result.model_version if result else "",
        terms_for=result.terms.terms_for if result else (),
        terms_against=result.terms.terms_against if result else (),
        versions={"litscreen": __version__, **_other_versions(engine, project)},
    )


def _other_versions(engine: Engine, project: Project) -> dict[str, str]:
    screener = engine.screener(project.settings.model)
    versions = {"screener": screener.name}
    if screener.encoder:
        versions["encoder"] = screener.encoder.fingerprint
    if project.label_studio_version:
        versions["Label Studio"] = project.label_studio_version
    return versions


def serve_first(engine: Engine, key: str, task_ids: Sequence[int]) -> None:
    """Put tasks ahead of the ranking, in this order and behind any that are there already.

    They are served blind and never count as drawn. It takes effect with the next round.
    """
    placed = priorities(engine.store, key)
    new = (task for task in task_ids if task not in placed)
    start = max(placed.values(), default=0) + 1
    update_tasks(
        engine.store, key, {task: {"priority": place} for place, task in enumerate(new, start)}
    )
