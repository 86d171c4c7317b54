"""Each promise about access, on every route that the app has."""

import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import requests

from litscreen.config import Config
from litscreen.credentials import Credentials
from litscreen.engine import open_engine
from litscreen.gateway.gateway import Gateway
from litscreen.labelstudio.client import LabelStudio, LabelStudioError
from litscreen.projects.state import fresh_state
from litscreen.review.log import Management
from litscreen.rounds.round import catch_up
from litscreen.store.ledger import list_jobs
from litscreen.store.log import append, load_history
from litscreen.store.projects import project_by_id
from litscreen.store.sessions import start_session
from litscreen.store.submissions import ensure_submission
from litscreen.store.tables import now
from litscreen.store.webhooks import list_heard
from litscreen.web.app import create_app
from litscreen.web.status.commands import COMMANDS, DOWNLOADS
from tests.support import protocol
from tests.support.waiting import wait_until

TASK = {"id": 1, "data": {"title": "A confidential title", "abstract": "Exercise"}}
EVERY_MESSAGE = {
    **protocol.setup(),
    **protocol.predict([TASK]),
    **protocol.decision({**TASK, "id": 2}, "Exclude"),
}
OPEN_TO_ALL = {"/health", "/", "/sign-in"}
FORM = "a" * 32
PROTOCOL = {"health", "setup", "predict", "webhook"}


@pytest.fixture
def credentials(gateway):
    """Project 4 has one decision, and no job is due."""
    gateway.event(protocol.key(4), protocol.decision(TASK, "Include"))
    gateway.inbox._mail.clear()
    return gateway.engine.credentials


@pytest.fixture
def public(gateway):
    return create_app(gateway, "0.0.0.0").test_client()


def routes(client, token="wrong"):
    for rule in client.application.url_map.iter_rules():
        if "filename" in rule.arguments:
            continue  # The pages' own styles and scripts.
        names = {
            "name": [*COMMANDS, *DOWNLOADS],
            "part": re.findall(r"\w+", "".join(re.findall(r"any(\(.*?\))", rule.rule))),
        }
        for name in next((names[each] for each in rule.arguments & names.keys()), [""]):
            values = {"project_id": 4, "token": token, "name": name, "part": name}
            values |= {"submission_id": FORM, "task": 1, "other": 2}
            path = re.sub(r"<(?:[^:>]+:)?(\w+)>", lambda part: str(values[part[1]]), rule.rule)  # noqa: B023
            yield from ((method, path) for method in rule.methods - {"HEAD", "OPTIONS"})


def opened_by(client, token="wrong", **options):
    """The paths that do not refuse."""
    replies = {
        (method, path): client.open(path, method=method, **{"json": EVERY_MESSAGE, **options})
        for method, path in routes(client, token)
    }
    refusals = (401, 403, 415)
    return {path for (_, path), reply in replies.items() if reply.status_code not in refusals}


def nothing_happened(gateway):
    gateway.inbox.deliver(settle_seconds=0)
    store = gateway.engine.store
    return list_jobs(store) == [] and [
        row.task_id for row in list_heard(store, protocol.key(4))
    ] == [1]


def sign_in(client, token):
    csrf = re.search(r'name="csrf" value="(\w+)"', client.get("/").text)[1]
    return client.post("/sign-in", data={"token": token, "csrf": csrf})


def as_person(client, gateway, email):
    """Signed in as after Label Studio's word. Returns what a form must carry."""
    with client.session_transaction() as session:
        session.update(sign_in=start_session(gateway.engine.store, email), csrf="right")
    return {"csrf": "right"}


def test_a_member_reads_another_persons_review_and_changes_nothing(public, gateway, credentials):
    store, key = gateway.engine.store, protocol.key(4)
    append(store, key, [Management(at=now(), managers=("lead@example.org",))])
    ensure_submission(store, FORM, "lead@example.org", None)
    catch_up(gateway.engine, key)
    form, length = as_person(public, gateway, "member@example.org"), load_history(store, key).length

    codes = {
        (method, path): public.open(path, method=method, data=form).status_code
        for method, path in routes(public)
        if path not in ("/sign-in", "/sign-out")
    }

    opened = {route for route, code in codes.items() if code != 403}
    tabs = (
        "searches",
        "duplicates",
        "protocol",
        "key-papers",
        "team",
        "reader",
        "full-text",
        "report",
    )
    merges = ("duplicates/merges", "duplicates/1", "duplicates/1/2")
    pages = {"/", "/health", "/reviews/new", "/reviews/4", "/admin/4"}
    readable = {("GET", p) for p in pages | {f"/reviews/4/{tab}" for tab in tabs + merges}}
    assert opened == {*readable, ("POST", "/reviews/4/full-text/settle")}
    assert max(codes.values()) < 500
    assert public.get(f"/new/{'b' * 32}-4").status_code == 403
    assert load_history(store, key).length == length


def test_a_managers_cookie_is_no_use_to_a_forged_form(public, gateway, credentials):
    append(gateway.engine.store, protocol.key(4), [Management(at=now(), managers=("a@b.org",))])
    form = as_person(public, gateway, "a@b.org")
    posts = [path for method, path in routes(public) if method == "POST"]

    for forged in ({}, {"csrf": "guess"}):
        assert {public.post(path, data=forged).status_code for path in posts} == {403}
    assert nothing_happened(gateway)
    assert public.post("/admin/reviews", data=form).status_code == 403
    assert public.post("/admin/4/round", data=form).status_code == 200


def test_a_browser_never_gets_json_for_a_fault(public, gateway, credentials):
    everything = [*routes(public), ("GET", "/nowhere"), ("PUT", "/"), ("GET", "/reviews/5/team")]
    for person in (None, "member@example.org", ""):
        form = {} if person is None else as_person(public, gateway, person)
        for method, path in (route for route in everything if route[1] != "/sign-out"):
            reply = public.open(path, method=method, data=form, headers={"Accept": "text/html"})
            assert reply.status_code < 400 or reply.mimetype == "text/html", path
            assert reply.status_code < 500, path


@pytest.mark.parametrize(
    "then", ["//elsewhere.example", "/\\elsewhere.example", "https://a.example"]
)
def test_signing_in_leads_to_no_other_site(public, credentials, then):
    csrf = re.search(r'name="csrf" value="(\w+)"', public.get("/").text)[1]
    form = {"token": credentials.admin_token, "csrf": csrf, "then": then}
    assert public.post("/sign-in", data=form).location == "/"


def test_the_demos_address_opens_nothing_elsewhere(client, credentials):
    assert client.get(f"/demo/{credentials.demo_token}").status_code == 403


def test_without_a_credential_a_public_backend_opens_nothing(public, gateway, credentials):
    assert opened_by(public) == OPEN_TO_ALL
    assert "Project 4" not in public.get("/").text
    assert nothing_happened(gateway)


def test_on_loopback_a_local_program_gets_the_protocol_and_no_more(client, credentials):
    assert opened_by(client) == OPEN_TO_ALL | {f"/{name}" for name in PROTOCOL} | {"/metrics"}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.example"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example:9090"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
)
def test_loopback_is_closed_to_pages_and_proxies(client, gateway, credentials, headers):
    assert opened_by(client, headers=headers) == OPEN_TO_ALL
    assert nothing_happened(gateway)


def test_a_backend_with_a_public_address_is_not_open_on_loopback(tmp_path):
    gateway = Gateway(open_engine(Config(tmp_path, url="https://screen.example.org")))
    assert opened_by(create_app(gateway, "127.0.0.1").test_client()) == OPEN_TO_ALL


def test_a_projects_secret_opens_its_protocol_routes_only(public, credentials):
    token = credentials.protocol_token(4)
    opened = opened_by(public, token, headers={"Authorization": f"Bearer {token}"})
    assert opened == OPEN_TO_ALL | {f"/p/4/{token}/{name}" for name in (*PROTOCOL, "companion")}


def test_a_projects_secret_opens_no_other_project(public, gateway, credentials):
    token = credentials.protocol_token(5)
    assert opened_by(public, token) == OPEN_TO_ALL
    for route in ("setup", "predict", "webhook"):
        assert public.post(f"/p/5/{token}/{route}", json=EVERY_MESSAGE).status_code == 403
    assert nothing_happened(gateway)


def test_a_status_link_only_reads_its_own_project(public, gateway, credentials):
    token = credentials.status_token(4)
    opened = opened_by(public, token, headers={"Authorization": f"Bearer {token}"})
    page = public.get(f"/status/4/{token}")

    assert opened == OPEN_TO_ALL | {f"/status/4/{token}"}
    assert opened_by(public, credentials.status_token(5)) == OPEN_TO_ALL
    assert "<form" not in page.text
    assert page.headers["Referrer-Policy"] == "no-referrer"
    assert nothing_happened(gateway)


def test_the_admins_token_starts_a_job(public, gateway, credentials):
    headers = {"Authorization": f"Bearer {credentials.admin_token}"}
    assert public.post("/admin/4/round", headers=headers).status_code < 400
    assert [job.kind for job in list_jobs(gateway.engine.store)] == ["round"]
    metrics = public.get("/metrics", headers=headers).text
    assert 'litscreen_queue_jobs{queue="rounds",state="waiting"} 1.0' in metrics
    assert 'litscreen_job_failures_total{kind="round"} 0.0' in metrics


def test_a_signed_in_admins_cookie_is_no_use_to_a_forged_form(public, gateway, credentials):
    assert sign_in(public, "wrong").status_code == 401
    assert sign_in(public, credentials.admin_token).status_code == 303
    assert public.get("/admin/4").status_code == 200

    posts = [path for method, path in routes(public) if method == "POST"]
    assert {public.post(path, data={"csrf": "guess"}).status_code for path in posts} == {403}
    assert nothing_happened(gateway)


def test_a_cookie_is_no_use_after_signing_out(public, credentials):
    sign_in(public, credentials.admin_token)
    csrf = re.search(r'name="csrf" value="(\w+)"', public.get("/admin/4").text)[1]
    cookie = public.get_cookie("litscreen_session").value
    assert public.post("/admin/4/decisions.csv", data={"csrf": csrf}).status_code == 200

    public.post("/sign-out", data={"csrf": csrf})
    public.set_cookie("litscreen_session", cookie)

    assert public.post("/admin/4/decisions.csv", data={"csrf": csrf}).status_code == 401
    assert public.get("/admin/4").status_code == 401


def test_with_a_token_a_forged_event_plants_no_decision(backend, label_studio):
    project = project_by_id(backend.engine.store, backend.create(count=10))
    remote = label_studio.admin.get(f"/api/projects/{project.id}/")
    task = label_studio.admin.tasks(project.id)[0]
    forged = {**protocol.decision(task, "Exclude"), "project": remote}

    def rounds():
        return sum(job.runs for job in list_jobs(backend.engine.store) if job.kind == "round")

    before = rounds()
    requests.post(
        f"{backend.engine.credentials.backend_url(project.id)}/webhook", json=forged
    ).raise_for_status()
    wait_until(lambda: rounds() > before, "a round")

    catch_up(backend.engine, project.key)
    assert load_history(backend.engine.store, project.key).trails == {}
    credentials = backend.engine.credentials
    for secret in (label_studio.token, credentials.secret, credentials.protocol_token(project.id)):
        assert secret not in backend.logs()


@pytest.fixture
def local_server():
    """Starts a loopback server whose every reply comes from `reply(request)`."""
    servers = []

    def start(reply):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers, body = reply(self)
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body.encode())

        servers.append(HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_another_sites_page_can_do_nothing_in_an_admins_browser(start_backend, page, local_server):
    backend = start_backend()
    url = backend.url
    requests.post(f"{url}/setup", json=protocol.setup()).raise_for_status()
    page.goto(url)
    page.fill("[name=token]", backend.engine.credentials.admin_token)
    page.keyboard.press("Enter")
    page.get_by_text("Project 4").first.wait_for()
    form = f'<form method="post" action="{url}/admin/4/fine-tune"><button>Go</button></form>'

    page.goto(local_server(lambda request: (200, {"Content-Type": "text/html"}, form)))
    readable = page.evaluate(
        """async ([url, event]) => {
            const body = JSON.stringify(event), credentials = "include";
            await fetch(url + "/webhook", {method: "POST", mode: "no-cors", body, credentials});
            const json = {method: "POST", headers: {"Content-Type": "application/json"}, body};
            const tries = [fetch(url + "/webhook", json), fetch(url + "/admin/4", {credentials})];
            return (await Promise.allSettled(tries)).map(result => result.status);
        }""",
        [url, protocol.decision(TASK, "Exclude")],
    )
    with page.expect_response("**/fine-tune") as forged:
        page.click("button")

    assert (readable, forged.value.status) == (["rejected", "rejected"], 403)
    assert fresh_state(backend.engine, 4).entries == ()


def test_the_token_does_not_follow_a_redirect(local_server):
    heard = []
    elsewhere = local_server(lambda request: (heard.append(request.headers), (200, {}, "{}"))[1])
    configured = local_server(lambda request: (302, {"Location": elsewhere}, ""))
    with pytest.raises(LabelStudioError, match="exact address"):
        LabelStudio(configured, "the-token").project(1)
    assert heard == []


def test_logs_lose_every_kind_of_credential(tmp_path):
    credentials = Credentials.load(Config(tmp_path))
    line = f"{credentials.backend_url(4)} redis://:hunter2@host eyJhbGci.eyJ0b2tl.c2lnbmF0"
    program = (
        "import logging, sys, litscreen.logs as l; l.start_logging(); logging.error(sys.argv[1])"
    )
    log = subprocess.run(
        [sys.executable, "-c", program, line], capture_output=True, text=True
    ).stderr
    assert log.endswith("/p/4/<secret> redis://<secret>@host <secret>\n")
    assert (tmp_path / "secret").stat().st_mode & 0o077 == 0
