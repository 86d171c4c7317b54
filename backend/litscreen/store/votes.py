"""The store's copy of the annotations, with what was known when each was first seen."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from litscreen.records.record import Choice
from litscreen.review.decisions import Vote, learning_label
from litscreen.store.database import Store, batches, insert_missing
from litscreen.store.tables import DeletedVote, Project, StoredVote, Task
from litscreen.store.tasks import select_tasks

VotesByTask = Mapping[int, Sequence[Vote]]
_COLUMNS = [StoredVote.task_id, *(getattr(StoredVote, field.name) for field in fields(Vote))]


def load_votes(store: Store, key: str) -> dict[int, list[Vote]]:
    """By task id, oldest first."""
    query = select(*_COLUMNS).filter_by(project_key=key).order_by(StoredVote.id)
    votes = defaultdict(list)
    with store.transaction() as session:
        for row in session.connection().execute(query).mappings():
            values = dict(row)
            task_id = values.pop("task_id")
            values["choice"] = Choice(values["choice"])
            values["first_choice"] = Choice(values["first_choice"])
            values["reasons"] = tuple(values["reasons"])
            votes[task_id].append(Vote(**values))
    return dict(votes)


def vote_revision(store: Store, key: str) -> tuple[object, ...]:
    """Differs after a vote is cast, edited or deleted."""
    query = select(func.count(), func.max(StoredVote.updated_at))
    with store.transaction() as session:
        return tuple(session.execute(query.where(StoredVote.project_key == key)).one())


def learning_labels(store: Store, project: Project, votes: VotesByTask) -> dict[int, bool]:
    """What the learner is taught, by task id."""
    rows = select_tasks(
        store, project.key, Task.id, Task.imported, where=Task.imported.is_not(None)
    )
    imported, reviewers = dict(rows), project.settings.reviewers
    labels = {
        task: learning_label(votes.get(task, ()), reviewers, imported.get(task))
        for task in sorted(votes.keys() | imported.keys())
    }
    return {task: label for task, label in labels.items() if label is not None}


def replace_votes(store: Store, key: str, votes: VotesByTask) -> None:
    """Make these the only votes of these tasks."""
    for batch in batches(list(votes)):
        with store.transaction() as session:
            query = (
                select(StoredVote).filter_by(project_key=key).where(StoredVote.task_id.in_(batch))
            )
            stored = {row.id: row for row in session.scalars(query)}
            for task_id in batch:
                for vote in votes[task_id]:
                    _write(session, key, task_id, vote, stored.pop(vote.id, None))
            for row in stored.values():
                session.delete(row)


def save_vote(store: Store, key: str, task_id: int, vote: Vote) -> None:
    """Take one vote from a webhook, unless a later edit or its deletion came first."""
    with store.transaction() as session:
        if session.get(DeletedVote, (key, vote.id)):
            return
        insert_missing(
            session, StoredVote, [{"project_key": key, "task_id": task_id, **asdict(vote)}]
        )
        row = session.get_one(StoredVote, (key, vote.id), with_for_update=True)
        if vote.updated_at > row.updated_at:
            _write(session, key, task_id, vote, row)


def delete_votes(store: Store, key: str, vote_ids: Sequence[int]) -> None:
    with store.transaction() as session:
        insert_missing(session, DeletedVote, [{"project_key": key, "id": id_} for id_ in vote_ids])
        for batch in batches(vote_ids):
            session.execute(
                delete(StoredVote).filter_by(project_key=key).where(StoredVote.id.in_(batch))
            )


def _write(session: Session, key: str, task_id: int, vote: Vote, row: StoredVote | None) -> None:
    if row is None:
        session.add(StoredVote(project_key=key, task_id=task_id, **asdict(vote)))
        return
    if row.choice != Choice.SKIP:
        first_seen = {"mode": row.mode, "model_version": row.model_version}
        vote = replace(vote, first_choice=Choice(row.first_choice), **first_seen)  # type: ignore[arg-type]
    for name, value in {**asdict(vote), "reasons": list(vote.reasons)}.items():
        setattr(row, name, value)
