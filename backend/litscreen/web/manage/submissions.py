"""New review, and Add a search. The form is saved under its own address as it is filled in."""

import re
import secrets
from contextlib import suppress
from urllib.parse import urlsplit

from flask import Blueprint, abort, current_app, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import FileStorage

from litscreen.labelstudio.client import LabelStudioError
from litscreen.labelstudio.reasons import usual_reasons
from litscreen.projects.submissions import steps
from litscreen.projects.submissions.form import (
    FieldError,
    Form,
    about,
    form_of,
    form_of_settings,
    question_in,
)
from litscreen.projects.submissions.preview import Preview
from litscreen.projects.submissions.uploads import LIMIT, MOST_BYTES, Uploads
from litscreen.review.settings import ProjectSettings
from litscreen.store.submissions import (
    IS_OPEN,
    ensure_submission,
    get_submission,
    update_submission,
)
from litscreen.store.tables import Submission
from litscreen.web import access
from litscreen.web.access import current_engine, managers_only, members_only, stored_project
from litscreen.web.acting import Errors
from litscreen.web.rendering import render, typed
from litscreen.web.reviews import acting_on
from screeners.errors import ScreeningError
from screeners.question_check import check_question

blueprint = Blueprint("submissions", __name__)
_NAME = re.compile(r"[0-9a-f]{32}(?:-(?P<project>[1-9][0-9]{0,8}))?")
"""That of a further search ends in its project's id."""
_ROOM_FOR_TEXT = 8 * 2**20


@blueprint.before_request
def allow_uploads() -> None:
    """The body is parsed only after the guard has seen a credential, and then onto disk."""
    request.max_content_length = MOST_BYTES + _ROOM_FOR_TEXT


@blueprint.get("/reviews/new")
@members_only
def new_review() -> ResponseReturnValue:
    return redirect(url_for(".show", submission_id=secrets.token_hex(16)), 303)


@blueprint.get("/reviews/<int:project_id>/searches/new")
@managers_only
def new_search(project_id: int) -> ResponseReturnValue:
    return redirect(url_for(".show", submission_id=f"{secrets.token_hex(16)}-{project_id}"), 303)


@blueprint.get("/new/<submission_id>")
@members_only
def show(submission_id: str) -> str:
    submission = _own(submission_id)
    if submission.state == "done":
        return _result_page(submission)
    current_app.extensions["importer"].wake()
    if submission.state == "importing":
        return render("importing.html", submission=submission)
    return _form_page(submission, {"failure": submission.failure} if submission.failure else {})


@blueprint.post("/new/<submission_id>")
@members_only
def submit(submission_id: str) -> ResponseReturnValue:
    engine, submission, form = current_engine(), _own(submission_id), typed()
    action, removed = form.pop("action", ""), form.pop("remove", "")
    if action == "discard":
        steps.discard(engine, submission_id)
        return redirect(url_for("status.pages.home"), 303)
    submission = ensure_submission(
        engine.store, submission.id, submission.owner, submission.adds_to
    )
    if submission.state == "open":
        try:
            save(submission, form, request.files.getlist("files"), removed)
            if action == "import":
                steps.start_import(engine, _own(submission_id))
        except FieldError as error:
            return _form_page(_own(submission_id), {error.field: str(error)}), 422
    if action == "autosave":
        return "", 204
    return redirect(url_for(".show", submission_id=submission_id), 303)


def save(submission: Submission, form: Form, files: list[FileStorage], removed: str = "") -> None:
    engine = current_engine()
    store, uploads = engine.store, Uploads(engine.config, submission.id)
    filled = {**submission.form, **form}
    if form:
        update_submission(store, submission.id, IS_OPEN, form=filled, failure="")
    before = uploads.paths, submission.form.get("label_column", "")
    try:
        with about("files"):
            uploads.remove(removed)
            for file in files:
                if file.filename:
                    uploads.add(file.filename, file.stream)
    finally:
        if before != (uploads.paths, filled.get("label_column", "")):
            update_submission(store, submission.id, IS_OPEN, revision=Submission.revision + 1)
            current_app.extensions["importer"].wake()


def _own(submission_id: str) -> Submission:
    """One that has not been saved yet is empty."""
    engine, person = current_engine(), access.require_member()
    if (name := _NAME.fullmatch(submission_id)) is None:
        abort(404, "There is no such form.")
    submission = get_submission(engine.store, submission_id)
    if submission and person != submission.owner and not access.is_admin():
        abort(403, "This form is someone else's.")
    adds_to = int(name["project"]) if name["project"] else None
    if adds_to:
        access.require_manager(adds_to)
    if not engine.has_token:
        raise ScreeningError(
            "litscreen has no token for Label Studio, so it cannot import records. Ask your admin."
        )
    empty = {"form": {}, "preview": {}, "revision": 0, "previewed": 0, "failure": ""}
    return submission or Submission(
        id=submission_id, owner=person, adds_to=adds_to, state="open", **empty
    )


def _form_page(submission: Submission, errors: Errors) -> str:
    preview, defaults = Preview.of(submission), form_of_settings(ProjectSettings())
    defaults["reasons"] = "\n".join(usual_reasons())
    for file in preview.files:
        defaults |= form_of(file.stated, file.suffix)
    return render(
        "submission.html",
        submission=submission,
        row=stored_project(submission.adds_to) if submission.adds_to else None,
        preview=preview,
        uploads=[path.name for path in Uploads(current_engine().config, submission.id).paths],
        form=defaults | submission.form,
        errors=errors,
        limit=LIMIT,
        most_bytes=MOST_BYTES,
    )


def _result_page(submission: Submission) -> str:
    project = acting_on(submission.result["project"])
    invitation, advice = "", []
    if not submission.adds_to:
        advice = check_question(question_in(submission.form))[1:]
        with suppress(LabelStudioError):
            invitation = project.invitation_url()
    return render(
        "imported.html",
        submission=submission,
        row=stored_project(project.id),
        project_url=project.url,
        invitation=invitation,
        is_local=access.is_loopback(urlsplit(project.url).hostname),
        advice=advice,
    )
