"""Checks of the backend and of Label Studio as a whole."""

from collections.abc import Iterator

import requests

from litscreen.config import Config, variable
from litscreen.doctor.finding import Finding
from litscreen.engine import Engine
from litscreen.labelstudio.client import Json, LabelStudio, LabelStudioError

TESTED_RELEASE = "1.23"
HEALTH_SECONDS = 1.0
"""How long Label Studio waits for `/health`."""
PATIENCE_SECONDS = 10
NARROWER = (
    "To keep the check for other addresses, set USE_DEFAULT_BANNED_SUBNETS=false instead and "
    "list the ranges to ban in USER_ADDITIONAL_BANNED_SUBNETS."
)


def check_backend(config: Config) -> Iterator[Finding]:
    try:
        reply = requests.get(f"{config.url}/health", timeout=PATIENCE_SECONDS)
        reply.raise_for_status()
    except requests.RequestException:
        yield Finding(
            "backend-down",
            f"The backend does not answer at {config.url}. Reviewers get no suggestions and the "
            "order of the queue stays as it is.",
            f"Start `litscreen serve`, or set {variable('url')} to its address.",
        )
        return
    if (seconds := reply.elapsed.total_seconds()) > HEALTH_SECONDS:
        yield Finding(
            "backend-slow",
            f"The backend took {seconds:.1f} s to answer, and Label Studio waits "
            f"{HEALTH_SECONDS:.0f} s before it serves a record without a suggestion.",
            "Give the backend a free core, or raise ML_TIMEOUT_HEALTH for Label Studio.",
            is_problem=False,
        )


def check_label_studio(engine: Engine) -> Iterator[Finding]:
    client = engine.label_studio
    client.get("/api/current-user/whoami")
    client.require_community()
    release = str(client.get("/api/version/")["release"])
    if not release.startswith(f"{TESTED_RELEASE}."):
        yield Finding(
            "release",
            f"This is Label Studio {release}, and litscreen is tested with {TESTED_RELEASE}.",
            "Check on a trial project that the order of the queue follows your decisions.",
            is_problem=False,
        )
    yield from _check_address(client, engine.config.url)
    if _anyone_may_sign_up(client.url):
        yield Finding(
            "open-sign-up",
            "Anyone who can reach Label Studio can sign up, and then read and decide on records.",
            "Restart it with DISABLE_SIGNUP_WITHOUT_LINK=true and invite reviewers by link.",
            is_problem=False,
        )


def _check_address(client: LabelStudio, url: str) -> Iterator[Finding]:
    """Label Studio's settings cannot be read, but it judges the address in a form it rejects."""
    as_webhook = _rejection(client, "/api/webhooks/", {"url": url, "actions": ["none"]})
    if as_webhook.status == 400 and "'url'" in str(as_webhook):
        yield Finding(
            "webhook-host",
            f"Label Studio will not send webhooks to {url}, so decisions arrive late. The host "
            "must be localhost, an IP address or a name with a dot.",
            f"Give the backend a dotted name (in Compose, a network alias), put it in "
            f"{variable('url')} and run `litscreen connect` for each project.",
        )
        return
    if _rejection(client, "/api/ml/", {"url": url}).status == 403:
        yield Finding(
            "backend-blocked",
            f"Label Studio may not call the backend, because {url} is a private address.",
            f"Restart Label Studio with ML_BLOCK_LOCAL_IP=false. {NARROWER}",
        )
    if as_webhook.status == 403:
        yield Finding(
            "webhook-blocked",
            f"Label Studio may not send webhooks, because {url} is a private address.",
            "Restart Label Studio with SSRF_PROTECTION_ENABLED=false, which also lifts the check "
            f"on imports by URL and on storage. {NARROWER}",
        )


def _rejection(client: LabelStudio, path: str, form: Json) -> LabelStudioError:
    try:
        client.post(path, form)
    except LabelStudioError as error:
        if error.status in (400, 403):
            return error
        raise
    raise LabelStudioError(f"Label Studio accepted an incomplete form at {path}.")


def _anyone_may_sign_up(url: str) -> bool:
    """A closed sign-up refuses even an empty form. An open one shows the form again."""
    page = f"{url}/user/signup/"
    with requests.Session() as browser:
        try:
            browser.get(page, timeout=PATIENCE_SECONDS, allow_redirects=False)
            form = {"csrfmiddlewaretoken": browser.cookies.get("csrftoken")}
            reply = browser.post(
                page,
                form,
                headers={"Referer": page},
                timeout=PATIENCE_SECONDS,
                allow_redirects=False,
            )
        except requests.RequestException:
            return False
    return reply.status_code == 200
