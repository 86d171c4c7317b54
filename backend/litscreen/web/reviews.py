"""What the pages of one review share."""

from typing import Any

from flask import request

from litscreen.projects.project import Project
from litscreen.store import tables
from litscreen.web import access
from litscreen.web.rendering import render


def acting_on(project_id: int) -> Project:
    return Project(access.current_engine(), project_id, access.require_member())


def is_blinded(row: tables.Project) -> bool:
    """A manager may screen too, and so sees the model's opinions only on asking."""
    has_asked = "unblind" in request.args and access.manages(row)
    return row.settings.mode == "blind" and not (access.is_admin() or has_asked)


def render_review(template: str, row: tables.Project, **values: Any) -> str:
    config = access.current_engine().config
    shared = {
        "row": row,
        "project_url": config.label_studio_url and config.project_url(row.id),
        "admin": access.manages(row),
        "has_reader": bool(config.reader_url or row.settings.reader),
        "blind": is_blinded(row),
    }
    return render(template, **shared | values)
