"""The background job that fine-tunes a screener on a project's decisions."""

import shutil
import time
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from litscreen.engine import Engine
from litscreen.rounds.rank import NO_QUESTION, digest
from litscreen.rounds.state import learning_labels
from litscreen.rounds.version_scores import pack_scores
from litscreen.rounds.versions import list_versions, version_name
from litscreen.store.database import Store, StoreError
from litscreen.store.lease import RunningJob
from litscreen.store.ledger import JobRefused, request_job
from litscreen.store.log import load_history
from litscreen.store.projects import get_project
from litscreen.store.tables import ModelVersion, Project
from litscreen.store.tasks import Pool, load_pool
from litscreen.store.vectors import cached_vectors
from screeners.adapters.promotion import shortfall
from screeners.adapters.settings import FineTuneSettings, require_training_extra
from screeners.interface import Ranker

NEEDS_THE_POOL = (
    "Fine-tuning scores the unread records in advance, so it needs Label Studio's API. "
    "Give litscreen a token and run `litscreen connect`."
)


def decisions_in_order(store: Store, project: Project) -> dict[int, bool]:
    """By task id: the imported decisions, then the others as they were served."""
    history, labels = load_history(store, project.key), learning_labels(store, project.key)

    def reached_at(task_id: int) -> float:
        at = history.trail(task_id).reached_at
        return at.timestamp() if at else 0

    return {task_id: labels[task_id] for task_id in sorted(labels, key=reached_at)}


def sees_the_pool(engine: Engine, project: Project) -> bool:
    """With only the backend's URL, litscreen meets a record when a reviewer does."""
    return engine.has_token or project.connected


def obstacle(engine: Engine, project: Project, decisions: dict[int, bool]) -> str | None:
    """Why this project cannot be fine-tuned yet, or None."""
    if not sees_the_pool(engine, project):
        return NEEDS_THE_POOL
    return shortfall(list(decisions.values()))


def run_fine_tune(engine: Engine, key: str, job: RunningJob) -> str:
    """The option `settings` holds fields of `FineTuneSettings`, over those the project keeps."""
    require_training_extra("Fine-tuning")
    store, started = engine.store, time.perf_counter()
    project, pool = get_project(store, key), load_pool(store, key)
    by_task = decisions_in_order(store, project)
    if reason := obstacle(engine, project, by_task):
        raise JobRefused(reason)
    position = {task_id: index for index, task_id in enumerate(pool.task_ids)}
    decisions = {position[task]: label for task, label in by_task.items() if task in position}
    chosen = {**project.settings.fine_tune_options, **job.options.get("settings", {})}
    settings = FineTuneSettings(**chosen).for_decisions(list(decisions.values()))

    job.progress(0, 0, "Loading the models")
    from screeners.adapters.finetuning import fine_tune
    from screeners.adapters.screener import AdapterScreener

    screener = AdapterScreener(settings)
    inputs = digest(
        *(by_task, project.pool_revision, project.question, project.settings.model),
        *(settings, screener.knowledge_digest, screener.content_words),
    )
    versions = list_versions(store, key)
    if same := [version for version in versions if version.settings["inputs"] == inputs]:
        raise JobRefused(f"Nothing has changed since {same[0].name} was trained.")
    ranker = _active_learner(engine, project, pool, job)
    result = fine_tune(screener, ranker, pool.documents, decisions, job.progress)

    job.progress(1, 1, "Saving")
    number = max((version.number for version in versions), default=0) + 1
    # What a killed run left in this folder has no row, and is written over.
    folder = Path("versions", key, version_name(number))
    record: dict[str, Any] = {
        **asdict(settings),
        "knowledge": screener.knowledge,
        "content_words": screener.content_words,
        "trained_parameters": screener.trained_parameters,
        "device": screener.backbone.device.type,
        "seconds": round(time.perf_counter() - started, 1),
        "pool_revision": project.pool_revision,
        "inputs": inputs,
    }
    row = ModelVersion(
        project_key=key,
        number=number,
        decisions=len(decisions),
        settings=record,
        validation=asdict(result.validation),
        promoted=result.validation.weight > 0,
        folder=folder.as_posix(),
        arrays=pack_scores(pool, result.scores),
    )
    try:
        screener.save(engine.config.data_dir / folder)
        with store.transaction() as session:
            session.add(row)
    except (OSError, StoreError):
        # On a full disk, these bytes are the ones that the store needs to carry on.
        shutil.rmtree(engine.config.data_dir / folder, ignore_errors=True)
        raise
    request_job(store, key, "round")
    return f"{version_name(number)} is ready. {result.validation.describe()}"


def _active_learner(engine: Engine, project: Project, pool: Pool, job: RunningJob) -> Ranker:
    def report(done: int, total: int) -> None:
        job.progress(done, total, "Encoding records")

    encode = partial(cached_vectors, engine.store, progress=report)
    screener = engine.screener(project.settings.model)
    return screener.prepare(project.question or NO_QUESTION, pool.documents, encode)
