"""What every page needs: the templates, what was typed, and faults in plain words."""

from textwrap import shorten
from typing import Any

from flask import get_flashed_messages, request, url_for
from jinja2 import ChoiceLoader, PackageLoader

from litscreen.records.formats.raw import storable
from litscreen.report import rendering
from litscreen.review.state import whole_title
from litscreen.store.tables import Project
from litscreen.web import access

_loaders = [PackageLoader("litscreen.web", f"{part}/templates") for part in ("manage", "status")]
_templates = rendering.templates.overlay(loader=ChoiceLoader([*_loaders, rendering.loader]))


def name_of(row: Project) -> str:
    name = whole_title(row.title, row.question) or f"Project {row.id}"
    return shorten(name, 140, placeholder="…")


def render(template: str, **values: Any) -> str:
    """`form` has the values of the page's fields, and `errors` what is wrong with them."""
    shared = {
        "url_for": url_for,
        "csrf_token": access.csrf_token,
        "messages": lambda: get_flashed_messages(with_categories=True),
        "name_of": name_of,
        "form": {},
        "errors": {},
    }
    if "person" not in values:
        values["person"] = access.current_person()
    return _templates.get_template(template).render(shared | values)


def wants_page() -> bool:
    """True for a browser. A script gets JSON."""
    return "text/html" in request.accept_mimetypes.values()


def typed() -> dict[str, str]:
    return {
        storable(name): storable(text).replace("\r\n", "\n")
        for name, text in request.form.items()
        if name != "csrf"
    }
