"""What the browser is shown."""

from datetime import timedelta
from typing import Any

from flask import Blueprint

from litscreen.labelstudio.suggestion_tags import missing_tags
from litscreen.projects.overview import Overview, job_lines, load_overview
from litscreen.projects.terminal import status_json
from litscreen.report.curve import curve_svg
from litscreen.report.document import report_html
from litscreen.review.random_check import planned_size
from litscreen.review.sequence import unread_additions
from litscreen.review.settings import MEANINGS
from litscreen.review.team import interruptions
from litscreen.rounds.state import interface_of
from litscreen.store.log import load_history
from litscreen.store.projects import list_projects
from litscreen.store.submissions import list_submissions
from litscreen.store.tables import Project, Submission, now
from litscreen.store.tasks import count_tasks
from litscreen.web import access
from litscreen.web.access import current_engine, managers_only, members_only, stored_project
from litscreen.web.rendering import render
from litscreen.web.reviews import render_review
from litscreen.web.signing_in import sign_in_page
from litscreen.web.summaries import recent_summary
from screeners.errors import ScreeningError

blueprint = Blueprint("pages", __name__)
OUTAGE_SHOWN_FOR = timedelta(days=1)


@blueprint.get("/")
def home() -> str:
    if (person := access.current_person()) is None:
        return sign_in_page()
    engine = current_engine()
    store, projects = engine.store, list_projects(engine.store)
    reviews = [
        {
            "row": project,
            "records": count_tasks(store, project.key),
            "read": history.records_read,
            "managers": history.managers,
            "stopped": history.stop is not None,
            "jobs": job_lines(engine, project),
            "url": engine.config.label_studio_url and engine.config.project_url(project.id),
        }
        for project in reversed(projects)
        for history in [load_history(store, project.key)]
    ]
    unfinished = list_submissions(store, Submission.owner == person, Submission.state != "done")
    rows = {project.id: project for project in projects}
    unfinished = [each for each in unfinished if each.adds_to in (None, *rows)]
    return render("projects.html", reviews=reviews, unfinished=unfinished, rows=rows)


@blueprint.get("/status/<int:project_id>/<token>")
def reviewer_status(project_id: int, token: str) -> str:
    """The same for an admin, who may also be a reviewer and must then stay blind."""
    access.check_status_token(project_id, token)
    row = stored_project(project_id)
    blind = row.settings.mode == "blind"
    return _status_page(row, _overview(row), admin=False, blind=blind, person=None)


@blueprint.get("/admin/<int:project_id>", endpoint="admin_status")
@blueprint.get("/reviews/<int:project_id>")
@members_only
def progress(project_id: int) -> str:
    row = stored_project(project_id)
    overview = _overview(row)
    state = overview.summary.state
    try:
        check_size, no_check = planned_size(state), ""
    except ScreeningError as error:
        check_size, no_check = 0, str(error)
    return _status_page(
        row,
        overview,
        check_size=check_size,
        no_check=no_check,
        additions=len(unread_additions(state)),
        missing_tags=missing_tags(row.label_config, interface_of(row)),
        has_token=current_engine().has_token,
    )


@blueprint.get("/reviews/<int:project_id>/report")
@members_only
def report(project_id: int) -> str:
    """It holds counts only, so it breaks no blinding."""
    return report_html(recent_summary(current_engine(), stored_project(project_id).key))


@blueprint.get("/admin/<int:project_id>/status.json")
@managers_only
def admin_json(project_id: int) -> dict[str, Any]:
    return status_json(_overview(stored_project(project_id)))


def _overview(row: Project) -> Overview:
    return load_overview(current_engine(), row, recent_summary(current_engine(), row.key))


def _status_page(row: Project, overview: Overview, **values: Any) -> str:
    outages = interruptions(overview.summary.state.history)[:1]
    return render_review(
        "status.html",
        row,
        overview=overview,
        curve=curve_svg(overview.summary),
        meanings=MEANINGS,
        outages=[each for each in outages if now() - (each.until or now()) < OUTAGE_SHOWN_FOR],
        **values,
    )
