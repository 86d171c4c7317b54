"""A review as the store has it. This asks Label Studio nothing and loads no model."""

import json
from functools import lru_cache

from litscreen.labelstudio.interface import Interface, read_interface
from litscreen.records.bulk import collector_paused
from litscreen.review.decisions import learning_label
from litscreen.review.state import ReviewState, entries_of
from litscreen.store import Store
from litscreen.store.log import load_history
from litscreen.store.projects import get_project
from litscreen.store.rankings import load_ranking
from litscreen.store.readings import readings_by_task
from litscreen.store.tables import Project
from litscreen.store.tasks import imported_choices, load_records


@collector_paused()
def load_state(store: Store, key: str) -> ReviewState:
    project, history = get_project(store, key), load_history(store, key)
    result = load_ranking(store, key)
    probabilities = result.probabilities_by_task() if result else {}
    readings = readings_by_task(store, key, history.reader_plan) if history.reader_plan else {}
    return ReviewState(
        project_id=project.id,
        key=key,
        title=project.title or f"Project {project.id}",
        history=history,
        entries=entries_of(history, load_records(store, key), probabilities),
        model_version=result.model_version if result else "",
        terms_for=result.terms.terms_for if result else (),
        terms_against=result.terms.terms_against if result else (),
        reader_chances={task: reading.chance for task, reading in readings.items()},
    )


def learning_labels(store: Store, key: str) -> dict[int, bool]:
    """What the learner is taught, by task id."""
    history, imported = load_history(store, key), imported_choices(store, key)
    labels = {
        task: learning_label(history.trail(task), imported.get(task))
        for task in sorted(history.trails.keys() | imported.keys())
    }
    return {task: label for task, label in labels.items() if label is not None}


def interface_of(project: Project) -> Interface:
    return _interface(
        json.dumps([project.label_config, project.extra_params, project.settings.choices])
    )


@lru_cache(maxsize=64)
def _interface(arguments: str) -> Interface:
    return read_interface(*json.loads(arguments))
