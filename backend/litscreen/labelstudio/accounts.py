"""Check someone's password by logging in as they would. It goes to Label Studio and no further."""

from dataclasses import dataclass, field
from typing import Any

import requests

from litscreen.labelstudio.client import LabelStudioError

SESSION_COOKIE = "sessionid"
_TIMEOUT = (5, 60)


@dataclass(frozen=True)
class Login:
    email: str
    session: str = field(repr=False)
    """The value of Label Studio's own cookie for this person."""


def log_in(url: str, email: str, password: str) -> Login | None:
    """None if Label Studio knows no such email address and password."""
    page = f"{url}/user/login/"
    # Cookies are passed by hand: marked as secure, they would not go to an internal address.
    cookies = _send("GET", page).cookies.get_dict()
    form = {"email": email, "password": password, "csrfmiddlewaretoken": cookies.get("csrftoken")}
    reply = _send("POST", page, data=form, cookies=cookies, headers={"Referer": page})
    if not reply.is_redirect:
        return None
    session = reply.cookies.get_dict().get(SESSION_COOKIE) or ""
    account = _send("GET", f"{url}/api/current-user/whoami", cookies={SESSION_COOKIE: session})
    try:
        return Login(account.json()["email"], session)
    except (ValueError, KeyError, TypeError):
        raise _cannot_check(account.status_code) from None


def _send(method: str, url: str, **options: Any) -> requests.Response:
    try:
        # A redirect could carry the password to another address.
        reply = requests.request(method, url, timeout=_TIMEOUT, allow_redirects=False, **options)
    except requests.RequestException:
        raise _cannot_check(None) from None
    if not reply.ok or (method == "GET" and reply.is_redirect):
        raise _cannot_check(reply.status_code)
    return reply


def _cannot_check(status: int | None) -> LabelStudioError:
    what = f"answered with the code {status}" if status else "does not answer"
    return LabelStudioError(
        f"Label Studio {what}, so your password cannot be checked. Try again in a minute, or "
        "tell your admin.",
        status,
    )
