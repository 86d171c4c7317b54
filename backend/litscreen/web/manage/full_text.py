"""The second stage: start it, settle its conflicts, group reports, or type its counts in."""

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from litscreen.labelstudio.reasons import usual_reasons
from litscreen.projects.full_text.actions import TypedCounts
from litscreen.projects.full_text.serving import full_text_url
from litscreen.projects.project import Project
from litscreen.projects.submissions.form import FieldError, Form, reasons_in
from litscreen.review.full_text import Report, reports
from litscreen.review.log import FullTextCounts, FullTextPlan
from litscreen.review.summary import Summary
from litscreen.rounds.rank import digest
from litscreen.web.access import current_engine, managers_only, members_only, stored_project
from litscreen.web.acting import Errors, carry_out
from litscreen.web.rendering import typed
from litscreen.web.reviews import render_review
from litscreen.web.summaries import recent_summary
from screeners.errors import ScreeningError

blueprint = Blueprint("full_text", __name__)
SPARE_ROWS = 3


@blueprint.get("/full-text")
@members_only
def show(project_id: int) -> str:
    return _page(project_id, {})


@blueprint.post("/full-text/<any(start, study, counts):part>")
@managers_only
def change(project_id: int, part: str) -> ResponseReturnValue:
    act = {"start": _start, "study": _group, "counts": _enter_counts}[part]
    then = url_for(".show", project_id=project_id)
    return carry_out(project_id, act, then, lambda errors: _page(project_id, errors), part)


@blueprint.post("/full-text/settle")
@members_only
def settle(project_id: int) -> ResponseReturnValue:
    """Anyone on the team can, as with the conflicts of the first stage."""

    def act(project: Project) -> str:
        form, task = typed(), request.form.get("task", 0, type=int)
        report = reports(project.state()).get(task)
        if report and form.get("seen", _version(report)) != _version(report):
            raise ScreeningError("Someone has voted on it or settled it meanwhile. Look again.")
        eligibility, _, reason = form.get("outcome", "").partition(":")
        return project.settle_full_text(task, eligibility, reason, form.get("note", ""))

    return carry_out(project_id, act, url_for(".show", project_id=project_id))


def _start(project: Project) -> str:
    return project.start_full_text(request.form.get("reviewers", 2, type=int), reasons_in(typed()))


def _group(project: Project) -> str:
    if alone := request.form.getlist("alone", type=int):
        return project.group_reports(alone[:1])
    if len(tasks := request.form.getlist("task", type=int)) < 2:
        raise ScreeningError("Tick two or more reports of one study.")
    return project.group_reports(tasks)


def _enter_counts(project: Project) -> str:
    form = typed()
    columns = [_column(form, column) for column in "01" if f"not_retrieved-{column}" in form]
    return project.enter_full_text_counts(*columns, studies=_number(form, "studies"))


def _column(form: Form, column: str) -> TypedCounts:
    excluded: dict[str, int] = {}
    for name in (name for name in form if name.startswith("reason-")):
        reason = " ".join(form[name].split())
        if number := _number(form, f"{name.replace('reason', 'excluded')}-{column}"):
            if not reason:
                raise FieldError("counts", "Each count of excluded reports needs its reason.")
            excluded[reason] = excluded.get(reason, 0) + number
    return _number(form, f"not_retrieved-{column}"), excluded


def _number(form: Form, name: str) -> int:
    try:
        return int(form.get(name) or 0)
    except ValueError:
        raise FieldError("counts", f"“{form[name]}” is no whole number.") from None


def _version(report: Report) -> str:
    return digest(report.entry.trail.full_text)[:16]


def _filled_in(summary: Summary) -> tuple[dict[str, str], int]:
    """The forms as they were last saved, and the number of rows for reasons."""
    history = summary.state.history
    plans = [event for event in history.events if isinstance(event, FullTextPlan)]
    reasons = plans[-1].reasons if plans else history.protocol.reasons or usual_reasons()
    form = {"reviewers": str(plans[-1].reviewers if plans else 2), "reasons": "\n".join(reasons)}
    if isinstance(counts := history.full_text, FullTextCounts):
        reasons = tuple(dict.fromkeys(reason for flow in counts.flows for reason in flow.excluded))
        form["studies"] = str(counts.studies)
        for column, flow in enumerate(counts.flows):
            form[f"not_retrieved-{column}"] = str(flow.not_retrieved)
            for row, reason in enumerate(reasons):
                form[f"excluded-{row}-{column}"] = str(flow.excluded.get(reason, ""))
    form |= {f"reason-{row}": reason for row, reason in enumerate(reasons)}
    return form, len(reasons) + SPARE_ROWS


def _page(project_id: int, errors: Errors) -> str:
    engine, row = current_engine(), stored_project(project_id)
    summary = recent_summary(engine, row.key)
    history = summary.state.history
    form, rows = _filled_in(summary)
    return render_review(
        "full_text.html",
        row,
        summary=summary,
        plan=history.full_text_plan,
        url=full_text_url(engine, history) if engine.config.label_studio_url else "",
        to_change=summary.reports.get(request.args.get("change", 0, type=int)),
        version_of=_version,
        reason_rows=rows,
        form=form | typed(),
        errors=errors,
    )
