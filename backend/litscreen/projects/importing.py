"""Bring records into a project, so that each publication is one task however often it comes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from litscreen.engine import Engine
from litscreen.labelstudio.annotations import is_imported
from litscreen.labelstudio.client import Json
from litscreen.labelstudio.interface import Interface
from litscreen.labelstudio.tasks import (
    imported_annotations,
    source_of,
    table_data,
    task_data,
    task_meta,
)
from litscreen.projects.matching import place_records
from litscreen.projects.sending import Advance, counter, new_tasks, send_tasks
from litscreen.projects.state import find_project
from litscreen.projects.tabs import show_sources
from litscreen.records.chances import check_chances
from litscreen.records.display import as_it_came, as_shown
from litscreen.records.duplicates import DoubtfulPair, doubtful_between, merge
from litscreen.records.record import FileKind, Record
from litscreen.review.history import sighting_of
from litscreen.review.log import Description
from litscreen.rounds.intake.records import take_records
from litscreen.rounds.round import catch_up, run_round_now
from litscreen.rounds.state import interface_of
from litscreen.store.copies import keep_copies
from litscreen.store.database import batches
from litscreen.store.lease import exclusively
from litscreen.store.log import append, load_history
from litscreen.store.projects import get_project, unknown_project
from litscreen.store.tables import Project
from litscreen.store.tasks import load_records
from screeners.interface import Progress

NOTED_TOGETHER = 2000


@dataclass(frozen=True)
class Import:
    added: int
    known: int
    """Publications that the project had already."""
    doubtful: list[DoubtfulPair]
    """New records that resemble one of the project's, and were added all the same."""


@dataclass(frozen=True)
class Plan:
    existing: dict[int, Record]
    new: list[Record]
    merged: dict[int, Record]
    """What those of the existing records become that the import changes."""
    known: int

    def looks_alike(self, task: int) -> bool:
        """Nothing changes that its task shows, but for the sources."""
        before, after = (
            (r.title, r.abstract, r.imported, table_data(replace(r, sources=()), {}))
            for r in (self.existing[task], self.merged[task])
        )
        return before == after and bool(self.existing[task].sources)


def add_records(
    engine: Engine,
    project_id: int,
    records: Sequence[Record],
    progress: Progress | None = None,
    *,
    copies: Sequence[Record] = (),
    descriptions: Sequence[Description] = (),
) -> Import:
    """Add the new publications among `records`, which are de-duplicated already.

    A file that comes again keeps the description that it has.
    """
    key = find_project(engine, project_id).key
    engine.label_studio.require_community()
    with exclusively(engine.store, key, "import"):
        if not catch_up(engine, key):
            raise unknown_project(project_id)
        project, history = get_project(engine.store, key), load_history(engine.store, key)
        if column := project.settings.score_column:
            check_chances(records, column, may_be_absent=True)
        known = history.descriptions.keys() & history.files.keys()
        append(engine.store, key, [each for each in descriptions if each.file not in known])
        keep_copies(engine.store, key, copies)
        plan = plan_import(engine, project, load_records(engine.store, key), records)
        seen_again = {task: after for task, after in plan.merged.items() if plan.looks_alike(task)}
        edited = plan.merged.keys() - seen_again.keys()
        advance = counter(progress, len(plan.new) + len(edited))
        tasks = new_tasks(engine, project, plan.new, len(plan.existing), project.connected)
        send_tasks(engine, project, tasks, advance)
        edit_tasks(engine, project, plan, edited, advance)
        _note_sightings(engine, project, plan, seen_again)
    run_round_now(engine, key)
    existing = [as_it_came(record) for record in plan.existing.values()]
    doubtful = doubtful_between(existing, plan.new) if existing and plan.new else []
    return Import(len(plan.new), plan.known, doubtful)


def plan_import(
    engine: Engine, project: Project, shown: dict[int, Record], records: Sequence[Record]
) -> Plan:
    """`shown` must be what Label Studio holds now. An interrupted import can be run again."""
    history = load_history(engine.store, project.key)
    existing = {task: as_it_came(record) for task, record in shown.items()}
    placed = place_records(history, existing, records)
    new = with_free_ids([record for record, task in placed if task is None], existing)
    merged: dict[int, Record] = {}
    for record, task in placed:
        if task is not None:
            has_votes = bool(history.trail(task).standing)
            merged[task] = _absorb(merged.get(task, existing[task]), record, has_votes)
    joined = {task for task, record in merged.items() if len(record.sources) > 1}
    copies = [*(existing[task] for task in joined), *(r for r, task in placed if task in joined)]
    keep_copies(engine.store, project.key, copies)
    changed = {
        task: as_shown(record) for task, record in merged.items() if record != existing[task]
    }
    return Plan(shown, new, changed, len(placed) - len(new))


def edit_tasks(
    engine: Engine, project: Project, plan: Plan, tasks: Iterable[int], advance: Advance
) -> None:
    interface, history = interface_of(project), load_history(engine.store, project.key)
    for task in sorted(tasks):
        before, has_votes = plan.existing[task], bool(history.trail(task).standing)
        update_task(engine, project, interface, task, before, plan.merged[task], has_votes)
        advance(1)


def _note_sightings(
    engine: Engine, project: Project, plan: Plan, records: dict[int, Record]
) -> None:
    """In the log and the store alone, since a task's `meta` takes a request of its own."""
    names = load_history(engine.store, project.key).source_names
    renamed = {
        task: record
        for task, record in records.items()
        if source_of(record, names) != source_of(plan.existing[task], names)
    }
    show_sources(engine, project, renamed)
    for tasks in batches(list(records), NOTED_TOGETHER):
        with exclusively(engine.store, project.key, "round"):
            arrived = load_history(engine.store, project.key).arrived
            present = {task: records[task] for task in tasks if task in arrived}
            take_records(engine.store, project.key, present, arrived)


def _absorb(known: Record, record: Record, has_votes: bool) -> Record:
    """The task's record with another sighting of it. A sighting that it has changes nothing."""
    if {source.kind for source in record.sources} == {FileKind.OWN_EXPORT}:
        # All that litscreen's own export can bring is a decision that this project lacks.
        return known if has_votes or known.imported else replace(known, imported=record.imported)
    sightings = set(map(sighting_of, known.sources))
    sources = tuple(source for source in record.sources if sighting_of(source) not in sightings)
    if not sources and (known.imported or not record.imported):
        return known
    both = merge([known, replace(record, sources=sources)])
    return replace(both, id=known.id, sources=known.sources + sources)


def with_free_ids(records: list[Record], existing: dict[int, Record]) -> list[Record]:
    """Two searches can both number their records from 1."""
    taken = {str(record.id) for record in existing.values()}
    wanted = {str(record.id) for record in records}
    renamed = []
    for record in records:
        new_id, copy = record.id, 1
        while str(new_id) in taken or (copy > 1 and new_id in wanted):
            copy += 1
            new_id = f"{record.id}-{copy}"
        taken.add(str(new_id))
        renamed.append(replace(record, id=new_id))
    return renamed


def update_task(
    engine: Engine,
    project: Project,
    interface: Interface,
    task_id: int,
    before: Record,
    after: Record,
    has_votes: bool,
    reword: bool = False,
) -> None:
    """With `reword`, what the task shows is rewritten even if it has votes."""
    client, path = engine.label_studio, f"/api/tasks/{task_id}/"
    # The highlights of an annotation are offsets into the abstract as it was.
    has_new_text = (after.title, after.abstract) != (before.title, before.abstract)
    reword |= has_new_text and not (has_votes and before.abstract)
    changes: Json = {
        "meta": task_meta(after if reword else replace(after, original=before.original))
    }
    names = load_history(engine.store, project.key).source_names
    is_ours, columns = bool(before.sources), table_data(after, names)
    data = columns if is_ours and columns != table_data(before, names) else {}
    data |= task_data(after, interface) if reword else {}
    if data or not is_ours:
        # A PATCH replaces each of these whole, so other people's fields are carried over.
        task = client.get(path)
        changes["meta"] = {**(task["meta"] or {}), **changes["meta"]}
        if data:
            changes["data"] = task["data"] | data
    client.patch(path, changes)
    if not has_votes and after.imported != before.imported:
        for annotation in client.get(f"{path}annotations/"):
            if is_imported(annotation, interface):
                client.delete(f"/api/annotations/{annotation['id']}/")
        for annotation in imported_annotations(after, interface):
            client.post(f"{path}annotations/", annotation)
