"""If reviewers mark every copy of a publication as a duplicate, one is put to the team again."""

from litscreen.records.duplicates.last_copy import last_copies
from litscreen.records.record import Choice
from litscreen.review.decisions import Decision, current_decision
from litscreen.review.log import Reopening
from litscreen.store import Store
from litscreen.store.log import append, load_history
from litscreen.store.tables import Project, now
from litscreen.store.tasks import imported_choices, load_records

_compared: dict[str, tuple[str, list[int]]] = {}
"""By project, the pool and the marked tasks that were last compared."""


def reopen_last_copies(store: Store, project: Project) -> None:
    history, reviewers = load_history(store, project.key), project.settings.reviewers
    marked = [
        task
        for task, trail in history.trails.items()
        if trail.deciding and trail.deciding[0].choice is Choice.DUPLICATE and not trail.reopened
        if current_decision(trail, reviewers, None) is Decision.DUPLICATE and not trail.is_copy
    ]
    if not marked or _compared.get(project.key) == (project.pool_revision, marked):
        return
    imported = [
        task
        for task, choice in imported_choices(store, project.key).items()
        if choice == Decision.DUPLICATE and not history.trail(task).deciding
    ]
    imported = list(dict.fromkeys([*imported, *history.merged_into]))
    if len(marked) + len(imported) > 1:
        records = load_records(store, project.key)
        fullest_first = sorted(
            records.keys() & marked, key=lambda t: (-len(records[t].abstract), t)
        )
        found = last_copies(records, fullest_first + imported)
        append(store, project.key, [Reopening(at=now(), task=t) for t in found if t in marked])
    _compared[project.key] = project.pool_revision, marked
