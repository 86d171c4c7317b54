"""Read a form's files, and import them. Each step works from the store, so it can be repeated."""

import logging
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from litscreen.engine import Engine
from litscreen.projects.project import Project
from litscreen.projects.searches import Searches
from litscreen.projects.submissions.form import FieldError, review_in
from litscreen.projects.submissions.preview import Preview, preview_of, preview_of_faults
from litscreen.projects.submissions.uploads import Uploads
from litscreen.store.database import StoreError
from litscreen.store.submissions import (
    IS_OPEN,
    delete_submission,
    list_submissions,
    update_submission,
)
from litscreen.store.tables import Submission, now
from litscreen.text import listed
from screeners.errors import OUT_OF_MEMORY, ScreeningError, is_out_of_memory

logger = logging.getLogger(__name__)
KEPT_FOR = timedelta(days=30)
MOST_ATTEMPTS = 3
INTERRUPTED = (
    "The work on these files was cut short several times. The computer may be short of memory."
)


def start_import(engine: Engine, submission: Submission) -> None:
    """Raises FieldError unless the files have been read and the form is in order."""
    preview = Preview.of(submission)
    if not submission.adds_to:
        review_in(submission.form)
    if submission.is_unread:
        raise FieldError(
            "files", "Check the summary of each file, and then press the button again."
        )
    if preview.problems:
        names = listed([name for name in preview.problems if name]) or "A file"
        raise FieldError("files", f"{names} cannot be read. Remove it, or upload it afresh.")
    if not preview.files:
        raise FieldError("files", "Choose at least one file that you exported from a database.")
    for file in preview.files:
        file.details(submission.form)
    as_seen = Submission.revision == submission.revision
    fresh = {"form": submission.form, "failure": "", "attempts": 0, "done": 0, "total": 0}
    update_submission(engine.store, submission.id, IS_OPEN, as_seen, state="importing", **fresh)


def discard(engine: Engine, name: str) -> None:
    if delete_submission(engine.store, name):
        Uploads(engine.config, name).clear()


def discard_abandoned(engine: Engine) -> None:
    for submission in list_submissions(engine.store, Submission.changed_at < now() - KEPT_FOR):
        discard(engine, submission.id)


def take_next_step(engine: Engine, submission: Submission) -> None:
    store, uploads = engine.store, Uploads(engine.config, submission.id)
    update_submission(store, submission.id, attempts=Submission.attempts + 1)
    step = _import if submission.state == "importing" else _preview
    try:
        if submission.attempts >= MOST_ATTEMPTS:
            raise ScreeningError(INTERRUPTED)
        outcome = step(engine, submission, uploads)
    except StoreError:
        raise
    except Exception as error:
        cause = uploads.without_folder(error)
        if is_out_of_memory(error):
            cause = OUT_OF_MEMORY
        elif not isinstance(error, ScreeningError):
            logger.exception("Unexpected error in an import")
            cause = "Something unexpected went wrong. The backend's log has the details."
        is_import = submission.state == "importing"
        fault = Preview(problems={"": cause})
        outcome = {"state": "open", "failure": cause} if is_import else _read(submission, fault)
    update_submission(store, submission.id, attempts=0, **outcome)
    if outcome.get("state") == "done":
        uploads.clear()
        _searches.cache_clear()


def _preview(engine: Engine, submission: Submission, uploads: Uploads) -> dict[str, Any]:
    try:
        searches = _searches_of(submission, uploads)
    except ScreeningError as error:
        return _read(submission, preview_of_faults(uploads, error))
    return _read(submission, preview_of(engine, searches, submission.adds_to))


def _read(submission: Submission, preview: Preview) -> dict[str, Any]:
    return {"previewed": submission.revision, "preview": to_builtins(preview)}


def _import(engine: Engine, submission: Submission, uploads: Uploads) -> dict[str, Any]:
    def progress(done: int, total: int) -> None:
        update_submission(engine.store, submission.id, done=done, total=total)

    searches, form, by = _searches_of(submission, uploads), submission.form, submission.owner
    details = {file.name: file.details(form) for file in Preview.of(submission).files}
    result = {"records": len(searches.records), "doubtful": len(searches.deduplication.doubtful)}
    if submission.adds_to:
        project = Project(engine, submission.adds_to, by)
        added = project.add(searches, details=details, progress=progress)
        result |= {"added": added.added, "doubtful": result["doubtful"] + len(added.doubtful)}
    else:
        project = Project.create(
            searches, details=details, by=by, progress=progress, engine=engine, **review_in(form)
        )
    return {"state": "done", "result": {**result, "project": project.id}}


def _searches_of(submission: Submission, uploads: Uploads) -> Searches:
    column = submission.form.get("label_column", "").strip() if uploads.paths else ""
    stamped = tuple((path, path.stat().st_mtime_ns) for path in uploads.paths)
    return _searches(stamped, column or None)


@lru_cache(maxsize=1)
def _searches(files: tuple[tuple[Path, int], ...], label_column: str | None) -> Searches:
    """What was read for the summary is still at hand for the import."""
    return Searches.read([path for path, _ in files], label_column)
