"""Each person's progress, what is waiting for them, and outages."""

from contextlib import suppress
from urllib.parse import urlsplit

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from litscreen.labelstudio.client import LabelStudioError
from litscreen.projects.overview import load_overview
from litscreen.projects.people import list_accounts
from litscreen.projects.project import Project
from litscreen.review.team import interruptions, members
from litscreen.store.tables import now
from litscreen.web import access
from litscreen.web.access import current_engine, managers_only, members_only, stored_project
from litscreen.web.acting import carry_out
from litscreen.web.reviews import acting_on, render_review
from litscreen.web.summaries import recent_summary
from screeners.errors import ScreeningError

blueprint = Blueprint("team", __name__)


@blueprint.get("/team")
@members_only
def show(project_id: int) -> str:
    engine, row, project = current_engine(), stored_project(project_id), acting_on(project_id)
    summary = recent_summary(engine, row.key)
    history = summary.state.history
    invitation, accounts = "", []
    if access.manages(row) and engine.has_token:
        with suppress(LabelStudioError):
            invitation, accounts = project.invitation_url(), list_accounts(engine)
    return render_review(
        "team.html",
        row,
        overview=load_overview(engine, row, summary),
        members=members(summary, now()),
        outages=interruptions(history),
        invitation=invitation,
        is_local=access.is_loopback(urlsplit(project.url).hostname),
        accounts=sorted({*accounts, *history.managers}) if accounts else [],
        status_url=project.status_url,
    )


@blueprint.post("/team")
@managers_only
def set_managers(project_id: int) -> ResponseReturnValue:
    def act(project: Project) -> str:
        if not (managers := request.form.getlist("manager")) and not access.is_admin():
            raise ScreeningError("Tick at least one person, or nobody could manage the review.")
        project.set_managers(managers)
        return "The managers are saved."

    return carry_out(project_id, act, url_for(".show", project_id=project_id))
