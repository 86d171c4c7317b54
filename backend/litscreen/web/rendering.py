"""What every page needs: the templates, what was typed, and faults in plain words."""

from typing import Any

from flask import get_flashed_messages, request, url_for
from jinja2 import ChoiceLoader, PackageLoader

from litscreen.records.formats.raw import storable
from litscreen.report import rendering
from litscreen.web import access

_templates = rendering.templates.overlay(
    loader=ChoiceLoader(
        [*map(PackageLoader, ("litscreen.web.manage", "litscreen.web.status")), rendering.loader]
    )
)


def render(template: str, **values: Any) -> str:
    """`form` has the values of the page's fields, and `errors` what is wrong with them."""
    shared = {
        "url_for": url_for,
        "csrf_token": access.csrf_token,
        "messages": lambda: get_flashed_messages(with_categories=True),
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
