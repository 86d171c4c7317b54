"""Send new records to Label Studio, in requests that each take about a second."""

from collections.abc import Callable, Sequence

import numpy as np

from litscreen.engine import Engine
from litscreen.labelstudio.client import Json
from litscreen.labelstudio.once import import_tasks
from litscreen.labelstudio.rank_rows import first_scores, new_rank_row
from litscreen.labelstudio.tasks import new_task
from litscreen.records.display import as_shown
from litscreen.records.record import Record
from litscreen.review.decisions import Decision
from litscreen.rounds.rank import NO_QUESTION
from litscreen.rounds.state import interface_of
from litscreen.store.database import batches
from litscreen.store.log import load_history
from litscreen.store.rankings import load_ranking
from litscreen.store.tables import Project
from screeners.interface import Progress
from screeners.metrics import best_first

IMPORTED_TOGETHER = 1000
LARGE_POOL = 5000
"""Rank rows that come after their tasks make Label Studio recount the whole project in one
request, at a millisecond a task. From this size on they go with the tasks instead."""

Advance = Callable[[int], None]


def counter(progress: Progress | None, total: int) -> Advance:
    done = 0

    def advance(more: int) -> None:
        nonlocal done
        done += more
        if progress:
            progress(done, total)

    advance(0)
    return advance


def new_tasks(
    engine: Engine, project: Project, records: Sequence[Record], existing: int, is_ranked: bool
) -> list[Json]:
    interface, names = interface_of(project), load_history(engine.store, project.key).source_names
    shown = [as_shown(record) for record in records]
    tasks = [new_task(record, interface, names) for record in shown]
    if tasks and is_ranked and existing + len(tasks) >= LARGE_POOL:
        for row, score in _first_scores(engine, project, shown).items():
            tasks[row]["predictions"] = [new_rank_row(score)]
    return tasks


def _first_scores(engine: Engine, project: Project, records: list[Record]) -> dict[int, float]:
    """By position: among the records that are ranked already, or else among each other."""
    documents, last = (
        [record.document for record in records],
        load_ranking(engine.store, project.key),
    )
    if last and len(last.task_ids):
        scorer = engine.screener(last.model).load_scorer(last.scorer)
        chances = np.concatenate(
            [last.ranking.probabilities, scorer.probabilities(documents, None)]
        )
        scores = first_scores(best_first(chances).tolist())
        return {row: scores[len(last.task_ids) + row] for row in range(len(records))}
    decided = {
        row: Decision(r.imported.choice).label for row, r in enumerate(records) if r.imported
    }
    labels = {row: label for row, label in decided.items() if label is not None}
    screener = engine.screener(project.settings.model)
    ranking = screener.prepare(project.question or NO_QUESTION, documents, None).rank(labels)
    return first_scores(best_first(ranking.scores).tolist())


def send_tasks(engine: Engine, project: Project, tasks: Sequence[Json], advance: Advance) -> None:
    for batch in batches(tasks, IMPORTED_TOGETHER):
        import_tasks(engine.label_studio, project.id, batch)
        advance(len(batch))
