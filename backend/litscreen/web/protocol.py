"""The routes that Label Studio calls: bare on loopback, and under a project's secret anywhere."""

from typing import Any

from flask import Blueprint, abort, current_app, g, request

from litscreen.credentials import matches
from litscreen.gateway.gateway import Gateway
from litscreen.gateway.messages import key_of
from litscreen.store.projects import project_id_of
from litscreen.web.access import comes_from_a_page, current_engine, is_local_program

blueprint = Blueprint("protocol", __name__)
PROJECT_PREFIX = "/p/<int:project_id>/<token>"


@blueprint.url_value_preprocessor
def _take_credential(_endpoint: str | None, values: dict[str, Any] | None) -> None:
    values = values if values is not None else {}
    g.project_id, g.token = values.pop("project_id", None), values.pop("token", None)


@blueprint.before_request
def _check_credential() -> None:
    if g.token is not None:
        expected = current_engine().credentials.protocol_token(g.project_id)
        if not matches(g.token, expected) or comes_from_a_page():
            abort(
                403, "This backend URL is not valid. `litscreen link PROJECT` prints the right one."
            )
    elif request.path != "/health" and not is_local_program():
        abort(403, "From here the backend needs the URL that `litscreen link PROJECT` prints.")


def _message() -> tuple[str, Any]:
    """The project's key, and the request's body."""
    try:
        message = request.get_json()
    except RecursionError:
        abort(400, "The request is nested too deeply.")
    key = key_of(message)
    if g.token is not None and project_id_of(key) != g.project_id:
        abort(403, f"This backend URL is for project {g.project_id} only.")
    return key, message


def _gateway() -> Gateway:
    return current_app.extensions["gateway"]


@blueprint.get("/health")
def health() -> dict[str, Any]:
    if g.token is None:
        return {"status": "UP"}
    return {"status": "UP", "reads_label_studio": current_engine().has_token}


@blueprint.post("/setup")
def setup() -> dict[str, Any]:
    return {"model_version": _gateway().setup(*_message())}


@blueprint.post("/predict")
def predict() -> dict[str, Any]:
    return {"results": _gateway().predict(*_message())}


@blueprint.post("/webhook")
def webhook() -> dict[str, Any]:
    _gateway().event(*_message())
    return {"status": "accepted"}


@blueprint.post("/companion")
def companion() -> dict[str, Any]:
    """The webhook of the projects of conflicts and of full texts. Its body is not read."""
    if g.token is None:
        abort(403, "This needs the URL that `litscreen link PROJECT` prints.")
    _gateway().companion_changed(g.project_id)
    return {"status": "accepted"}
