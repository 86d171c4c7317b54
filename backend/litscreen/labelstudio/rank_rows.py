"""Rank rows: one empty prediction a task, whose score is its place in Label Studio's queue.

Label Studio serves the lowest score first. Rows are only ever added or changed, because
deleting predictions also clears the project's model version.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from litscreen.labelstudio.client import LabelStudio, LabelStudioError
from litscreen.store.database import batches

RANK_VERSION = "litscreen"
"""The rows' model version, the backend's title and the project's model version, all three."""
FIRST_SCORE = 0.5
"""New rows lie from here to 1. A row that a round moved to the front lies below."""
IMPORTED_TOGETHER = 2000


@dataclass(frozen=True, slots=True)
class RankRow:
    id: int
    score: float


def list_rank_rows(client: LabelStudio, project_id: int) -> dict[int, RankRow]:
    """By task id. Where a task has several, the lowest decides, and no score is lowest of all."""
    rows: dict[int, RankRow] = {}
    for found in client.get("/api/predictions/", project=project_id):
        if found["model_version"] == RANK_VERSION:
            row = RankRow(found["id"], found["score"] or 0.0)
            rows[found["task"]] = min(rows.get(found["task"], row), row, key=lambda r: r.score)
    return rows


def add_rank_rows(client: LabelStudio, project_id: int, scores: Mapping[int, float]) -> None:
    rows = [
        {"task": task_id, "model_version": RANK_VERSION, "score": score, "result": []}
        for task_id, score in scores.items()
    ]
    for batch in batches(rows, IMPORTED_TOGETHER):
        created = client.post(f"/api/projects/{project_id}/import/predictions", batch)["created"]
        if created != len(batch):
            raise LabelStudioError(f"Label Studio kept {created} of {len(batch)} queue positions.")


def move_rank_row(client: LabelStudio, row_id: int, score: float) -> None:
    client.patch(f"/api/predictions/{row_id}/", {"score": score})
