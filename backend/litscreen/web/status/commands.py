"""A manager's buttons. Each answers a browser with the status page, and a script with JSON."""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from flask import Blueprint, abort, request, send_file, url_for
from flask.typing import ResponseReturnValue

from litscreen.finetune.starting import describe_request, start_fine_tune
from litscreen.projects.project import Project
from litscreen.report.audit import write_audit
from litscreen.report.document import write_diagram, write_page
from litscreen.report.export import export_by_decision, export_state
from litscreen.review.state import ReviewState
from litscreen.review.summary import summarise
from litscreen.rounds.versions import describe_use, list_versions, roll_back
from litscreen.store.ledger import cancel_job, request_job
from litscreen.web.access import managers_only, stored_project
from litscreen.web.acting import carry_out
from litscreen.web.reviews import acting_on
from screeners.errors import ScreeningError

blueprint = Blueprint("commands", __name__, url_prefix="/admin/<int:project_id>")


def _round(project: Project) -> str:
    request_job(project.engine.store, stored_project(project.id).key, "round", {"full": True})
    return "A full round has been started."


def _fine_tune(project: Project) -> str:
    return describe_request(start_fine_tune(project.engine, stored_project(project.id), {}))


def _cancel(project: Project) -> str:
    cancelled = cancel_job(project.engine.store, stored_project(project.id).key, "fine-tune")
    return "Fine-tuning is being cancelled." if cancelled else "No fine-tuning is under way."


def _roll_back(project: Project) -> str:
    row = roll_back(project.engine, stored_project(project.id), project.by)
    return f"Rolled back. {describe_use(row, list_versions(project.engine.store, row.key))}"


def _whole_number(name: str, what: str) -> int | None:
    number = request.form.get(name, type=int)
    if number is None and request.form.get(name):
        raise ScreeningError(f"The {what} must be a whole number.")
    return number


def _random_check(project: Project) -> str:
    return project.check("random", _whole_number("size", "sample size"))


def _pilot(project: Project) -> str:
    size = _whole_number("size", "number of records") or 0
    return project.start_pilot(size, _whole_number("people", "number of people"))


def _second_reading(project: Project) -> str:
    project.set(second_reading=True)
    return "A second reading is now part of the protocol. Invite a colleague on the Team page."


def _choices(project: Project) -> str:
    wordings, meanings = request.form.getlist("wording"), request.form.getlist("meaning")
    if not wordings or len(wordings) != len(meanings):
        raise ScreeningError("Give a meaning for each wording.")
    project.set(choices=dict(zip(wordings, meanings, strict=True)))
    return "The meanings are saved."


def _connect(project: Project) -> str:
    Project.connect(project.id, by=project.by, engine=project.engine)
    return "litscreen now orders this project's queue."


def _by_decision(state: ReviewState, path: Path) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for part in export_by_decision(state, path.with_name("records.ris")):
            archive.write(part, part.name)


COMMANDS: dict[str, Callable[[Project], str]] = {
    "round": _round,
    "fine-tune": _fine_tune,
    "cancel": _cancel,
    "roll-back": _roll_back,
    "random-check": _random_check,
    "at-risk": lambda project: project.check("at-risk"),
    "added": lambda project: project.check("added"),
    "second-look": lambda project: project.check("excludes"),
    "pilot": _pilot,
    "end-pilot": Project.end_pilot,
    "second-reading": _second_reading,
    "choices": _choices,
    "set-aside": Project.set_drafts_aside,
    "stop": Project.stop,
    "stop-anyway": lambda project: project.stop(anyway=True),
    "connect": _connect,
    "disconnect": Project.disconnect,
    "add-tags": Project.add_suggestion_tags,
}
DOWNLOADS: dict[str, Callable[[ReviewState, Path], object]] = {
    "report.html": lambda state, path: write_page(summarise(state), path),
    "prisma.svg": lambda state, path: write_diagram(summarise(state), path),
    "audit.csv": write_audit,
    "decisions.csv": export_state,
    "decisions.xlsx": export_state,
    "decisions.ris": export_state,
    "by-decision.zip": _by_decision,
}


@blueprint.post("/<name>")
@managers_only
def run(project_id: int, name: str) -> ResponseReturnValue:
    if name not in COMMANDS and name not in DOWNLOADS:
        abort(404, "There is no such action.")
    if name in DOWNLOADS:
        return _download(acting_on(project_id).state(), name)
    then = url_for("status.pages.progress", project_id=project_id)
    return carry_out(project_id, COMMANDS[name], then)


def _download(state: ReviewState, name: str) -> ResponseReturnValue:
    with TemporaryDirectory() as folder:
        path = Path(folder, f"project-{state.project_id}-{name}")
        DOWNLOADS[name](state, path)
        return send_file(BytesIO(path.read_bytes()), as_attachment=True, download_name=path.name)
