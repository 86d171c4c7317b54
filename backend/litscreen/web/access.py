"""Who may do what. Every route but `/health` passes one of these guards."""

import functools
import ipaddress
import secrets
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from flask import abort, current_app, g, request, session

from litscreen.credentials import matches
from litscreen.engine import Engine
from litscreen.projects.state import ADMIN
from litscreen.store import sessions
from litscreen.store.database import StoreError
from litscreen.store.log import load_history
from litscreen.store.projects import project_by_id
from litscreen.store.tables import Project
from screeners.errors import ScreeningError

View = Callable[..., Any]
PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip", "Via")


def current_engine() -> Engine:
    return current_app.extensions["gateway"].engine


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def is_local_program() -> bool:
    """A program on this machine, while the backend is meant for this machine alone.

    The Host header rules out a page whose name was rebound to 127.0.0.1, and the proxy headers
    rule out strangers who come through a reverse proxy.
    """
    return (
        current_app.config["LOOPBACK_ONLY"]
        and is_loopback(urlsplit(f"//{request.host}").hostname)
        and not any(header in request.headers for header in PROXY_HEADERS)
        and not comes_from_a_page()
    )


def comes_from_a_page() -> bool:
    """Browsers mark what a page sends. An address that a person types has no such mark."""
    return "Origin" in request.headers or request.headers.get("Sec-Fetch-Site", "none") != "none"


def _has_admin_header() -> bool:
    given = request.headers.get("Authorization", "")
    return matches(given, f"Bearer {current_engine().credentials.admin_token}")


def current_person() -> str | None:
    """An email address or ADMIN, as the log names them. None if nobody is signed in."""
    if "person" not in g:
        name = session.get("sign_in")
        person = sessions.person_of(current_engine().store, name) if isinstance(name, str) else None
        g.person = ADMIN if person == "" or _has_admin_header() else person
    return g.person


def is_admin() -> bool:
    return current_person() == ADMIN


def manages(project: Project) -> bool:
    managers = load_history(current_engine().store, project.key).managers
    return is_admin() or current_person() in managers


def stored_project(project_id: int) -> Project:
    try:
        return project_by_id(current_engine().store, project_id)
    except StoreError:
        raise
    except (ScreeningError, OverflowError):
        abort(404, f"litscreen does not know project {project_id}.")


def csrf_token() -> str:
    """Every form that posts carries this as the field `csrf`."""
    return session.setdefault("csrf", secrets.token_hex(16))


def check_form() -> None:
    """Label Studio is often the same site on another port, so SameSite cookies are not enough."""
    expected = session.get("csrf")
    if not expected or not matches(request.form.get("csrf", ""), expected):
        abort(403, "This form has expired or came from another site. Reload the page.")


def start_session(person: str) -> None:
    end_session()
    store = current_engine().store
    session["sign_in"] = sessions.start_session(store, "" if person == ADMIN else person)


def end_session() -> None:
    sessions.end_session(current_engine().store, str(session.get("sign_in")))
    session.clear()


def require_member(**_view_args: Any) -> str:
    """Anyone with an account, since Label Studio Community shows each of them every project."""
    if (person := current_person()) is None:
        abort(401, "Sign in, or send the admin's token, which `litscreen admin-token` prints.")
    if request.method not in ("GET", "HEAD") and not _has_admin_header():
        check_form()
    return person


def require_manager(project_id: int, **_view_args: Any) -> None:
    require_member()
    if not manages(stored_project(project_id)):
        abort(403, "Only those who manage this review can do that. Its Team page names them.")


def require_admin(**_view_args: Any) -> None:
    if require_member() != ADMIN:
        abort(403, "This needs the admin's token.")


def _guard(check: Callable[..., object]) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @functools.wraps(view)
        def guarded(**view_args: Any) -> Any:
            check(**view_args)
            return view(**view_args)

        return guarded

    return decorate


members_only = _guard(require_member)
managers_only = _guard(require_manager)
admin_only = _guard(require_admin)


def check_status_token(project_id: int, token: str) -> None:
    if not matches(token, current_engine().credentials.status_token(project_id)):
        abort(403, "This status link is not valid. Use the one in the project's instructions.")
