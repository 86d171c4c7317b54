"""A review's language model: where the records go, its checklist, its progress and its record."""

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from litscreen.projects.overview import job_lines
from litscreen.projects.project import Project
from litscreen.projects.reader import offer
from litscreen.projects.submissions.form import FieldError, about
from litscreen.reader.checklist import checked_checklist
from litscreen.report.automation import agreement_sentence
from litscreen.review.reader import checklist_key
from litscreen.review.wording import roughly
from litscreen.rounds.rank import digest
from litscreen.store.readings import commonest_fault, count_readings
from litscreen.web import access
from litscreen.web.access import current_engine, managers_only, members_only, stored_project
from litscreen.web.acting import Errors, carry_out
from litscreen.web.rendering import typed
from litscreen.web.reviews import render_review
from litscreen.web.summaries import recent_summary

blueprint = Blueprint("reader", __name__)


@blueprint.get("/reader")
@members_only
def show(project_id: int) -> str:
    return _page(project_id, {})


@blueprint.post("/reader/<any(on, off):part>")
@managers_only
def change(project_id: int, part: str) -> ResponseReturnValue:
    act = _start if part == "on" else Project.stop_reader
    then = url_for(".show", project_id=project_id)
    return carry_out(project_id, act, then, lambda errors: _page(project_id, errors), part)


def _start(project: Project) -> str:
    form = typed()
    if form.get("agreed") != _destination():
        raise FieldError("agreed", "Tick the box to say that the records may go to this address.")
    with about("criteria"):
        criteria = checked_checklist(form.get("criteria", "").splitlines())
    if (cap := request.form.get("most_tokens", type=int)) is None:
        raise FieldError("most_tokens", "Give a whole number of tokens.")
    return project.start_reader(criteria, cap)


def _destination() -> str:
    """So that a form which was opened before the admin changed it agrees to nothing."""
    config = current_engine().config
    return digest(config.reader_url, config.reader_model)[:16]


def _page(project_id: int, errors: Errors) -> str:
    engine, row = current_engine(), stored_project(project_id)
    summary = recent_summary(engine, row.key)
    plan, form = summary.state.history.reader_plan, {}
    can_start = engine.config.reader_url and row.connected and row.question and access.manages(row)
    if terms := offer(engine, row) if can_start else None:
        numbered = (f"{number}. {text}" for number, text in enumerate(terms.criteria, 1))
        form = {"criteria": "\n".join(numbered), "most_tokens": str(terms.cap)}
    return render_review(
        "reader.html",
        row,
        summary=summary,
        plan=plan,
        terms=terms,
        destination=_destination(),
        estimate=terms and roughly(terms.tokens),
        agreement=summary.reader and agreement_sentence(summary.reader.agreement),
        given_up=count_readings(engine.store, row.key, plan, given_up=True) if plan else 0,
        fault=plan and commonest_fault(engine.store, checklist_key(plan.model, plan.prompt)),
        job=next((job for job in job_lines(engine, row) if job.kind == "read"), None),
        form=form | typed(),
        errors=errors,
    )
