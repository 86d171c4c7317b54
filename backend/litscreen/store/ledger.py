"""Which jobs are due, and who is running them.

A request raises a counter, and a run answers all the requests made before it began. So a burst
makes one run, a request during a run makes another, and a lost queue loses nothing. A runner
holds a lease that it renews; when it dies the lease lapses and the job is due again.
"""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Literal

from sqlalchemy import ColumnElement, and_, bindparam, case, or_, select, update

from litscreen.config import QUEUE_NAMES
from litscreen.store.database import Store, insert_missing
from litscreen.store.tables import Job, UtcTime, now
from screeners.errors import ScreeningError

Outcome = Literal["finished", "refused", "failed", "cancelled"]
_ROUNDS, _ENCODING, _READING, _TRAINING = QUEUE_NAMES
QUEUES = {
    "round": _ROUNDS,
    "encode": _ENCODING,
    "upkeep": _ENCODING,
    "read": _READING,
    "fine-tune": _TRAINING,
    "pico": _TRAINING,
}
"""Kind of job -> its queue. A round never waits behind slower work."""
LEASE = timedelta(seconds=20)
_LAPSED_BEFORE = bindparam("lapsed_before", type_=UtcTime(), callable_=lambda: now() - LEASE)
_IS_FREE = or_(Job.owner.is_(None), Job.heartbeat_at < _LAPSED_BEFORE)
_DUE = (
    select(Job)
    .where(Job.kind.in_(bindparam("kinds", expanding=True)), _IS_FREE)
    .where(or_(Job.requested > Job.answered, Job.owner.is_not(None)))
    .order_by(Job.requested_at)
)
"""Built once, since idle workers ask ten times a second."""


class JobRefused(ScreeningError):
    """The job did no work, and nothing is broken. The message says what it lacks."""


def job_id(store: Store, key: str, kind: str, part: int = 0) -> int:
    identity = {"project_key": key, "kind": kind, "part": part}
    query = select(Job.id).filter_by(**identity)
    with store.transaction() as session:
        if (found := session.scalar(query)) is not None:
            return found
        insert_missing(session, Job, [identity])
        return session.scalars(query).one()


def request_job(
    store: Store, key: str, kind: str, options: dict[str, Any] | None = None, part: int = 0
) -> int:
    """Make the job due. Its options join those of any request that is still unanswered."""
    wanted = job_id(store, key, kind, part)
    with store.transaction() as session:
        session.execute(update(Job).filter_by(id=wanted).values(requested=Job.requested + 1))
        job = session.get_one(Job, wanted)
        if job.requested == job.answered + 1:
            job.requested_at = now()
        if _forgets(job) and not job.owner:
            job.message = ""
        if options:
            job.options = {**job.pending_options, **options}
            job.options_request = job.requested
    return wanted


def cancel_job(store: Store, key: str, kind: str) -> bool:
    """Drop what is waiting and tell a run to stop. False if there was neither."""
    due = update(Job).filter_by(project_key=key, kind=kind).where(Job.requested > Job.answered)
    values = {
        "answered": Job.requested,
        "cancel_requested": ~_IS_FREE,
        "owner": case((_IS_FREE, None), else_=Job.owner),
        "outcome": "cancelled",
        "message": "",
        "finished_at": now(),
        "attempts": 0,
    }
    with store.transaction() as session:
        return session.connection().execute(due.values(values)).rowcount > 0


def get_job(store: Store, wanted: int) -> Job:
    with store.transaction() as session:
        return session.get_one(Job, wanted)


def list_jobs(store: Store, key: str | None = None) -> list[Job]:
    """Of one project or of all. Locks, which have no queue, are left out."""
    query = select(Job).where(Job.kind.in_(QUEUES)).order_by(Job.id)
    with store.transaction() as session:
        return list(session.scalars(query.filter_by(project_key=key) if key else query))


def due_jobs(store: Store, queues: Sequence[str]) -> list[Job]:
    """Those that nobody is running, longest waiting first."""
    kinds = [kind for kind, queue in QUEUES.items() if queue in queues]
    with store.transaction() as session:
        return list(session.scalars(_DUE, {"kinds": kinds}))


def claim(store: Store, wanted: int, owner: str) -> Job | None:
    """Take the lease. None if someone else has it."""
    taken = update(Job).filter_by(id=wanted).where(_IS_FREE)
    values = {"owner": owner, "heartbeat_at": now(), "cancel_requested": False}
    with store.transaction() as session:
        if session.connection().execute(taken.values(values)).rowcount:
            return session.get_one(Job, wanted)
    return None


def renew(store: Store, job: Job, **columns: Any) -> bool:
    """Extend the lease. False if the run should stop: it was cancelled, or the lease is lost."""
    with store.transaction() as session:
        renewed = update(Job).where(_is_held(job)).values(heartbeat_at=now(), **columns)
        return session.scalar(renewed.returning(Job.cancel_requested)) is False


def release(store: Store, job: Job, **columns: Any) -> None:
    with store.transaction() as session:
        session.execute(update(Job).where(_is_held(job)).values(owner=None, **columns))


def finish(store: Store, job: Job, outcome: Outcome, message: str, seconds: float) -> None:
    """Answer the requests that `job` knew of when it was claimed."""
    is_asked_again = Job.requested > job.requested
    release(
        store,
        job,
        answered=case((Job.answered > job.requested, Job.answered), else_=job.requested),
        requested_at=now(),
        attempts=0,
        outcome=outcome,
        message=case((is_asked_again, ""), else_=message) if _forgets(job) else message,
        finished_at=now(),
        runs=Job.runs + 1,
        failures=Job.failures + int(outcome == "failed"),
        seconds=Job.seconds + seconds,
    )


def _forgets(job: Job) -> bool:
    """Training's message is about one run. A round's failure stays in view until one works."""
    return QUEUES.get(job.kind) == _TRAINING


def _is_held(job: Job) -> ColumnElement[bool]:
    return and_(Job.id == job.id, Job.owner == job.owner)
