"""Undo a merge that was made on import: one of its records becomes a task of its own."""

from dataclasses import replace

from litscreen.engine import Engine
from litscreen.labelstudio.once import import_tasks
from litscreen.labelstudio.tasks import new_task
from litscreen.projects.importing import update_task, with_free_ids
from litscreen.projects.state import ranked_project
from litscreen.records.display import as_it_came, as_shown
from litscreen.records.duplicates import merge
from litscreen.records.record import Record, Source
from litscreen.review.history import Sighting, sighting_of
from litscreen.review.log import Pairing, PairVerdict, Separation
from litscreen.rounds.intake import take_changes
from litscreen.rounds.state import interface_of
from litscreen.store.copies import load_copies
from litscreen.store.lease import exclusively
from litscreen.store.ledger import request_job
from litscreen.store.log import append, load_history
from litscreen.store.projects import get_project
from litscreen.store.tables import Project, now
from litscreen.store.tasks import load_records
from screeners.errors import ScreeningError


def separate(engine: Engine, project_id: int, task: int, sighting: Sighting, by: str) -> str:
    """If it is interrupted, the merge still shows, and running it again finishes it."""
    store, key = engine.store, ranked_project(engine, project_id).key
    with exclusively(store, key, "import"), exclusively(store, key, "round"):
        project = get_project(store, key)
        take_changes(engine, project)
        others = load_records(store, key)
        shown = others.pop(task, None)
        source = shown and next((s for s in shown.sources if sighting_of(s) == sighting), None)
        if not (shown and source and len(shown.sources) > 1):
            return "These records are no longer merged."
        has_votes = bool(load_history(store, key).trail(task).standing)
        parts = _parts(as_it_came(shown), source, load_copies(store, key, shown.sources), has_votes)
        staying, leaving = map(as_shown, with_free_ids(parts, others))
        new = _task_for(engine, project, leaving, others)
        gone = tuple(map(sighting_of, leaving.sources))
        apart = Pairing(at=now(), task=new, other=task, verdict=PairVerdict.APART, by=by)
        append(store, key, [Separation(at=now(), task=task, sightings=gone, by=by), apart])
        # The highlights of an annotation are offsets into the abstract as it was.
        reword = not has_votes or staying.abstract == shown.abstract
        update_task(engine, project, interface_of(project), task, shown, staying, has_votes, reword)
        take_changes(engine, project)
    request_job(store, key, "round")
    votes = " The votes stay with the text that was read, and the other is unread."
    return f"They are two records now.{votes if has_votes else ''}"


def _parts(
    whole: Record, source: Source, copies: dict[Source, Record], has_votes: bool
) -> list[Record]:
    """What stays in the task, and what leaves it."""
    if len(copies) < len(whole.sources):
        raise ScreeningError(
            "litscreen does not have all of these records as they came. Add their files again "
            "under Searches, which counts nothing twice, and then separate them."
        )
    # Under the name that its file had when it was first added.
    copies = {each: replace(record, sources=(each,)) for each, record in copies.items()}
    one = copies.pop(source)
    rest = merge(list(copies.values()))
    was_read = has_votes and one.abstract == whole.abstract != rest.abstract
    staying, leaving = (one, rest) if was_read else (rest, one)
    if not (one.imported or rest.imported):
        staying = replace(staying, imported=whole.imported)
    return [staying, leaving]


def _task_for(engine: Engine, project: Project, record: Record, others: dict[int, Record]) -> int:
    if made := [task for task, other in others.items() if other.sources == record.sources]:
        return made[0]
    names = load_history(engine.store, project.key).source_names
    task = new_task(record, interface_of(project), names)
    return import_tasks(engine.label_studio, project.id, [task])[0]
