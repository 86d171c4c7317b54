"""The second step of a round: refit on the project's decisions, and store the ranking."""

import hashlib
from collections import OrderedDict
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from threadpoolctl import ThreadpoolController

from litscreen import __version__
from litscreen.engine import Engine
from litscreen.review.log import Model, ReaderPlan, Software
from litscreen.review.reader import opinions_of
from litscreen.rounds.blend import served_ranking
from litscreen.rounds.encoding import vectors_are_ready
from litscreen.store.log import append, load_history
from litscreen.store.rankings import ProjectRanking, save_ranking, text_mark
from litscreen.store.readings import count_readings, readings_by_task
from litscreen.store.tables import ModelVersion, Project, now
from litscreen.store.tasks import list_task_ids, load_pool
from litscreen.store.vectors import cached_vectors
from screeners.interface import DEFAULT, WORDS, Question, Ranker, Ranking

NO_QUESTION = Question("Which studies are relevant to this systematic review?")
"""Until a project has its own, the model's sense of what any review excludes still helps."""
RECORDS_IN_MEMORY = 150_000
"""Pools stay prepared between rounds up to this many records in all."""
MOST_DELETED = 0.01
"""A share that barely changes the word counts. Preparing anew would hold up other reviews."""
_libraries = cache(ThreadpoolController)
"""A refit is too short for a second thread, which would spin for longer than it works."""


@dataclass(frozen=True)
class _Prepared:
    identity: tuple[object, ...]
    revision: str
    task_ids: NDArray[np.int64]
    present: NDArray[np.bool_]
    """False for the tasks that have been deleted since."""
    text_marks: NDArray[np.int64]
    has_vectors: bool
    ranker: Ranker
    chances: list[float] | None
    informed: dict[object, Ranker] = field(default_factory=dict)
    """The ranker with the latest opinions, under what tells those from others."""


_prepared: OrderedDict[str, _Prepared] = OrderedDict()


def rank_project(
    engine: Engine, project: Project, labels: dict[int, bool], last: ProjectRanking | None
) -> ProjectRanking:
    """`labels` are by task id. Returns `last` if nothing that it depends on has changed."""
    _log_software(engine, project)
    settings, plan = project.settings, load_history(engine.store, project.key).reader_in_use
    answers = plan and (plan.model, plan.prompt, count_readings(engine.store, project.key, plan))
    identity = (project.text_revision, project.question, settings.model, settings.score_column)
    pool = _prepared.get(project.key)
    is_current = pool is not None and pool.identity == identity and pool.has_vectors
    has_vectors = is_current or vectors_are_ready(engine, project)
    inputs = _digest(engine, project, labels, (has_vectors, answers))
    if last and last.inputs == inputs:
        return last
    if pool and (pool.identity, pool.has_vectors) == (identity, has_vectors):
        pool = _less_deleted(engine, project, pool)
    else:
        pool = None
    pool = _prepared[project.key] = pool or _prepare(engine, project, identity, has_vectors)
    _prepared.move_to_end(project.key)

    if answers not in pool.informed:
        pool.informed.clear()
        pool.informed[answers] = _with_opinions(engine, project, pool, plan)
    ranker, task_ids = pool.informed[answers], pool.task_ids[pool.present]
    with _libraries().limit(limits=1, user_api="blas"):
        whole = ranker.rank(_by_position(labels, pool.task_ids))
    known = _by_position(labels, task_ids)
    learnt = Ranking(whole.scores[pool.present], whole.probabilities[pool.present])
    ranking, version = served_ranking(engine, project, task_ids, learnt, known)
    name = version or engine.screener(project.settings.model).name
    result = ProjectRanking(
        model_version=version_name(name, has_vectors, len(known), inputs),
        inputs=inputs,
        model=project.settings.model,
        has_vectors=has_vectors,
        task_ids=task_ids,
        text_marks=pool.text_marks[pool.present],
        ranking=ranking,
        terms=ranker.terms(),
        scorer=ranker.scorer().to_bytes(),
    )
    save_ranking(engine.store, project.key, result)
    return result


def version_name(screener: str, has_vectors: bool, decisions: int, inputs: str) -> str:
    """Label Studio asks for a new suggestion only when this changes, hence the digest."""
    words = "" if has_vectors else "-words"
    return f"litscreen-{screener}{words}-{decisions}-decisions-{inputs[:6]}"


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _by_position(labels: dict[int, bool], task_ids: NDArray[np.int64]) -> dict[int, bool]:
    rows = np.flatnonzero(np.isin(task_ids, list(labels)))
    return {
        row: labels[task] for row, task in zip(rows.tolist(), task_ids[rows].tolist(), strict=True)
    }


def _less_deleted(engine: Engine, project: Project, pool: _Prepared) -> _Prepared | None:
    if pool.revision == project.pool_revision:
        return pool
    remaining = list_task_ids(engine.store, project.key)
    if len(remaining) < (1 - MOST_DELETED) * len(pool.task_ids):
        return None
    return replace(pool, revision=project.pool_revision, present=np.isin(pool.task_ids, remaining))


def _log_software(engine: Engine, project: Project) -> None:
    screener = engine.screener(project.settings.model)
    versions = {"litscreen": __version__, "screener": screener.name}
    if screener.encoder:
        versions["encoder"] = screener.encoder.fingerprint
    if project.label_studio_version:
        versions["Label Studio"] = project.label_studio_version
    is_shipped = project.settings.model in (None, DEFAULT, WORDS)
    encoder = screener.encoder.name if screener.encoder else ""
    model = Model(screener.name, is_shipped, encoder, len(screener.trained_on))
    history = load_history(engine.store, project.key)
    if (versions, model) != (history.versions, history.model):
        append(engine.store, project.key, [Software(at=now(), versions=versions, model=model)])


def _digest(engine: Engine, project: Project, labels: dict[int, bool], features: object) -> str:
    query = select(ModelVersion.number, ModelVersion.promoted).filter_by(project_key=project.key)
    with engine.store.transaction() as session:
        versions = [tuple(row) for row in session.execute(query.order_by(ModelVersion.number))]
    history = load_history(engine.store, project.key)
    shown = project.label_config, project.settings, history.blind_tasks
    model = features, versions, history.versions.get("encoder")
    return digest(project.pool_revision, project.question, labels, model, shown)


def _with_opinions(
    engine: Engine, project: Project, pool: _Prepared, plan: ReaderPlan | None
) -> Ranker:
    if not len(pool.task_ids) or (plan is None and pool.chances is None):
        return pool.ranker
    read = readings_by_task(engine.store, project.key, plan) if plan else {}
    readings, criteria = (
        [read.get(task) for task in pool.task_ids.tolist()],
        len(plan.criteria) if plan else 0,
    )
    return pool.ranker.with_opinions(opinions_of(readings, criteria, pool.chances))


def _prepare(
    engine: Engine, project: Project, identity: tuple[object, ...], has_vectors: bool
) -> _Prepared:
    _prepared.pop(project.key, None)
    screener = engine.screener(project.settings.model)
    pool = load_pool(engine.store, project.key, project.settings.score_column)
    while _prepared and (
        sum(len(other.task_ids) for other in _prepared.values()) + len(pool.task_ids)
        > RECORDS_IN_MEMORY
    ):
        _prepared.popitem(last=False)
    vectors = None
    if has_vectors and screener.encoder:
        vectors = cached_vectors(engine.store, screener.encoder, pool.documents)
    ranker = screener.prepare(project.question or NO_QUESTION, pool.documents, vectors)
    marks = np.fromiter(map(text_mark, pool.documents), np.int64)
    chances = pool.chances if project.settings.score_column else None
    task_ids, present = np.array(pool.task_ids, np.int64), np.ones(len(marks), bool)
    revision = project.pool_revision
    return _Prepared(identity, revision, task_ids, present, marks, has_vectors, ranker, chances)
