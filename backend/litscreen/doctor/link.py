"""Checks of what ties a project to litscreen: backend, webhook, settings and rank rows."""

from collections import Counter
from collections.abc import Iterator
from urllib.parse import urlsplit

from litscreen.config import variable
from litscreen.doctor.finding import Finding
from litscreen.engine import Engine
from litscreen.labelstudio.client import Json, LabelStudio
from litscreen.labelstudio.rank_rows import RANK_VERSION
from litscreen.labelstudio.wiring import points_at, wrong_settings
from litscreen.review.settings import ProjectSettings

NEEDED_ACTIONS = {
    "ANNOTATION_CREATED",
    "ANNOTATION_UPDATED",
    "ANNOTATIONS_DELETED",
    "TASKS_CREATED",
    "TASKS_DELETED",
    "PROJECT_UPDATED",
}
WRONG_SETTING = {
    "sampling": 'Task sampling is not "Uncertainty sampling", so the ranking is ignored.',
    "model_version": f'The selected model is not "{RANK_VERSION}", so records come at random.',
    "show_collab_predictions": '"Use predictions to prelabel tasks" does not match the '
    "project's pre-annotation mode.",
    "evaluate_predictions_automatically": "Predictions are fetched whenever tasks are listed, "
    "which slows the table down.",
}


def reconnect(project_id: int) -> str:
    return f"Run `litscreen connect {project_id}`."


def check_backend(
    engine: Engine, remote: Json, backend: Json, connected: bool
) -> Iterator[Finding]:
    """Label Studio has just called the backend to list it, so its state is fresh."""
    cure, url = reconnect(remote["id"]), engine.config.url
    if not points_at(backend["url"], url):
        # The path holds the project's secret, so only the host is shown.
        host = urlsplit(backend["url"]).netloc.rpartition("@")[2]
        what = f"Label Studio calls litscreen at {host}, but {variable('url')} is {url}."
        yield Finding("backend-address", what, f"If the second is right: {cure}")
    elif connected and backend["url"] != engine.credentials.backend_url(remote["id"]):
        what = (
            "The backend's address in Label Studio lacks this project's secret, or was made "
            f"with another {variable('secret')}."
        )
        yield Finding("backend-secret", what, cure)
    elif backend["state"] == "DI":
        yield Finding(
            "backend-unreachable",
            "Label Studio cannot reach the backend, so it shows no suggestions.",
            f"Start `litscreen serve` where Label Studio's machine or container finds {url}.",
        )
    elif backend["state"] == "ER":
        what = "The backend refuses Label Studio's setup request, so there are no suggestions."
        yield Finding("backend-setup", what, f"The backend's log gives the reason. {cure}")
    elif backend["model_version"] in ("", None, backend["title"]):
        what = "The model's version is empty or equals its name, so no suggestion is fetched."
        yield Finding("backend-version", what, "Check that litscreen answers at that address.")
    if connected and backend["title"] != RANK_VERSION:
        what = f'The model was renamed from "{RANK_VERSION}", which the order of the queue needs.'
        yield Finding("backend-renamed", what, cure)


def check_webhooks(client: LabelStudio, remote: Json, backend: Json, url: str) -> Iterator[Finding]:
    ours = [
        webhook
        for webhook in client.get("/api/webhooks/", project=remote["id"])
        if points_at(webhook["url"], url) or points_at(webhook["url"], backend["url"])
    ]
    faults = {}
    if not ours:
        faults["missing"] = "The project has no webhook to litscreen"
    for webhook in ours:
        if webhook["url"] != f"{backend['url'].rstrip('/')}/webhook":
            faults["address"] = "The webhook's address is not the backend's"
        if not webhook["is_active"]:
            faults["inactive"] = "The webhook is switched off"
        if not webhook["send_payload"]:
            faults["payload"] = "The webhook sends no payload"
        missing = NEEDED_ACTIONS - set(webhook["actions"])
        if missing and not webhook["send_for_all_actions"]:
            faults["actions"] = f"The webhook leaves out {', '.join(sorted(missing))}"
    cure = reconnect(remote["id"])
    for code, fault in faults.items():
        yield Finding(f"webhook-{code}", f"{fault}, so litscreen learns of changes late.", cure)
    if len(ours) > 1:
        what = f"The project has {len(ours)} webhooks to litscreen. Reviewers wait for each."
        yield Finding("webhook-doubled", what, cure)


def check_settings(remote: Json, settings: ProjectSettings) -> Iterator[Finding]:
    # Another number of reviewers is no fault: the next round takes it into the protocol.
    for name in filter(WRONG_SETTING.__contains__, wrong_settings(remote, settings)):
        yield Finding(name.replace("_", "-"), WRONG_SETTING[name], reconnect(remote["id"]))


def check_suggestions(remote: Json, backend: Json) -> Iterator[Finding]:
    """For a project that was given the backend's address and nothing more."""
    yield Finding(
        "not-connected",
        "litscreen scores this project's records, but does not order its queue.",
        reconnect(remote["id"]),
        is_problem=False,
    )
    if not remote["show_collab_predictions"] or remote["model_version"] != backend["title"]:
        yield Finding(
            "suggestions-off",
            "Label Studio does not ask litscreen for suggestions.",
            'Under Settings > Annotation, switch on "Use predictions to prelabel tasks" and '
            f'select "{backend["title"]}".',
        )


def check_rank_rows(client: LabelStudio, remote: Json) -> Iterator[Finding]:
    predictions = client.get("/api/predictions/", project=remote["id"])
    rows = [row for row in predictions if row["model_version"] == RANK_VERSION]
    per_task = Counter(row["task"] for row in rows)
    cure = reconnect(remote["id"])
    if (missing := remote["task_number"] - len(per_task)) > 0:
        yield Finding(
            "rank-rows-missing",
            f"{missing:,} of {remote['task_number']:,} tasks have no place in the queue and "
            "come last, at random. Their predictions were deleted, or they are new.",
            f"{cure} Never delete this project's predictions.",
        )
    if doubled := sum(count > 1 for count in per_task.values()):
        yield Finding(
            "rank-rows-doubled",
            f'Tasks with several "{RANK_VERSION}" predictions: {doubled:,}. The lowest counts.',
            f"{cure} It takes the extra ones into account. Import none under that name.",
            is_problem=False,
        )
    if unscored := sum(row["score"] is None for row in rows):
        yield Finding(
            "rank-rows-unscored",
            f'Tasks whose "{RANK_VERSION}" prediction has no score: {unscored:,}. They come first.',
            cure,
        )
