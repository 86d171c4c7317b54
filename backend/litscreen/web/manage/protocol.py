"""A review's question, criteria and reasons, its way of screening and its highlight terms."""

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue

from litscreen.labelstudio.question import parts_of
from litscreen.labelstudio.reasons import offered_reasons
from litscreen.projects.project import Project
from litscreen.projects.submissions.form import (
    FieldError,
    form_of_settings,
    question_in,
    reasons_in,
    settings_in,
)
from litscreen.review.changes import rewordings
from litscreen.review.sequence import excluded_under_earlier_criteria
from litscreen.rounds.rank import digest
from litscreen.store import tables
from litscreen.store.log import load_history
from litscreen.web.access import current_engine, managers_only, members_only, stored_project
from litscreen.web.acting import Errors, carry_out
from litscreen.web.rendering import typed
from litscreen.web.reviews import render_review
from litscreen.web.summaries import recent_summary

blueprint = Blueprint("protocol", __name__)
MOST_TERMS, LONGEST_TERM = 200, 80
_TERMS = ("terms_for", "terms_against")


@blueprint.get("/protocol")
@members_only
def show(project_id: int) -> str:
    return _page(project_id, {})


@blueprint.post("/protocol/<any(wording, method, terms, excludes):part>")
@managers_only
def change(project_id: int, part: str) -> ResponseReturnValue:
    act = {"wording": _amend, "method": _set_method, "terms": _set_terms, "excludes": _rescreen}
    then = url_for(".show", project_id=project_id)
    return carry_out(project_id, act[part], then, lambda errors: _page(project_id, errors), part)


def _amend(project: Project) -> str:
    form, row = typed(), stored_project(project.id)
    wording = _wording(row)
    if all(form.get(name, "").strip() == text for name, text in wording.items()):
        return "Nothing was changed."
    if form.get("seen", digest(wording)) != digest(wording):
        raise FieldError(
            "wording",
            "Someone has amended the protocol meanwhile: see the list of amendments. Your text is "
            "kept here, and saving again puts it in place of theirs.",
        )
    question, reasons = question_in(form), reasons_in(form)
    if _has_begun(row):
        if question != row.question and form.get("kind") not in ("clarification", "change"):
            raise FieldError("kind", "Say whether this is a clarification or a change.")
        if not form.get("why", "").strip():
            raise FieldError("why", "Screening has begun, so the report needs a reason.")
    clarification = form.get("kind") == "clarification"
    return project.amend(
        question, reasons=reasons, why=form.get("why", ""), clarification=clarification
    )


def _set_method(project: Project) -> str:
    form, row = typed(), stored_project(project.id)
    if form.get("method_seen", _method_digest(row)) != _method_digest(row):
        raise FieldError(
            "method",
            "Someone has changed these settings meanwhile. Reload the page to see theirs, or save "
            "again to put yours in their place.",
        )
    wanted = settings_in(form)
    changes = {
        name: value for name, value in wanted.items() if getattr(row.settings, name) != value
    }
    if not changes:
        return "Nothing was changed."
    if _has_begun(row) and not form.get("method_why", "").strip():
        raise FieldError("method_why", "Screening has begun, so the report needs a reason.")
    mode = project.set(why=form.get("method_why", "").strip(), **changes).mode
    is_blinded = mode != row.settings.mode and "mode" not in changes
    return "Saved. Two reviewers screen blind, without suggestions." if is_blinded else "Saved."


def _set_terms(project: Project) -> str:
    form, changes = typed(), {}
    for name in _TERMS:
        lines = (" ".join(line.split()) for line in form.get(name, "").splitlines())
        terms = changes[name] = tuple(dict.fromkeys(filter(None, lines)))
        if len(terms) > MOST_TERMS or any(len(term) > LONGEST_TERM for term in terms):
            limit = f"Give up to {MOST_TERMS} terms of up to {LONGEST_TERM} characters"
            raise FieldError(name, f"{limit}, one on each line.")
        if bare := [term for term in terms if not any(map(str.isalnum, term))]:
            raise FieldError(name, f"“{bare[0]}” has no letter or digit, so it is no term.")
    project.set(**changes)  # type: ignore[arg-type]
    return "The highlight terms are saved. Anyone who is screening sees them after a reload."


def _rescreen(project: Project) -> str:
    try:
        most = int(typed().get("most", ""))
    except ValueError:
        raise FieldError("most", "Give a whole number of records.") from None
    return project.screen_excludes_again(most)


def _method_digest(row: tables.Project) -> str:
    return digest(form_of_settings(row.settings))


def _has_begun(row: tables.Project) -> bool:
    return load_history(current_engine().store, row.key).records_read > 0


def _wording(row: tables.Project) -> dict[str, str]:
    reasons = offered_reasons(row.label_config)
    return parts_of(row.question) | ({"reasons": "\n".join(reasons)} if reasons else {})


def _page(project_id: int, errors: Errors) -> str:
    row = stored_project(project_id)
    state, wording = recent_summary(current_engine(), row.key).state, _wording(row)
    form = form_of_settings(row.settings)
    form |= {name: "\n".join(getattr(row.settings, name)) for name in _TERMS}
    earlier = len(excluded_under_earlier_criteria(state))
    return render_review(
        "edit_protocol.html",
        row,
        form=form | wording | {"most": str(earlier)} | typed(),
        errors=errors,
        seen=digest(wording),
        method_seen=_method_digest(row),
        has_begun=_has_begun(row),
        rewordings=rewordings(state)[::-1],
        earlier_excludes=earlier,
    )
