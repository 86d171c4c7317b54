"""One round, and the work that it may set off."""

import time
from datetime import timedelta

from sqlalchemy import func, select

from litscreen.engine import Engine
from litscreen.labelstudio.client import LabelStudioError
from litscreen.labelstudio.wiring import REVIEWERS
from litscreen.review.log import Outage
from litscreen.rounds.intake import take_changes, take_screening
from litscreen.rounds.intake.stop import check_stop
from litscreen.rounds.queue import push
from litscreen.rounds.rank import digest, rank_project
from litscreen.rounds.repair import repair
from litscreen.rounds.state import learning_labels
from litscreen.store.lease import RunningJob, exclusively
from litscreen.store.ledger import LEASE, get_job, list_jobs, request_job
from litscreen.store.log import append, load_history
from litscreen.store.projects import get_project
from litscreen.store.rankings import load_ranking
from litscreen.store.tables import Job, ModelVersion, Project, now
from litscreen.store.tasks import count_tasks

READER_REST = timedelta(minutes=2)
SLOW_TO_PREPARE = 5000
"""Records, which take about a second."""
PATIENCE_SECONDS = 1.5
NO_ANSWER = (None, 502, 503, 504)
"""From Label Studio, or from a proxy in front of it."""


def run_round(engine: Engine, key: str, job: RunningJob) -> None:
    was_out = load_history(engine.store, key).unreachable_since is not None
    try:
        play_round(engine, key, **job.options)
    except LabelStudioError as error:
        if error.status in NO_ANSWER and not was_out:
            append(engine.store, key, [Outage(at=now())])
        raise
    if was_out:
        append(engine.store, key, [Outage(at=now(), is_over=True)])


def run_round_now(engine: Engine, key: str, **options: bool) -> None:
    """After any round that is under way. `options` are those of `play_round`."""
    is_large = count_tasks(engine.store, key) >= SLOW_TO_PREPARE
    if not (is_large and _worker_plays(engine, key, options)):
        with exclusively(engine.store, key, "round"):
            play_round(engine, key, **options)


def _worker_plays(engine: Engine, key: str, options: dict[str, bool]) -> bool:
    """It has the pool prepared already. False if none is free, or its round fails."""
    # An option that is off must not cancel someone else's that is waiting.
    added = {name: True for name, is_on in options.items() if is_on}
    wanted, since = request_job(engine.store, key, "round", added), time.monotonic()
    asked = get_job(engine.store, wanted).requested
    while (job := get_job(engine.store, wanted)).answered < asked:
        if job.owner and job.heartbeat_at and now() - job.heartbeat_at < LEASE:
            since = time.monotonic()
        elif time.monotonic() - since > PATIENCE_SECONDS:
            return False
        time.sleep(0.05)
    return job.outcome == "finished"


def catch_up(engine: Engine, key: str, full: bool = False) -> bool:
    """Take changes into the log, which needs no model. False if the project has left."""
    with exclusively(engine.store, key, "round"):
        project = get_project(engine.store, key)
        take_changes(engine, project, full=full, every_draft=True)
    request_job(engine.store, key, "upkeep" if project.gone else "round")
    return not project.gone


def play_round(
    engine: Engine, key: str, *, full: bool = False, recheck: bool = False, train: bool = False
) -> None:
    """The caller holds the project's round lease.

    `recheck` trusts nothing that is stored about the backend, its webhook and the queue. `full`
    does that and reads every task again. `train` asks for a fine-tune afterwards.
    """
    store = engine.store
    project, read_before = get_project(store, key), load_history(store, key).records_read
    sight = take_changes(engine, project, full=full, recheck=recheck)
    if project.gone:
        request_job(store, key, "upkeep")
        return
    if sight and project.connected:
        if sight.backend:
            repair(engine, project, sight.backend)
            if sight.remote[REVIEWERS] != project.settings.reviewers:
                take_screening(engine, project, engine.label_studio.project(project.id))
        request_job(store, key, "upkeep")

    project, last = get_project(store, key), load_ranking(store, key)
    labels = learning_labels(store, key)
    result = rank_project(engine, project, labels, last)

    if sight and project.connected:
        has_new_decisions = load_history(store, key).records_read > read_before
        push(engine, project, result, sight.remote, has_new_decisions, full or recheck)
    if result is not last:
        # The empirical rule rests on the scores as well as on the log.
        check_stop(store, project, always=project.settings.stopping_rule == "estimate")
    if train or result is not last:
        _request_training(engine, project, len(labels), train)
    if project.settings.reader:
        _request_reading(engine, project)


def _request_reading(engine: Engine, project: Project) -> None:
    """When there may be more to read, and some time after a failure. The job goes on by itself."""
    store, config = engine.store, engine.config
    history = load_history(store, project.key)
    job = next((job for job in list_jobs(store, project.key) if job.kind == "read"), None)
    inputs = digest(
        project.pool_revision,
        history.reader_in_use,
        history.stop,
        config.reader_url,
        config.reader_model,
    )
    has_rested = job and job.state == "failed" and now() - (job.finished_at or now()) > READER_REST
    if not job or has_rested or job.options.get("inputs") != inputs:
        request_job(store, project.key, "read", {"inputs": inputs})


def _request_training(engine: Engine, project: Project, decisions: int, asked: bool) -> None:
    store, settings = engine.store, project.settings
    jobs = {job.kind: job for job in list_jobs(store, project.key)}
    if asked or _fine_tune_is_due(engine, project, decisions, jobs.get("fine-tune")):
        request_job(store, project.key, "fine-tune", {"decisions": decisions})
    pico = jobs.get("pico")
    if settings.pico_highlights or pico:
        # Whatever can give the job more to do, or can end or cause a refusal.
        inputs = digest(project.pool_revision, project.label_config, project.connected, settings)
        if asked or not pico or pico.options.get("inputs") != inputs:
            request_job(store, project.key, "pico", {"inputs": inputs})


def _fine_tune_is_due(engine: Engine, project: Project, decisions: int, job: Job | None) -> bool:
    every = project.settings.fine_tune_every
    if not every or (job and job.state in ("running", "waiting")):
        return False
    query = select(func.max(ModelVersion.decisions)).filter_by(project_key=project.key)
    with engine.store.transaction() as session:
        trained_on = session.scalar(query) or 0
    # A refused attempt counts too, or every later decision would set off another.
    return decisions >= max(trained_on, job.options.get("decisions", 0) if job else 0) + every
