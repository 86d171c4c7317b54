"""Each project's latest ranking."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save
from sqlalchemy import insert, select, update

from litscreen.store.database import Store
from litscreen.store.tables import StoredRanking
from litscreen.store.vectors import content_hash
from screeners.interface import Document, Explanation, Ranking


@dataclass(frozen=True)
class ProjectRanking:
    model_version: str
    inputs: str
    model: str | None
    has_vectors: bool
    task_ids: NDArray[np.int64]
    """Ascending, and in step with `text_marks` and `ranking`."""
    text_marks: NDArray[np.int64]
    ranking: Ranking
    terms: Explanation
    scorer: bytes

    @cached_property
    def best_first(self) -> NDArray[np.int64]:
        return self.task_ids[np.argsort(-self.ranking.scores, kind="stable")]

    def probabilities_by_task(self) -> dict[int, float]:
        return dict(zip(self.task_ids.tolist(), self.ranking.probabilities.tolist(), strict=True))

    def probability(self, task_id: int, document: Document | None = None) -> float | None:
        """None if the task was not ranked, or had another text than `document` then."""
        position = int(np.searchsorted(self.task_ids, task_id))
        if position == len(self.task_ids) or self.task_ids[position] != task_id:
            return None
        if document and self.text_marks[position] != text_mark(document):
            return None
        return float(self.ranking.probabilities[position])


def text_mark(document: Document) -> int:
    return int(content_hash(document)[:15], 16)


def save_ranking(store: Store, key: str, result: ProjectRanking) -> None:
    arrays = {"task_ids": result.task_ids, "text_marks": result.text_marks, **vars(result.ranking)}
    row = {
        "model_version": result.model_version,
        "inputs": result.inputs,
        "model": result.model,
        "has_vectors": result.has_vectors,
        "terms": {"for": result.terms.terms_for, "against": result.terms.terms_against},
        "arrays": save({name: np.ascontiguousarray(array) for name, array in arrays.items()}),
        "scorer": result.scorer,
    }
    with store.transaction() as session:
        replaced = update(StoredRanking).filter_by(project_key=key).values(row)
        if not session.connection().execute(replaced).rowcount:
            session.execute(insert(StoredRanking).values(project_key=key, **row))


def load_ranking(store: Store, key: str) -> ProjectRanking | None:
    with store.transaction() as session:
        row = session.get(StoredRanking, key)
    if row is None:
        return None
    arrays = load(row.arrays)
    return ProjectRanking(
        row.model_version,
        row.inputs,
        row.model,
        row.has_vectors,
        arrays["task_ids"],
        arrays["text_marks"],
        Ranking(arrays["scores"], arrays["probabilities"]),
        Explanation(tuple(row.terms["for"]), tuple(row.terms["against"])),
        row.scorer,
    )


def model_versions(store: Store) -> dict[str, str]:
    """The version in use, by project key."""
    with store.transaction() as session:
        query = select(StoredRanking.project_key, StoredRanking.model_version)
        return dict(session.execute(query).all())
