"""The New review form for a program: one request, answered when the review is ready."""

import hashlib
import threading
import time
from datetime import timedelta
from typing import Any

from flask import Blueprint, request

from litscreen.engine import Engine
from litscreen.projects.project import Project
from litscreen.projects.state import ADMIN
from litscreen.projects.submissions import steps
from litscreen.projects.submissions.form import review_in
from litscreen.projects.submissions.preview import Preview
from litscreen.store.projects import project_by_id
from litscreen.store.submissions import ensure_submission, get_submission
from litscreen.store.tables import Submission, now
from litscreen.web.access import admin_only, current_engine
from litscreen.web.manage.submissions import allow_uploads, save
from litscreen.web.rendering import typed
from screeners.errors import ScreeningError

blueprint = Blueprint("scripted", __name__)
blueprint.before_request(allow_uploads)
A_REPEAT_WITHIN = timedelta(minutes=10)
POLL_SECONDS = 0.1
_one_at_a_time = threading.Lock()


@blueprint.post("/admin/reviews")
@admin_only
def create_review() -> tuple[dict[str, Any], int]:
    engine, form, files = current_engine(), typed(), request.files.getlist("files")
    review_in(form)
    if not files:
        raise ScreeningError("Send one or more exports as multipart files named `files`.")
    engine.label_studio.people_count()  # Refuses now if there is no token, or no Label Studio.
    name = _name_of(form)
    with _one_at_a_time:
        submission = get_submission(engine.store, name)
        if not (submission and _is_a_repeat(engine, submission)):
            steps.discard(engine, name)
            submission = ensure_submission(engine.store, name, ADMIN, None)
        try:
            if submission.state == "open":
                save(submission, form, files)
                submission = _when_idle(engine, name)
                if problems := Preview.of(submission).problems:
                    raise ScreeningError(" ".join(problems.values()))
                steps.start_import(engine, submission)
            submission = _when_idle(engine, name)
            if submission.state != "done":
                raise ScreeningError(submission.failure)
        except ScreeningError:
            steps.discard(engine, name)
            raise
    project = Project(engine, submission.result["project"])
    return {**submission.result, "url": project.url, "status_url": project.status_url}, 201


def _name_of(form: dict[str, str]) -> str:
    """The same for the same request."""
    digest = hashlib.sha256(ascii(sorted(form.items())).encode())
    for file in request.files.getlist("files"):
        digest.update(hashlib.file_digest(file.stream, "sha256").digest())  # type: ignore[call-overload]
        file.stream.seek(0)
    return digest.hexdigest()[:32]


def _is_a_repeat(engine: Engine, earlier: Submission) -> bool:
    """Its review has just been made, and is untouched."""
    if earlier.state != "done" or now() - earlier.changed_at > A_REPEAT_WITHIN:
        return False
    row = project_by_id(engine.store, earlier.result["project"])
    return bool(engine.label_studio.find_project(row.key)) and not any(
        entry.trail.answers for entry in Project(engine, row.id).state().entries
    )


def _when_idle(engine: Engine, name: str) -> Submission:
    while submission := get_submission(engine.store, name):
        if submission.state != "importing" and not submission.is_unread:
            return submission
        time.sleep(POLL_SECONDS)
    raise ScreeningError("Someone has discarded this upload.")
