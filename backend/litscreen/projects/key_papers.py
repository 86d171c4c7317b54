"""Keep a review's list of key papers, and teach them to the model."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from litscreen.engine import Engine
from litscreen.projects.importing import update_task
from litscreen.projects.state import fresh_state, ranked_project
from litscreen.records.formats.raw import storable
from litscreen.records.record import Choice, ImportedDecision
from litscreen.records.references import split_references
from litscreen.review.decisions import Decision
from litscreen.review.key_papers import KEY_PAPER, is_taught
from litscreen.review.log import KeyPapers, Teaching
from litscreen.rounds.round import catch_up
from litscreen.rounds.state import interface_of
from litscreen.store.lease import exclusively
from litscreen.store.log import append, load_history
from litscreen.store.tables import Project, now
from litscreen.text import count
from screeners.errors import ScreeningError

MOST_KEY_PAPERS, LONGEST_REFERENCE = 500, 1000


def list_key_papers(engine: Engine, project: Project, given: Sequence[str] | str, by: str) -> None:
    text = given if isinstance(given, str) else "\n".join(given)
    references = tuple(split_references(storable(text)))
    if len(references) > MOST_KEY_PAPERS:
        raise ScreeningError(f"The list may have {MOST_KEY_PAPERS} papers.")
    if len(longest := max(references, key=len, default="")) > LONGEST_REFERENCE:
        raise ScreeningError(f"Put each paper on a line of its own. “{longest[:40]}…” is too long.")
    if references != load_history(engine.store, project.key).key_papers:
        append(engine.store, project.key, [KeyPapers(at=now(), references=references, by=by)])


def teach(engine: Engine, project_id: int, tasks: Collection[int], taught: bool, by: str) -> str:
    """Include these unread records as prior knowledge, or take that back."""
    project = ranked_project(engine, project_id)
    decision = ImportedDecision(Choice.INCLUDE, KEY_PAPER, note=f"Named as a key paper by {by}.")
    with exclusively(engine.store, project.key, "import"):
        entries = [
            entry
            for entry in fresh_state(engine, project_id).entries
            if entry.task_id in tasks
            if (entry.decision is Decision.UNREAD if taught else is_taught(entry))
        ]
        for entry in entries:
            after = replace(entry.record, imported=decision if taught else None)
            interface = interface_of(project)
            update_task(engine, project, interface, entry.task_id, entry.record, after, False)
        if changed := tuple(entry.task_id for entry in entries):
            teaching = Teaching(at=now(), tasks=changed, taught=taught, by=by)
            append(engine.store, project.key, [teaching])
        catch_up(engine, project.key)
    papers = count(len(entries), "key paper")
    if taught:
        return f"The model now learns from {papers}, counted as included."
    return f"{papers} will be screened like any other record."
