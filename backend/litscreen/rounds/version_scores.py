"""A version's scores as the store keeps them, so that a round needs no model."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save
from sqlalchemy import select

from litscreen.rounds.versions import Version
from litscreen.store.database import Store
from litscreen.store.tables import ModelVersion, Project, Task
from litscreen.store.tasks import Pool, select_tasks
from litscreen.store.vectors import content_hash
from screeners.adapters.blending import NOT_DECIDED, PoolScores


def pack_scores(pool: Pool, scores: PoolScores) -> bytes:
    arrays: dict[str, NDArray[Any]] = {
        "task_ids": np.array(pool.task_ids, dtype=np.int64),
        "texts": _short_hashes(map(content_hash, pool.documents)),
        "log_odds": scores.log_odds.astype(np.float32),
        "taught": scores.taught,
    }
    if scores.corrections is not None:
        arrays["corrections"] = scores.corrections.astype(np.float32)
    return save(arrays)


def load_scores(
    store: Store, project: Project, version: Version, task_ids: Sequence[int] | NDArray[np.int64]
) -> PoolScores:
    """In step with `task_ids`, whatever has been added, deleted or reworded since."""
    query = select(ModelVersion.arrays).filter_by(project_key=project.key, number=version.number)
    with store.transaction() as session:
        stored = load(session.scalars(query).one())
    places = np.searchsorted(stored["task_ids"], task_ids).clip(max=len(stored["task_ids"]) - 1)
    known = stored["task_ids"][places] == task_ids
    if version.settings["pool_revision"] != project.pool_revision:
        hashes = dict(select_tasks(store, project.key, Task.id, Task.content_hash))
        known &= stored["texts"][places] == _short_hashes(hashes.get(t, "0") for t in task_ids)
    return PoolScores(
        np.where(known, stored["log_odds"][places], np.nan).astype(np.float64),
        np.where(known, stored["taught"][places], NOT_DECIDED).astype(np.int8),
        stored["corrections"][places].astype(np.float64) if "corrections" in stored else None,
    )


def _short_hashes(hashes: Iterable[str]) -> NDArray[np.uint32]:
    return np.array([int(digest[:8], 16) for digest in hashes], dtype=np.uint32)
