"""Rank rows: one empty prediction a task, whose score is its place in Label Studio's queue.

Label Studio serves the lowest score first. Rows are only ever added or changed, because
deleting predictions also clears the project's model version.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from litscreen.labelstudio.client import BULK_TIMEOUT, Json, LabelStudio, LabelStudioError

RANK_VERSION = "litscreen"
"""The rows' model version, the backend's title and the project's model version, all three."""
FIRST_SCORE = 0.5
"""New rows lie from here to 1. A row that a round moved to the front lies below."""
TASKS_PER_REQUEST = 100
"""Listing and importing rows in bulk go over the whole project: about this many tasks in the time
of a request about one."""
CUT_OFF = (None, 502, 504)
"""A proxy, or the time limit of Label Studio's own server, has ended a long request."""


@dataclass(frozen=True, slots=True)
class RankRow:
    id: int
    score: float | None


def first_scores(best_first: Sequence[int]) -> dict[int, float]:
    step = (1 - FIRST_SCORE) / max(len(best_first), 1)
    return {item: FIRST_SCORE + step * place for place, item in enumerate(best_first)}


def new_rank_row(score: float) -> Json:
    return {"model_version": RANK_VERSION, "score": score, "result": []}


def count_rank_rows(client: LabelStudio, project_id: int) -> int:
    return client.get(f"/api/projects/{project_id}/model-versions/").get(RANK_VERSION, 0)


def list_rank_rows(
    client: LabelStudio, project_id: int, tasks: Collection[int], pool_size: int
) -> dict[int, RankRow]:
    """By task id, of these tasks at least. Where a task has several, the lowest decides, and no
    score is lowest of all."""
    if len(tasks) * TASKS_PER_REQUEST < pool_size:
        listed = [found for task in tasks for found in _predictions_of(client, task)]
    else:
        whole = {"project": project_id}
        listed = client.call("GET", "/api/predictions/", params=whole, timeout=BULK_TIMEOUT)
    rows: dict[int, RankRow] = {}
    for found in listed:
        if found["model_version"] == RANK_VERSION:
            row = RankRow(found["id"], found["score"])
            rows[found["task"]] = min(rows.get(found["task"], row), row, key=_place)
    return rows


def _predictions_of(client: LabelStudio, task: int) -> list[Json]:
    try:
        return client.get("/api/predictions/", task=task)
    except LabelStudioError as error:
        if error.status != 400:  # Its answer for a task that has just been deleted.
            raise
        return []


def _place(row: RankRow) -> float:
    return -math.inf if row.score is None else row.score


def add_rank_rows(
    client: LabelStudio, project_id: int, scores: Mapping[int, float], pool_size: int
) -> None:
    rows = [{"task": task, **new_rank_row(score)} for task, score in scores.items()]
    if len(rows) * TASKS_PER_REQUEST < pool_size:
        for row in rows:
            client.post("/api/predictions/", row)
        return
    path = f"/api/projects/{project_id}/import/predictions"
    before = count_rank_rows(client, project_id)
    try:
        # One request, since each would recount every task. The rows are saved before that begins.
        created = client.call("POST", path, json=rows, timeout=BULK_TIMEOUT)["created"]
    except LabelStudioError as error:
        if error.status not in CUT_OFF:
            raise
        created = count_rank_rows(client, project_id) - before
    if created != len(rows):
        raise LabelStudioError(f"Label Studio kept {created} of {len(rows)} queue positions.")


def move_rank_row(client: LabelStudio, row_id: int, score: float) -> None:
    client.patch(f"/api/predictions/{row_id}/", {"score": score})
