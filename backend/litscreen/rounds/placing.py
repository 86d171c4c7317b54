"""See that every task has its rank row in Label Studio, and that the store knows it."""

from collections.abc import Mapping

from litscreen.engine import Engine
from litscreen.labelstudio import rank_rows
from litscreen.labelstudio.client import Json
from litscreen.store.rankings import ProjectRanking
from litscreen.store.tables import Project, Task
from litscreen.store.tasks import select_tasks, update_tasks


def rows_were_deleted(engine: Engine, project: Project, remote: Json) -> bool:
    """A deleted task takes its predictions along, so a fall in their number proves nothing."""
    tasks, predictions = remote["task_number"], remote["total_predictions_number"]
    if predictions >= max(project.prediction_count, tasks):
        return False
    return rank_rows.count_rank_rows(engine.label_studio, project.id) != tasks


def restore_rows(engine: Engine, project: Project, result: ProjectRanking, every: bool) -> None:
    """Read back the rows that the store lacks, or every one, and add those that are missing."""
    store, client, size = engine.store, engine.label_studio, len(result.task_ids)
    in_doubt = True if every else Task.rank_row_id.is_(None)
    rows = select_tasks(
        store, project.key, Task.id, Task.rank_row_id, Task.rank_score, where=in_doubt
    )
    if not rows:
        return
    tasks = [row.id for row in rows]
    found = rank_rows.list_rank_rows(client, project.id, tasks, size)
    if unplaced := {task for task in tasks if task not in found or found[task].score is None}:
        scores = rank_rows.first_scores(result.best_first.tolist())
        _place(engine, project, found, {t: s for t, s in scores.items() if t in unplaced}, size)
        found |= rank_rows.list_rank_rows(client, project.id, unplaced, size)
    changes = {
        row.id: {"rank_row_id": there.id, "rank_score": there.score}
        for row in rows
        if (there := found.get(row.id))
        and there != rank_rows.RankRow(row.rank_row_id, row.rank_score)
    }
    update_tasks(store, project.key, changes)


def _place(
    engine: Engine,
    project: Project,
    found: Mapping[int, rank_rows.RankRow],
    scores: Mapping[int, float],
    pool_size: int,
) -> None:
    for task in scores.keys() & found.keys():
        rank_rows.move_rank_row(engine.label_studio, found[task].id, scores[task])
    if missing := {task: score for task, score in scores.items() if task not in found}:
        rank_rows.add_rank_rows(engine.label_studio, project.id, missing, pool_size)
