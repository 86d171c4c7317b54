"""One round, and the training that it may set off."""

from sqlalchemy import func, select

from litscreen.engine import Engine
from litscreen.rounds.queue import Queue
from litscreen.rounds.rank import rank_project
from litscreen.rounds.sync import sync_project
from litscreen.store.lease import RunningJob, exclusively
from litscreen.store.ledger import list_jobs, request_job
from litscreen.store.projects import get_project
from litscreen.store.rankings import load_ranking
from litscreen.store.tables import Job, ModelVersion, Project
from litscreen.store.votes import learning_labels, load_votes, vote_revision


def run_round(engine: Engine, key: str, job: RunningJob) -> None:
    play_round(engine, key, **job.options)


def run_round_now(engine: Engine, key: str, full: bool = False) -> None:
    """In this process, after any round that is under way."""
    with exclusively(engine.store, key, "round"):
        play_round(engine, key, full=full)


def catch_up(engine: Engine, key: str, full: bool = True) -> bool:
    """Read from Label Studio without ranking. False if the project has left."""
    with exclusively(engine.store, key, "round"):
        if sync_project(engine, get_project(engine.store, key), full) is None:
            return False
        project = get_project(engine.store, key)
        if project.connected:
            queue = Queue(engine, project, load_votes(engine.store, key))
            queue.note_draws(load_ranking(engine.store, key))
    request_job(engine.store, key, "round")
    if project.connected:
        request_job(engine.store, key, "upkeep")
    return True


def play_round(
    engine: Engine, key: str, *, full: bool = False, recheck: bool = False, train: bool = False
) -> None:
    """The caller holds the project's round lease.

    `recheck` trusts nothing that is stored about the backend, its webhook and the queue. `full`
    does that and reads every task again. `train` asks for a fine-tune afterwards.
    """
    store = engine.store
    remote, votes_before = None, vote_revision(store, key)
    if engine.has_token:
        remote = sync_project(engine, get_project(store, key), full, recheck)
        if remote is None:
            return
    project, votes = get_project(store, key), load_votes(store, key)
    last = load_ranking(store, key)
    queue = Queue(engine, project, votes) if remote and project.connected else None
    if queue:
        queue.note_draws(last)
    labels = learning_labels(store, project, votes)
    result = rank_project(engine, project, labels, last)
    if queue and remote:
        queue.push(result, remote, full or recheck)
        if votes and (full or result is not last or vote_revision(store, key) != votes_before):
            request_job(store, key, "upkeep")
    if train or result is not last:
        _request_training(engine, project, len(labels), train)


def _request_training(engine: Engine, project: Project, decisions: int, asked: bool) -> None:
    store, settings = engine.store, project.settings
    jobs = {job.kind: job for job in list_jobs(store, project.key)}
    if asked or _fine_tune_is_due(engine, project, decisions, jobs.get("fine-tune")):
        request_job(store, project.key, "fine-tune", {"decisions": decisions})
    pico = jobs.get("pico")
    if settings.pico_highlights and (
        asked or not pico or pico.options.get("pool") != project.pool_revision
    ):
        request_job(store, project.key, "pico", {"pool": project.pool_revision})


def _fine_tune_is_due(engine: Engine, project: Project, decisions: int, job: Job | None) -> bool:
    every = project.settings.fine_tune_every
    if not every or (job and job.state in ("running", "waiting")):
        return False
    query = select(func.max(ModelVersion.decisions)).filter_by(project_key=project.key)
    with engine.store.transaction() as session:
        trained_on = session.scalar(query) or 0
    # A refused attempt counts too, or every later decision would set off another.
    return decisions >= max(trained_on, job.options.get("decisions", 0) if job else 0) + every
