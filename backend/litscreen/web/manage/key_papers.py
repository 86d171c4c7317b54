"""The papers that the team expects to find: which were missed, and where the others rank."""

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from litscreen.projects.project import Project
from litscreen.review.key_papers import locate_key_papers
from litscreen.web.access import current_engine, managers_only, members_only, stored_project
from litscreen.web.acting import Errors, carry_out
from litscreen.web.rendering import typed
from litscreen.web.reviews import render_review
from litscreen.web.summaries import recent_summary
from screeners.errors import ScreeningError

blueprint = Blueprint("key_papers", __name__)


@blueprint.get("/key-papers")
@members_only
def show(project_id: int) -> str:
    return _page(project_id, {})


@blueprint.post("/key-papers")
@managers_only
def save(project_id: int) -> ResponseReturnValue:
    def act(project: Project) -> str:
        project.set_key_papers(typed().get("references", ""))
        return "The list is saved. It is checked again whenever you open this page."

    then = url_for(".show", project_id=project_id)
    return carry_out(project_id, act, then, lambda errors: _page(project_id, errors), "references")


@blueprint.post("/key-papers/teach")
@managers_only
def teach(project_id: int) -> ResponseReturnValue:
    def act(project: Project) -> str:
        if taken_back := request.form.getlist("take_back", type=int):
            return project.teach(taken_back, taught=False)
        if not (tasks := request.form.getlist("task", type=int)):
            raise ScreeningError("Tick the papers that the model is to learn from.")
        return project.teach(tasks)

    return carry_out(project_id, act, url_for(".show", project_id=project_id))


def _page(project_id: int, errors: Errors) -> str:
    row = stored_project(project_id)
    summary = recent_summary(current_engine(), row.key)
    state = summary.state
    return render_review(
        "key_papers.html",
        row,
        summary=summary,
        papers=locate_key_papers(state),
        without_id={
            "DOI": sum(not entry.record.doi for entry in state.entries),
            "PubMed id": sum(not entry.record.fields.get("pmid") for entry in state.entries),
        },
        form={"references": "\n".join(state.history.key_papers)} | typed(),
        errors=errors,
    )
