import subprocess
import sys
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import update

from litscreen.config import Config
from litscreen.demo.service import free_port
from litscreen.doctor import examine
from litscreen.engine import open_engine
from litscreen.labelstudio.question import render_config
from litscreen.store import ledger
from litscreen.store.lease import try_claim
from litscreen.store.projects import ensure_project
from litscreen.store.tables import Job, now
from screeners.interface import Question
from tests.support.backend import Backend
from tests.support.label_studio import LabelStudio
from tests.support.waiting import wait_until


def findings(config, title):
    [section] = [section for section in examine(config) if section.title == title]
    return {finding.code: finding for finding in section.findings}


@pytest.fixture
def offline(tmp_path):
    return Config(data_dir=tmp_path, url=f"http://127.0.0.1:{free_port()}")


@pytest.fixture
def config(offline, label_studio):
    return replace(
        offline, label_studio_url=label_studio.url, label_studio_token=label_studio.token
    )


def test_either_kind_of_token_is_in_order(config, label_studio):
    assert findings(config, "Label Studio") == {}
    personal = replace(config, label_studio_token=label_studio.personal_token)
    assert findings(personal, "Label Studio") == {}


@pytest.mark.parametrize(
    ("token", "cure"), [("0" * 40, "Legacy tokens are switched off"), ("a.b.c", "make a new one")]
)
def test_a_refused_token(config, token, cure):
    [finding] = findings(replace(config, label_studio_token=token), "Label Studio").values()
    assert cure in finding.what
    assert token not in finding.what


def test_a_host_name_without_a_dot(config):
    # A way to write 127.0.0.1 that has no dot, so no other machine is asked.
    dotless = replace(config, url=f"http://2130706433:{free_port()}")
    assert set(findings(dotless, "Label Studio")) == {"webhook-host"}


def test_nothing_is_running(offline):
    address = f"http://127.0.0.1:{free_port()}"
    config = replace(offline, label_studio_url=address, label_studio_token="0" * 40)
    assert set(findings(config, "Backend")) == {"backend-down"}
    assert f"does not answer at {address}" in findings(config, "Label Studio")["unchecked"].what


def test_without_a_token_there_is_only_a_note(offline):
    assert not findings(offline, "Label Studio")["no-token"].is_problem


def test_a_damaged_store(offline):
    (offline.data_dir / "litscreen.sqlite").write_text("not a database" * 100)
    assert "cannot be used" in findings(offline, "Store")["store"].what


def test_failed_and_forgotten_jobs(offline):
    store = open_engine(offline).store
    key = ensure_project(store, "7.1", render_config(Question("Does it work?"))).key
    encoding = try_claim(store, ledger.request_job(store, key, "encode"))
    ledger.finish(store, encoding, "failed", "The encoder cannot be downloaded.", 1)
    ledger.request_job(store, key, "round")
    with store.transaction() as session:
        session.execute(update(Job).values(requested_at=now() - timedelta(hours=1)))
    found = findings(offline, "Project 7")
    assert set(found) == {"job-failed", "round-waiting"}
    assert "cannot be downloaded" in found["job-failed"].what


def test_missing_workers_and_a_dead_redis(redis_server, tmp_path):
    backend = Backend(tmp_path, redis_url=redis_server.url)
    config = backend.engine.config
    missing = {"backend-down", "no-rounds-worker", "no-training-worker"}
    assert set(findings(config, "Backend")) == missing | {"no-encoding-worker"}
    try:
        backend.add_worker("encoding")
        wait_until(lambda: set(findings(config, "Backend")) == missing, "the worker to be seen")
    finally:
        backend.close()
    redis_server.kill()
    assert set(findings(config, "Backend")) == {"backend-down", "redis-down"}


def test_a_worker_is_seen_again_after_redis_restarts_and_stops_when_asked(redis_server, tmp_path):
    backend = Backend(tmp_path, redis_url=redis_server.url)

    def is_seen():
        return "no-encoding-worker" not in findings(backend.engine.config, "Backend")

    def is_healthy():
        check = [sys.executable, "-m", "litscreen.worker.presence"]
        return subprocess.run(check, env=backend.environment).returncode == 0

    def listens():
        return redis_server.client.info()["blocked_clients"]

    try:
        worker = backend.add_worker("encoding")
        wait_until(listens, "the worker to start")
        redis_server.kill()
        redis_server.start()
        wait_until(is_seen, "the worker to be seen again", 30)
        assert is_healthy()
        wait_until(listens, "the worker to listen again", 30)
        worker.stop()
        assert worker.process.returncode == 0
        assert not is_seen() and not is_healthy()

        worker.start()
        wait_until(listens, "the worker to start")
        redis_server.kill()
        worker.stop()
        assert worker.process.returncode == 0
    finally:
        backend.close()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, {"backend-blocked", "webhook-blocked"}),
        ({"ML_BLOCK_LOCAL_IP": "false"}, {"webhook-blocked"}),
        ({"ML_BLOCK_LOCAL_IP": "false", "SSRF_PROTECTION_ENABLED": "false"}, set()),
    ],
)
def test_label_studios_own_defaults(label_studio_installed, offline, tmp_path, settings, expected):
    defaults = {"USE_DEFAULT_BANNED_SUBNETS": "true", "DISABLE_SIGNUP_WITHOUT_LINK": "false"}
    server = LabelStudio(tmp_path / "label-studio", defaults | settings)
    config = replace(offline, label_studio_url=server.url, label_studio_token=server.token)
    try:
        server.start()
        assert set(findings(config, "Label Studio")) == expected | {"open-sign-up"}
        assert len(server.admin.get("/api/users/")) == 1
        assert server.admin.get("/api/webhooks/") == []
        server.admin.post(
            "/api/jwt/settings", {"api_tokens_enabled": True, "legacy_api_tokens_enabled": False}
        )
        assert "Legacy tokens" in findings(config, "Label Studio")["unchecked"].what
    finally:
        server.kill()
