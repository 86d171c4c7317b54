"""Without a token, webhooks are all that litscreen learns from. They may repeat or come late."""

from litscreen.labelstudio.annotations import read_version
from litscreen.review.log import LogEntry, Withdrawal
from litscreen.review.voting import Circumstances, entries_for
from litscreen.rounds.intake.records import remove_tasks
from litscreen.rounds.state import interface_of
from litscreen.store import Store
from litscreen.store.log import append, load_history
from litscreen.store.tables import Project, now
from litscreen.store.webhooks import forget_heard, list_heard

NAMELESS = "user {}"


def take_webhooks(store: Store, project: Project) -> None:
    heard = list_heard(store, project.key)
    if not heard:
        return
    history, interface = load_history(store, project.key).extended(()), interface_of(project)
    told = [
        (row.task_id, read_version(row.annotation, interface, NAMELESS.format))
        for row in heard
        if row.task_id and row.annotation
    ]
    entries: list[LogEntry] = []
    for task, version in sorted(told, key=lambda pair: pair[1].updated_at):
        for entry in entries_for(history, task, version, Circumstances(was_watched=False)):
            history.read(entry)
            entries.append(entry)
    deleted = {row.annotation_id for row in heard if row.annotation_id and not row.annotation}
    for task, trail in history.trails.items() if deleted else ():
        for annotation in deleted & trail.latest.keys():
            entries.append(Withdrawal(at=now(), task=task, annotation=annotation))
        deleted -= {answer.annotation for answer in trail.answers}
    append(store, project.key, entries)
    gone = [row.task_id for row in heard if row.task_id and not row.annotation]
    remove_tasks(store, project.key, gone)
    # A deletion that came before its annotation waits for it.
    forget_heard(store, [row for row in heard if row.annotation_id not in deleted])
