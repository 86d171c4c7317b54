"""A fault becomes a page for a browser, and JSON for a program."""

import logging

from flask import request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from litscreen.gateway.messages import MalformedRequest
from litscreen.projects.submissions.uploads import LIMIT
from litscreen.store.database import StoreError
from litscreen.web.rendering import render, wants_page
from litscreen.web.signing_in import sign_in_page
from screeners.errors import OUT_OF_MEMORY, ScreeningError, is_out_of_memory

logger = logging.getLogger(__name__)


def explain(error: Exception) -> ResponseReturnValue:
    message, code = _cause(error)
    if not wants_page():
        return {"error": message}, code
    if code == 401:
        project_id = (request.view_args or {}).get("project_id")
        elsewhere = f"/reviews/{project_id}" if project_id else "/"
        return sign_in_page(request.path if request.method == "GET" else elsewhere), code
    # It must not ask the store who is signed in: that may be what has failed.
    return render("error.html", message=message, person=None), code


def _cause(error: Exception) -> tuple[str, int]:
    if isinstance(error, RequestEntityTooLarge) and request.mimetype == "multipart/form-data":
        return f"That is too much at once. One upload takes {LIMIT} in all.", 413
    if isinstance(error, HTTPException):
        return error.description or "", error.code or 500
    if isinstance(error, StoreError):
        logger.error("%s", error)
        return "litscreen's store cannot be used. The backend's log says why.", 503
    if isinstance(error, MalformedRequest):
        return str(error), 400
    if isinstance(error, ScreeningError):
        # Label Studio shows an admin only the status code.
        logger.warning("%s", error)
        return str(error), 422
    logger.exception("Unexpected error", exc_info=error)
    if is_out_of_memory(error):
        return OUT_OF_MEMORY, 503
    return "Unexpected error. The backend's log has the details.", 500
