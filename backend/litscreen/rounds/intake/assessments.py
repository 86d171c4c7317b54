"""The answers in the project where full texts are assessed."""

from collections.abc import Iterator

from msgspec.structs import replace

from litscreen.engine import Engine
from litscreen.labelstudio import full_texts
from litscreen.labelstudio.changes import Changes
from litscreen.labelstudio.client import LabelStudio, unless_deleted
from litscreen.labelstudio.drafts import read_drafts, tasks_with_drafts
from litscreen.labelstudio.full_texts import stance_in
from litscreen.review.assessing import Assessing
from litscreen.review.history import History
from litscreen.review.log import Assessment, AssessmentWithdrawal, LogEntry, UnsavedAssessments
from litscreen.review.voting import Version
from litscreen.store.ledger import request_job
from litscreen.store.log import append, load_history
from litscreen.store.projects import project_id_of
from litscreen.store.tables import Project, now


def take_assessments(engine: Engine, project: Project, changes: Changes) -> None:
    """An assessment outlasts its task and that project, as a settlement does."""
    client, store = engine.label_studio, engine.store
    history = load_history(store, project.key)
    if not (history.full_text_key and client.find_project(history.full_text_key)):
        return
    companion = project_id_of(history.full_text_key)
    with unless_deleted():
        served = list(full_texts.read_served(changes, companion, history))
        if any(version.cancelled for each in served for version in each.versions):
            # A skip is no entry, but keeps its task from everyone else until there is room.
            request_job(store, project.key, "upkeep", {"reread": True})
        found = (_entries(history.trail(s.task).full_text, s) for s in served if s.task)
        entries = sorted((entry for each in found for entry in each), key=lambda entry: entry.at)
        append(store, project.key, entries)
        history = load_history(store, project.key)
        if (unsaved := _unsaved(client, companion, history)) != history.unsaved_assessments:
            append(store, project.key, [UnsavedAssessments(at=now(), changes=unsaved)])


def _entries(assessing: Assessing, served: full_texts.Served) -> Iterator[LogEntry]:
    logged = {entry.annotation: entry for entry in assessing.kept if entry.served_as == served.id}
    for version in served.versions:
        last, new = logged.get(version.annotation), _assessment(version, served)
        # Going back to a skipped task to answer it leaves it marked as a skip.
        if not new.eligibility or (version.cancelled and not version.is_edited):
            continue
        if last is None and version.author != version.owner and not version.cancelled:
            lost = {"eligibility": None, "reason": "", "note": ""}
            yield replace(new, at=version.created_at, reviewer=version.owner, **lost)
        if last is None or replace(last, at=new.at, reviewer=new.reviewer) != new:
            yield new
    for annotation in filter(None, logged.keys() - {v.annotation for v in served.versions}):
        yield AssessmentWithdrawal(at=now(), task=served.task, annotation=annotation)


def _assessment(version: Version, served: full_texts.Served) -> Assessment:
    eligibility, reason = stance_in(version.wording, version.reasons)
    return Assessment(
        at=version.updated_at,
        task=served.task,
        reviewer=version.author,
        eligibility=eligibility,
        reason=reason,
        note=version.note,
        annotation=version.annotation,
        served_as=served.id,
    )


def _unsaved(client: LabelStudio, companion: int, history: History) -> tuple[tuple[int, str], ...]:
    drafted = tasks_with_drafts(client, companion)
    kept = (entry for trail in history.trails.values() for entry in trail.full_text.kept)
    saved = {entry.annotation: entry for entry in (kept if drafted else ())}
    changes = {
        (last.task, draft["reviewer"])
        for task in drafted & {entry.served_as for entry in saved.values()}
        for draft in read_drafts(client, task, full_texts.PROJECT.interface)
        if (last := saved.get(draft["annotation"]))
        if stance_in(draft["wording"], draft["reasons"]) != (last.eligibility, last.reason)
    }
    return tuple(sorted(changes))
