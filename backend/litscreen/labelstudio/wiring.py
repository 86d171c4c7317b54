"""The settings, backend and webhook that make Label Studio follow litscreen's ranking."""

import json
import re
from html import escape
from typing import Any

from litscreen.credentials import Credentials
from litscreen.labelstudio.client import BULK_TIMEOUT, Json, LabelStudio, LabelStudioError
from litscreen.labelstudio.meanings import as_params
from litscreen.labelstudio.question import Statement, parts_of, question_of
from litscreen.labelstudio.rank_rows import RANK_VERSION
from litscreen.review.settings import MEANINGS, ProjectSettings
from screeners.question import Question

RANKS_QUEUE = "rank_queue"
"""In a backend's extra parameters: `connect` or `create` made it."""
BACKED_UP = ("mode", "stopping_rule", "recall", "confidence")
"""Settings that are copied to the extra parameters, to outlive the store."""
_REREADING = ("second_reading", "second_reading_floor", "spot_check")
"""So are these, once they are in use."""
SHOWS, REVIEWERS = "show_collab_predictions", "maximum_annotations"
"""The project settings that are part of the protocol."""
_SAMPLING, _DEFAULT_SAMPLING = "Uncertainty sampling", "Sequential sampling"
_SAMPLING_BEFORE = "sampling_before"
_STATUS_LINK = re.compile(r'<p><a href="[^"]*/status/\d+/\w+"[^>]*>[^<]*</a></p>')


def right_settings(settings: ProjectSettings) -> Json:
    return {
        "sampling": _SAMPLING,
        # Highlights reach a reviewer only in a prediction. In blind mode it holds nothing else.
        SHOWS: settings.mode != "blind" or settings.has_terms,
        "evaluate_predictions_automatically": False,
        "model_version": RANK_VERSION,
        REVIEWERS: settings.reviewers,
    }


def wrong_settings(project: Json, settings: ProjectSettings) -> Json:
    """The project settings that break the ranking, each with its right value."""
    right = right_settings(settings)
    return {name: value for name, value in right.items() if project[name] != value}


def repair_settings(
    client: LabelStudio, project: Json, settings: ProjectSettings, seen: Json
) -> None:
    """A setting that is no longer as `seen` has just been edited, and is the log's to take in."""
    wrong = wrong_settings(project, settings)
    for name in (SHOWS, REVIEWERS):
        if project[name] != seen.get(name, project[name]):
            wrong.pop(name, None)
    if wrong:
        # Hiding predictions blanks the model version unless both are sent together.
        client.patch(f"/api/projects/{project['id']}/", {**wrong, "model_version": RANK_VERSION})


def to_restore(project: Json) -> Json:
    """Extra parameters that remember a sampling which is neither the default nor litscreen's."""
    is_own = project["sampling"] not in (_DEFAULT_SAMPLING, _SAMPLING)
    return {_SAMPLING_BEFORE: project["sampling"]} if is_own else {}


def unwire(client: LabelStudio, project: Json, extra_params: Json, backend_url: str) -> None:
    """Undo `wire`, `repair_settings` and `link_status_page`, once the backend is deleted."""
    path = f"/api/projects/{project['id']}/"
    remove_webhooks(client, project["id"], backend_url)
    changes = {"expert_instruction": _STATUS_LINK.sub("", project["expert_instruction"] or "")}
    if extra_params.get(RANKS_QUEUE) and project["sampling"] == _SAMPLING:
        changes["sampling"] = extra_params.get(_SAMPLING_BEFORE, _DEFAULT_SAMPLING)
    for version in client.get(f"{path}model-versions/"):
        if str(version).partition("-")[0] == RANK_VERSION:
            deleted = {"json": {"model_version": version}, "timeout": BULK_TIMEOUT}
            client.call("DELETE", f"{path}model-versions/", **deleted)
    # Deleting any predictions clears the model version, though it may be another model's.
    if (version := project["model_version"]) and version.partition("-")[0] != RANK_VERSION:
        changes["model_version"] = version
    client.patch(path, changes)


def remove_webhooks(client: LabelStudio, project_id: int, backend_url: str) -> None:
    for webhook in client.get("/api/webhooks/", project=project_id):
        if points_at(webhook["url"], backend_url):
            client.delete(f"/api/webhooks/{webhook['id']}/")


def is_ours(backend: Json, credentials: Credentials) -> bool:
    """By its address or, since an address has many spellings, by the secret in it."""
    token = credentials.protocol_token(backend["project"])
    return token in backend["url"] or points_at(backend["url"], credentials.config.url)


def find_backend(backends: list[Json], credentials: Credentials) -> Json | None:
    """This litscreen among a project's backends, or else one that has moved."""
    ours = [backend for backend in backends if is_ours(backend, credentials)]
    marked = [backend for backend in backends if RANKS_QUEUE in str(backend["extra_params"])]
    titled = [backend for backend in backends if backend["title"] == RANK_VERSION]
    return next(iter(ours + marked + titled), None)


def points_at(url: str, base_url: str) -> bool:
    def plain(address: str) -> str:
        return address.replace("//localhost", "//127.0.0.1").rstrip("/") + "/"

    return plain(url).startswith(plain(base_url))


def wire(
    client: LabelStudio,
    credentials: Credentials,
    project_id: int,
    params: dict[str, Any],
    backend: Json | None,
    keep_address: bool,
) -> None:
    """Add or correct the backend and its webhook."""
    url = credentials.backend_url(project_id)
    if keep_address and backend and credentials.protocol_token(project_id) in backend["url"]:
        url = backend["url"].rstrip("/")
    # As text, since that is what the backend's settings page can show and save.
    wanted = {
        "url": url,
        "title": RANK_VERSION,
        "extra_params": json.dumps(params, ensure_ascii=False),
    }
    if backend is None:
        _add_backend(client, credentials, {**wanted, "project": project_id})
    else:
        if any(backend[name] != value for name, value in wanted.items()):
            path = f"/api/ml/{backend['id']}"
            _save_backend(client, "PATCH", path, {**wanted, "project": project_id})
        wire_webhook(client, project_id, f"{url}/webhook", [credentials.config.url, backend["url"]])


def _add_backend(client: LabelStudio, credentials: Credentials, backend: Json) -> None:
    try:
        _save_backend(client, "POST", "/api/ml/", backend)
        wire_webhook(
            client, backend["project"], f"{backend['url']}/webhook", [credentials.config.url]
        )
    except LabelStudioError as error:
        # Label Studio keeps the backend even when it refuses the webhook.
        for saved in client.get("/api/ml/", project=backend["project"]) if error.status else ():
            if saved["url"] == backend["url"]:
                client.delete(f"/api/ml/{saved['id']}")
        raise


def _save_backend(
    client: LabelStudio, method: str, path: str, backend: Json, tries: int = 3
) -> None:
    try:
        client.call(method, path, json=backend)
    except LabelStudioError as error:
        if "timed out" in str(error) and error.status == 400 and tries > 1:
            # Label Studio gives a backend seconds to answer, and a busy machine can miss that.
            _save_backend(client, method, path, backend, tries - 1)
            return
        if error.status == 403 and "reserved" in str(error):
            raise LabelStudioError(
                "Label Studio may not call a backend on a private address. Restart it with "
                "ML_BLOCK_LOCAL_IP=false and SSRF_PROTECTION_ENABLED=false.",
                error.status,
            ) from None
        if "health check failed" in str(error):
            raise LabelStudioError(
                "Label Studio cannot reach the backend. Set LITSCREEN_URL to the address at "
                "which Label Studio's machine or container finds `litscreen serve`.",
                error.status,
            ) from None
        raise


def wire_webhook(client: LabelStudio, project_id: int, url: str, former_urls: list[str]) -> None:
    wanted = {
        "url": url,
        "send_payload": True,
        "send_for_all_actions": True,
        "is_active": True,
    }
    ours = [
        webhook
        for webhook in client.get("/api/webhooks/", project=project_id)
        if any(points_at(webhook["url"], former) for former in former_urls)
    ]
    try:
        if not ours:
            client.post("/api/webhooks/", {**wanted, "project": project_id})
        elif any(ours[0][name] != value for name, value in wanted.items()):
            client.patch(f"/api/webhooks/{ours[0]['id']}/", wanted)
    except LabelStudioError as error:
        if error.status not in (400, 403):
            raise
        raise LabelStudioError(
            f"{error} A webhook's host must be localhost, an IP address or a name with a dot "
            "(LITSCREEN_URL), and a private one needs SSRF_PROTECTION_ENABLED=false.",
            error.status,
        ) from None
    for surplus in ours[1:]:
        client.delete(f"/api/webhooks/{surplus['id']}/")


def link_status_page(
    client: LabelStudio, credentials: Credentials, project: Json, keep_address: bool
) -> None:
    instructions, url = project["expert_instruction"] or "", credentials.status_url(project["id"])
    if (
        credentials.status_token(project["id"]) if keep_address else escape(url)
    ) not in instructions:
        link = (
            f'<p><a href="{escape(url)}" target="_blank" rel="noreferrer">'
            "See how far the review is, and whether you may stop</a></p>"
        )
        instructions = _STATUS_LINK.sub("", instructions) + link
        client.patch(f"/api/projects/{project['id']}/", {"expert_instruction": instructions})


def wanted_params(
    extra_params: Json, label_config: str, settings: ProjectSettings, question: Question | None
) -> Json:
    """The extra parameters as a copy of the protocol, less what the interface itself says."""
    kept = {
        name: value for name, value in extra_params.items() if name not in (*MEANINGS, "reviewers")
    }
    shown = parts_of(question_of(Statement(label_config).parts))
    parts = {
        part: text
        for part, text in parts_of(question).items()
        if part in extra_params or text.split() != shown.get(part, "").split()
    }
    in_use = [name for name in _REREADING if settings.rereads or name in extra_params]
    copied = {name: getattr(settings, name) for name in (*BACKED_UP, *in_use)}
    return {**kept, **parts, **as_params(settings.choices), **copied, RANKS_QUEUE: True}


def settings_in(extra_params: dict[str, Any], connected: bool = True) -> dict[str, Any]:
    """Label Studio's users can edit these, so only the harmless settings are ever taken.

    Who reads what is taken only where litscreen can make Label Studio follow it.
    """
    names = [*BACKED_UP, "reviewers"] if connected else [*BACKED_UP]
    names += _REREADING if connected or extra_params.get(RANKS_QUEUE) else ()
    return {name: extra_params[name] for name in names if name in extra_params}
