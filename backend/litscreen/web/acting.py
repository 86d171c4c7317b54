"""Carry out a form: go on to a page with the result, or show the form again with its fault."""

from collections.abc import Callable

from flask import flash, redirect
from flask.typing import ResponseReturnValue

from litscreen.projects.project import Project
from litscreen.store.database import StoreError
from litscreen.web.access import stored_project
from litscreen.web.rendering import wants_page
from litscreen.web.reviews import acting_on
from litscreen.web.summaries import forget_summary
from screeners.errors import ScreeningError

Errors = dict[str, str]
"""By the name of a field or of a form."""


def carry_out(
    project_id: int,
    act: Callable[[Project], str],
    then: str,
    again: Callable[[Errors], str] | None = None,
    form_name: str = "",
) -> ResponseReturnValue:
    """`again` gives the page with what was typed. Without it, a fault shows on the page `then`."""
    try:
        message, category = act(acting_on(project_id)), "done"
    except ScreeningError as error:
        if isinstance(error, StoreError) or not wants_page():
            raise
        if again:
            return again({getattr(error, "field", form_name): str(error)}), 422
        message, category = str(error), "error"
    finally:
        forget_summary(stored_project(project_id).key)
    if not wants_page():
        return {"message": message}
    flash(message, category)
    return redirect(then, 303)
