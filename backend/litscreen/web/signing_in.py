"""People sign in with their Label Studio account, and the admin with the token."""

import json
import re
from pathlib import Path
from urllib.parse import urlsplit

from flask import Blueprint, abort, current_app, flash, redirect, request, session
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue
from werkzeug import Response

from litscreen.credentials import matches
from litscreen.labelstudio.accounts import SESSION_COOKIE, Login, log_in
from litscreen.labelstudio.client import LabelStudioError
from litscreen.projects.state import ADMIN
from litscreen.text import count
from litscreen.web import access
from litscreen.web.access import current_engine
from litscreen.web.rendering import render
from litscreen.web.throttle import Throttle

blueprint = Blueprint("signing_in", __name__)
_OWN_PAGE = re.compile(r"/(?:admin|reviews|new)(?:/[\w.-]+)+", re.ASCII)
_LONGEST_EMAIL = 256


@blueprint.record_once
def _add_throttles(setup: BlueprintSetupState) -> None:
    # A hospital's people may share one address, so that is never kept waiting for long.
    setup.app.extensions["throttles"] = Throttle(5, 300), Throttle(30, 5)


def sign_in_page(then: str = "/", email: str = "") -> str:
    has_accounts = bool(current_engine().config.label_studio_url)
    return render("sign_in.html", then=then, email=email, has_accounts=has_accounts, person=None)


@blueprint.get("/sign-in")
def reload_sign_in() -> ResponseReturnValue:
    return _go_to("/")


@blueprint.post("/sign-in")
def sign_in() -> ResponseReturnValue:
    access.check_form()
    form, engine = request.form, current_engine()
    email, token = form.get("email", "").strip()[:_LONGEST_EMAIL], form.get("token", "").strip()
    then = form["then"] if _OWN_PAGE.fullmatch(form.get("then", "")) else "/"
    # A password manager may have filled in both.
    as_admin = "as_admin" in form or not engine.config.label_studio_url
    as_admin = as_admin or bool(token and not form.get("password"))

    def refused(message: str, code: int) -> tuple[str, int]:
        flash(message, "error")
        return sign_in_page(then, email), code

    by_account, by_address = current_app.extensions["throttles"]
    account = f"token from {request.remote_addr}" if as_admin else email.lower()
    # A proxy adds the last one. Whoever forges it is still held up by the account's own count.
    address = account if as_admin else request.access_route[-1][:_LONGEST_EMAIL]
    if wait := by_address.attempt(address) or by_account.attempt(account):
        message = f"Too many failed attempts. Try again in {count(wait, 'second')}."
        return *refused(message, 429), {"Retry-After": str(wait)}
    login = None
    if as_admin and not matches(token, engine.credentials.admin_token):
        return refused("That is not the admin token.", 401)
    if not as_admin:
        try:
            login = log_in(engine.config.label_studio_url, email, form.get("password", ""))
        except LabelStudioError as error:
            by_account.forgive(account)
            return refused(str(error), 503)
        if login is None:
            return refused("Label Studio does not know this email address and password.", 401)
    by_account.forgive(account, everything=True)
    by_address.forgive(address)
    return _enter(login, then)


@blueprint.get("/demo/<token>")
def enter_demo(token: str) -> ResponseReturnValue:
    """The one address that `litscreen demo` prints."""
    engine = current_engine()
    is_demo = engine.config.demo_account and current_app.config["LOOPBACK_ONLY"]
    if not (is_demo and matches(token, engine.credentials.demo_token)):
        abort(403, "This address is not valid. Use the one that the demo has printed.")
    account = json.loads(Path(engine.config.demo_account).read_text())
    login = log_in(engine.config.label_studio_url, account["email"], account["password"])
    return _enter(login, "/") if login else _go_to("/")


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    access.check_form()
    response = _go_to("/")
    if session.get("in_label_studio"):
        response.delete_cookie(SESSION_COOKIE)
    access.end_session()
    return response


def _go_to(path: str) -> Response:
    return redirect(request.script_root + path, 303)


def _enter(login: Login | None, then: str) -> ResponseReturnValue:
    access.start_session(login.email if login else ADMIN)
    response = _go_to(then)
    label_studio = urlsplit(current_engine().config.label_studio_browser_url)
    if login and label_studio.hostname == urlsplit(f"//{request.host}").hostname:
        # Ports share their host's cookies, which spares people a second login.
        secure = label_studio.scheme == "https"
        response.set_cookie(
            SESSION_COOKIE, login.session, httponly=True, samesite="Lax", secure=secure
        )
        session["in_label_studio"] = True
    return response
