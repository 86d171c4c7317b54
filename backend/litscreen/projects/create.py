"""Make a ready, ranked project. It ends whole or not at all."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from textwrap import shorten

from filelock import FileLock

from litscreen.engine import Engine
from litscreen.labelstudio import wiring
from litscreen.labelstudio.client import Json, project_key
from litscreen.labelstudio.interface import read_interface
from litscreen.labelstudio.once import make_project
from litscreen.labelstudio.question import parts_of, question_of, render_config
from litscreen.labelstudio.reasons import with_reasons
from litscreen.labelstudio.tasks import record_of
from litscreen.projects.connect import check_backend, check_settings
from litscreen.projects.importing import edit_tasks, plan_import
from litscreen.projects.sending import counter, new_tasks, send_tasks
from litscreen.projects.state import ADMIN
from litscreen.projects.tabs import add_first_tab
from litscreen.records.chances import check_chances
from litscreen.records.display import as_shown
from litscreen.records.record import Record
from litscreen.review.log import Description, Management
from litscreen.review.settings import ProjectSettings
from litscreen.rounds.rank import digest
from litscreen.rounds.repair import repair
from litscreen.rounds.round import play_round
from litscreen.store.copies import keep_copies
from litscreen.store.lease import exclusively
from litscreen.store.log import amend, append, set_connected
from litscreen.store.projects import ensure_project, forget_project
from litscreen.store.tables import Project, now
from litscreen.store.vectors import cached_vectors
from screeners.errors import ScreeningError
from screeners.interface import Progress, Question

logger = logging.getLogger(__name__)
ENCODED_AT_ONCE = 500
"""A review this small is encoded before it opens. A larger one starts on a word-based ranking."""
TITLE_LENGTHS = (3, 50)
UNFINISHED = "Not ready: run the same `litscreen create` again to finish importing. ({})"
RANKED = "<p>The likeliest includes come first, and the order improves with each decision.</p>"
INSTRUCTIONS = (
    f"{RANKED}"
    "<p>Press <b>i</b> to include, <b>e</b> to exclude, <b>m</b> for maybe or <b>d</b> for a "
    "duplicate, then submit. Maybe goes on to full text. After <b>e</b>, the number keys give "
    "a reason.</p>"
)


def create_project(
    engine: Engine,
    records: Sequence[Record],
    question: Question,
    settings: ProjectSettings | None = None,
    title: str = "",
    progress: Progress | None = None,
    *,
    reasons: Sequence[str] | None = None,
    by: str = ADMIN,
    copies: Sequence[Record] = (),
    descriptions: Sequence[Description] = (),
) -> Project:
    """`records` are de-duplicated already, and `copies` are those that were merged into them."""
    settings = settings or ProjectSettings()
    if not records:
        raise ScreeningError("There are no records to screen.")
    check_title(title)
    if settings.score_column:
        check_chances(records, settings.score_column)
    shortest, longest = TITLE_LENGTHS
    config = render_config(question)
    title = title or shorten(question.text, longest, placeholder="…")
    mark = digest(question, [record.document for record in records])[:12]
    wanted = {
        "title": title if len(title) >= shortest else "Screening",
        "label_config": config if reasons is None else with_reasons(config, reasons),
        "expert_instruction": INSTRUCTIONS,
        "description": UNFINISHED.format(mark),
    }
    engine.label_studio.require_community()
    check_settings(engine, settings)
    check_backend(engine)
    _encode_if_small(engine, records, settings)
    with _whole_or_not_at_all(engine, wanted, mark) as project:
        with exclusively(engine.store, project.key, "round"):
            stated = question_of(parts_of(question))
            amend(engine.store, project, vars(settings), by, question=stated)
            managers = [] if by == ADMIN else [Management(at=now(), managers=(by,), by=by)]
            append(engine.store, project.key, [*managers, *descriptions])
            keep_copies(engine.store, project.key, copies)
            _fill(engine, project, records, progress)
        engine.label_studio.patch(f"/api/projects/{project.id}/", {"description": question.text})
    return project


def check_title(title: str) -> None:
    shortest, longest = TITLE_LENGTHS
    if title and not shortest <= len(title) <= longest:
        raise ScreeningError(f"Label Studio takes titles of {shortest} to {longest} characters.")


def _encode_if_small(engine: Engine, records: Sequence[Record], settings: ProjectSettings) -> None:
    encoder = engine.screener(settings.model).encoder
    if encoder and len(records) <= ENCODED_AT_ONCE:
        try:
            cached_vectors(engine.store, encoder, [as_shown(record).document for record in records])
        except ScreeningError as error:
            logger.warning("The ranking starts from words alone. %s", error)


@contextmanager
def _whole_or_not_at_all(engine: Engine, wanted: Json, mark: str) -> Iterator[Project]:
    """A new project, or the one that an interrupted run left. The lock tells that from a run
    that is still going on."""
    client = engine.label_studio
    with FileLock(engine.config.data_dir / "locks" / mark):
        listed = client.projects("id", "description")
        if left := next((p for p in listed if p["description"] == wanted["description"]), None):
            remote = client.patch(f"/api/projects/{left['id']}/", wanted)
        else:
            remote = make_project(client, wanted)
        try:
            yield ensure_project(engine.store, project_key(remote), remote["label_config"])
        except BaseException:
            _undo(engine, remote)
            raise


def _fill(
    engine: Engine, project: Project, records: Sequence[Record], progress: Progress | None
) -> None:
    client = engine.label_studio
    interface = read_interface(project.label_config, {})
    existing = {
        task["id"]: record_of(task, interface)
        for page in client.task_pages(project.id, "id,data,meta")
        for task in page
    }
    plan = plan_import(engine, project, existing, records)
    advance = counter(progress, len(plan.new) + len(plan.merged))
    tasks = new_tasks(engine, project, plan.new, len(existing), is_ranked=True)
    if project.settings.reviewers > client.project(project.id)[wiring.REVIEWERS]:
        send_tasks(engine, project, [task for task in tasks if task["annotations"]], advance)
        _ask_for_more_reviewers(engine, project)
        tasks = [task for task in tasks if not task["annotations"]]
    send_tasks(engine, project, tasks, advance)
    edit_tasks(engine, project, plan, plan.merged, advance)
    # The backend comes after the tasks, or its webhook would carry each of them back.
    backend = wiring.find_backend(client.get("/api/ml/", project=project.id), engine.credentials)
    repair(engine, project, backend)
    set_connected(engine.store, project, True)
    play_round(engine, project.key)
    add_first_tab(engine, project.id)


def _ask_for_more_reviewers(engine: Engine, project: Project) -> None:
    """For the tasks still to come. Those so far were decided elsewhere, and need nobody.

    Label Studio reopens every task, unless some have an overlap above 1: then only those. So one
    is given that, and the first round closes it again.
    """
    client, reviewers = engine.label_studio, project.settings.reviewers
    for task in client.list_tasks(project.id, "id", [], "tasks:id", 1)[0]:
        client.patch(f"/api/tasks/{task['id']}/", {"overlap": reviewers})
    client.patch(f"/api/projects/{project.id}/", {wiring.REVIEWERS: reviewers})


def _undo(engine: Engine, remote: Json) -> None:
    """Remove the project, unless someone has begun to screen in it."""
    try:
        pages = engine.label_studio.task_pages(remote["id"], "id,annotations,lead_time")
        if any(
            item["lead_time"] for page in pages for task in page for item in task["annotations"]
        ):
            return
        engine.label_studio.delete(f"/api/projects/{remote['id']}/")
        forget_project(engine.store, project_key(remote))
    except ScreeningError:
        logger.warning(
            "Project %s is not ready. Run the same command again to finish it.", remote["id"]
        )
