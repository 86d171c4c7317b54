"""Rank rows: one empty prediction a task, whose score is its place in Label Studio's queue.

Label Studio serves the lowest score first. Rows are only ever added or changed, because
deleting predictions also clears the project's model version.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from litscreen.labelstudio.client import BULK_TIMEOUT, LabelStudio, LabelStudioError

RANK_VERSION = "litscreen"
"""The rows' model version, the backend's title and the project's model version, all three."""
FIRST_SCORE = 0.5
"""New rows lie from here to 1. A row that a round moved to the front lies below."""
TASKS_PER_REQUEST = 100
"""A bulk import recounts every task of the project, this many in the time of one request."""


@dataclass(frozen=True, slots=True)
class RankRow:
    id: int
    score: float | None


def list_rank_rows(client: LabelStudio, project_id: int) -> dict[int, RankRow]:
    """By task id. Where a task has several, the lowest decides, and no score is lowest of all."""
    listed = client.call(
        "GET", "/api/predictions/", params={"project": project_id}, timeout=BULK_TIMEOUT
    )
    rows: dict[int, RankRow] = {}
    for found in listed:
        if found["model_version"] == RANK_VERSION:
            row = RankRow(found["id"], found["score"])
            rows[found["task"]] = min(rows.get(found["task"], row), row, key=_place)
    return rows


def _place(row: RankRow) -> float:
    return -math.inf if row.score is None else row.score


def add_rank_rows(
    client: LabelStudio, project_id: int, scores: Mapping[int, float], pool_size: int
) -> None:
    rows = [
        {"task": task_id, "model_version": RANK_VERSION, "score": score, "result": []}
        for task_id, score in scores.items()
    ]
    if len(rows) * TASKS_PER_REQUEST < pool_size:
        for row in rows:
            client.post("/api/predictions/", row)
        return
    path = f"/api/projects/{project_id}/import/predictions"
    created = client.call("POST", path, json=rows, timeout=BULK_TIMEOUT)["created"]
    if created != len(rows):
        raise LabelStudioError(f"Label Studio kept {created} of {len(rows)} queue positions.")


def move_rank_row(client: LabelStudio, row_id: int, score: float) -> None:
    client.patch(f"/api/predictions/{row_id}/", {"score": score})
