"""Who may do what. Every route but `/health` passes one of these guards."""

import functools
import ipaddress
import secrets
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from flask import abort, current_app, request, session

from litscreen.credentials import matches
from litscreen.engine import Engine
from litscreen.store import sessions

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


def _has_session() -> bool:
    name = session.get("admin")
    return isinstance(name, str) and sessions.is_signed_in(current_engine().store, name)


def is_admin() -> bool:
    return _has_admin_header() or _has_session()


def csrf_token() -> str:
    """Every form that posts carries this as the field `csrf`."""
    return session.setdefault("csrf", secrets.token_hex(16))


def check_form() -> None:
    """Label Studio is often the same site on another port, so SameSite cookies are not enough."""
    expected = session.get("csrf")
    if not expected or not matches(request.form.get("csrf", ""), expected):
        abort(403, "This form has expired or came from another site. Reload the page.")


def sign_in(token: str) -> bool:
    """Call on a POST of the sign-in form."""
    check_form()
    if not matches(token.strip(), current_engine().credentials.admin_token):
        return False
    sign_out()
    session["admin"] = sessions.start_session(current_engine().store)
    return True


def sign_out() -> None:
    sessions.end_session(current_engine().store, str(session.get("admin")))
    session.clear()


def admin_only(view: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(view)
    def guarded(*args: Any, **kwargs: Any) -> Any:
        if not is_admin():
            abort(401, "This needs the admin's token, which `litscreen admin-token` prints.")
        if request.method not in ("GET", "HEAD") and not _has_admin_header():
            check_form()
        return view(*args, **kwargs)

    return guarded


def check_status_token(project_id: int, token: str) -> None:
    if not matches(token, current_engine().credentials.status_token(project_id)):
        abort(403, "This status link is not valid. Use the one in the project's instructions.")
