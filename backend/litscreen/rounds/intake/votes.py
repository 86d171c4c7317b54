"""The votes in the tasks that were just read.

The API shows only an annotation's last version. A webhook may tell of an earlier one, but any
user of Label Studio could forge it, so it counts only where the API bears it out.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime, timedelta

from litscreen.engine import Engine
from litscreen.labelstudio.annotations import read_version
from litscreen.labelstudio.client import Json
from litscreen.review.history import History
from litscreen.review.log import LogEntry, Naming, Withdrawal
from litscreen.review.trail import Trail
from litscreen.review.voting import Circumstances, Version, entries_for
from litscreen.rounds.intake.reach import offers_within_reach
from litscreen.rounds.intake.webhooks import NAMELESS
from litscreen.rounds.state import interface_of
from litscreen.store.log import append, load_history
from litscreen.store.rankings import load_ranking
from litscreen.store.tables import Project, Task, now
from litscreen.store.tasks import imported_choices, select_tasks
from litscreen.store.webhooks import list_heard

WEBHOOK_DELAY = timedelta(seconds=2)
"""A webhook that has not come this long after its annotation was saved is lost."""


def take_votes(engine: Engine, project: Project, tasks: Mapping[int, Json]) -> None:
    store, key = engine.store, project.key
    history = load_history(store, key).extended(())
    entries: list[LogEntry] = []

    def log(new: Collection[LogEntry]) -> None:
        for entry in new:
            history.read(entry)
        entries.extend(new)

    if project.read_until is None:
        log(list(_namings(engine, history)))
    versions, heard = _versions(engine, project, tasks)
    if project.connected:
        log(offers_within_reach(store, key, history, versions))
    news = [(task, version) for task in versions for version in versions[task]]
    news = [(task, version) for task, version in news if not _is_logged(history, task, version)]
    ranking = load_ranking(store, key) if news else None
    rank_rows = _rank_rows(engine, key, [task for task, v in news if v.from_prediction])
    imported = imported_choices(store, key) if any(v.is_edited for _, v in news) else {}
    for task, version in sorted(news, key=lambda pair: pair[1].updated_at):
        is_heard = (version.annotation, version.updated_at) in heard
        known = Circumstances(
            was_watched=project.connected,
            late=not is_heard and now() - version.updated_at > WEBHOOK_DELAY,
            probability=ranking.probability(task) if ranking else None,
            rank_row=rank_rows.get(task),
            imported=task in imported and not history.trail(task).answers,
        )
        log(entries_for(history, task, version, known))
    for task in tasks.keys() & history.trails.keys():
        log(list(_withdrawals(engine, history, task, tasks[task])))
    append(store, key, entries)


def _versions(
    engine: Engine, project: Project, tasks: Mapping[int, Json]
) -> tuple[dict[int, list[Version]], set[tuple[int, datetime]]]:
    """By task, and which of them a webhook has told of."""
    interface, name_of = interface_of(project), engine.label_studio.email_of
    versions = defaultdict(list)
    for task_id, task in tasks.items():
        for annotation in task["annotations"]:
            versions[task_id].append(read_version(annotation, interface, name_of))
    present = {(task, v.annotation): v for task in versions for v in versions[task]}
    rows, heard = list_heard(engine.store, project.key), set()
    deleted = {row.annotation_id for row in rows if not row.annotation}
    for row in rows:
        if not row.annotation or row.task_id is None or row.task_id not in tasks:
            continue
        told = read_version(row.annotation, interface, name_of)
        heard.add((told.annotation, told.updated_at))
        if last := present.get((row.task_id, told.annotation)):
            is_same = (told.owner, told.created_at) == (last.owner, last.created_at)
            is_earlier = last.created_at <= told.updated_at < last.updated_at
            is_borne_out = is_same and is_earlier and told.editor in (last.owner, last.editor)
        else:
            is_borne_out = told.annotation in deleted or "id" not in tasks[row.task_id]
        if is_borne_out:
            versions[row.task_id].append(told)
    return versions, heard


def _is_logged(history: History, task: int, version: Version) -> bool:
    """A shortcut for the full reading of a large review. `entries_for` decides the rest."""
    return any(
        (vote.annotation, vote.at, vote.wording)
        == (version.annotation, version.updated_at, version.wording)
        for vote in history.trail(task).votes
    )


def _rank_rows(engine: Engine, key: str, tasks: list[int]) -> dict[int, int]:
    if not tasks:
        return {}
    among = Task.id.between(min(tasks), max(tasks))
    return dict(select_tasks(engine.store, key, Task.id, Task.rank_row_id, where=among))


def _withdrawals(engine: Engine, history: History, task_id: int, task: Json) -> Iterator[LogEntry]:
    trail = history.trail(task_id)
    own = {answer.annotation for answer in trail.answers if not getattr(answer, "served_as", None)}
    for annotation in sorted(own - _ids(task) - trail.withdrawn.keys()):
        is_recall = annotation in trail.bare_skips and task_id in history.asked_first
        by = "litscreen" if is_recall else _deleter(engine, trail, task)
        yield Withdrawal(at=now(), task=task_id, annotation=annotation, by=by)


def _deleter(engine: Engine, trail: Trail, task: Json) -> str:
    """Label Studio keeps only who last changed the task. Empty if that may have been a vote."""
    changed_by = task.get("updated_by") or [{}]
    user = changed_by[0].get("user_id")
    name = engine.label_studio.email_of(user) if user else ""
    remaining = (a for a in trail.latest.values() if a.annotation in _ids(task))
    return "" if any(answer.reviewer == name for answer in remaining) else name


def _ids(task: Json) -> set[int]:
    return {annotation["id"] for annotation in task["annotations"]}


def _namings(engine: Engine, history: History) -> Iterator[Naming]:
    """Without a token, people were known only by their numbers."""
    votes = (vote for trail in history.trails.values() for vote in trail.votes)
    for alias in sorted({vote.reviewer for vote in votes}):
        if number := re.fullmatch(NAMELESS.format(r"(\d+)"), alias):
            name = engine.label_studio.email_of(int(number[1]))
            if name != alias:
                yield Naming(at=now(), alias=alias, name=name)
