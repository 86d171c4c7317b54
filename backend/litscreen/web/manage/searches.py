"""A review's searches: their sources, dates and strategies."""

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue

from litscreen.projects.project import Project
from litscreen.projects.submissions.form import details_in, form_of
from litscreen.web.access import current_engine, managers_only, members_only, stored_project
from litscreen.web.acting import Errors, carry_out
from litscreen.web.rendering import typed
from litscreen.web.reviews import render_review
from litscreen.web.summaries import recent_summary

blueprint = Blueprint("searches", __name__)


@blueprint.get("/searches")
@members_only
def show(project_id: int) -> str:
    return _page(project_id, {})


@blueprint.post("/searches")
@managers_only
def describe(project_id: int) -> ResponseReturnValue:
    form = typed()

    def act(project: Project) -> str:
        project.describe_search(form.get("file", ""), details_in(form, form.get("suffix", "")))
        return "The details of the search are saved."

    then = url_for(".show", project_id=project_id)
    return carry_out(project_id, act, then, lambda errors: _page(project_id, errors), "searches")


def _page(project_id: int, errors: Errors) -> str:
    row = stored_project(project_id)
    summary = recent_summary(current_engine(), row.key)
    form: dict[str, str] = {}
    for number, file in enumerate(summary.files, 1):
        form |= form_of(file.details, f"-{number}")
    return render_review("searches.html", row, summary=summary, form=form | typed(), errors=errors)
