"""What the browser is shown."""

from typing import Any

from flask import Blueprint, abort, flash, get_flashed_messages, redirect, request, url_for
from flask.typing import ResponseReturnValue
from jinja2 import ChoiceLoader, PackageLoader
from werkzeug.exceptions import HTTPException

from litscreen.projects.overview import Overview, job_lines, load_overview
from litscreen.projects.terminal import status_json
from litscreen.report import rendering
from litscreen.report.curve import curve_svg
from litscreen.review.random_check import planned_size
from litscreen.review.sequence import unread_additions
from litscreen.review.settings import MEANINGS
from litscreen.store.database import StoreError
from litscreen.store.projects import list_projects, project_by_id
from litscreen.store.tables import Project
from litscreen.store.tasks import count_tasks
from litscreen.web import access
from litscreen.web.access import admin_only, current_engine
from litscreen.web.status.summaries import recent_summary
from screeners.errors import ScreeningError

blueprint = Blueprint("pages", __name__)
_templates = rendering.templates.overlay(
    loader=ChoiceLoader([PackageLoader(__package__), rendering.loader])
)


@blueprint.get("/")
def home() -> str:
    if not access.is_admin():
        return _render("sign_in.html", next_project=None)
    engine = current_engine()
    projects = [
        (project, count_tasks(engine.store, project.key)[0], job_lines(engine, project))
        for project in reversed(list_projects(engine.store))
    ]
    return _render("projects.html", projects=projects)


@blueprint.post("/sign-in")
def sign_in() -> ResponseReturnValue:
    project_id = request.form.get("project", type=int)
    if not access.sign_in(request.form.get("token", "")):
        flash("That is not the admin token.", "error")
        return _render("sign_in.html", next_project=project_id), 401
    if project_id:
        return redirect(url_for(".admin_status", project_id=project_id), 303)
    return redirect(url_for(".home"), 303)


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    access.check_form()
    access.sign_out()
    return redirect(url_for(".home"), 303)


@blueprint.get("/status/<int:project_id>/<token>")
def reviewer_status(project_id: int, token: str) -> str:
    """The same for an admin, who may also be a reviewer and must then stay blind."""
    access.check_status_token(project_id, token)
    return _status_page(_overview(project_id), admin=False)


@blueprint.get("/admin/<int:project_id>")
@admin_only
def admin_status(project_id: int) -> str:
    overview, engine = _overview(project_id), current_engine()
    state = overview.summary.state
    try:
        check_size, no_check = planned_size(state), ""
    except ScreeningError as error:
        check_size, no_check = 0, str(error)
    return _status_page(
        overview,
        admin=True,
        check_size=check_size,
        no_check=no_check,
        additions=len(unread_additions(state)),
        reviewers_url=engine.credentials.status_url(project_id),
    )


@blueprint.get("/admin/<int:project_id>/status.json")
@admin_only
def admin_json(project_id: int) -> dict[str, Any]:
    return status_json(_overview(project_id))


def ask_to_sign_in(error: HTTPException) -> ResponseReturnValue:
    if not wants_page():
        return explain(error)
    return _render("sign_in.html", next_project=(request.view_args or {}).get("project_id")), 401


def explain(error: HTTPException) -> ResponseReturnValue:
    message = error.description
    body = _render("error.html", message=message) if wants_page() else {"error": message}
    return body, error.code or 500


def wants_page() -> bool:
    """True for a browser. A script gets JSON."""
    return "text/html" in request.accept_mimetypes.values()


def stored_project(project_id: int) -> Project:
    try:
        return project_by_id(current_engine().store, project_id)
    except StoreError:
        raise
    except (ScreeningError, OverflowError):
        abort(404, f"litscreen does not know project {project_id}.")


def _overview(project_id: int) -> Overview:
    engine, project = current_engine(), stored_project(project_id)
    return load_overview(engine, project, recent_summary(engine, project.key))


def _status_page(overview: Overview, admin: bool, **values: Any) -> str:
    summary, config = overview.summary, current_engine().config
    state = summary.state
    return _render(
        "status.html",
        overview=overview,
        admin=admin,
        blind=not admin and state.settings.mode == "blind",
        curve=curve_svg(summary),
        meanings=MEANINGS,
        project_url=config.label_studio_url and config.project_url(state.project_id),
        **values,
    )


def _render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(
        url_for=url_for,
        csrf_token=access.csrf_token,
        messages=lambda: get_flashed_messages(with_categories=True),
        **values,
    )
