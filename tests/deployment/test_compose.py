import json
import os
import re
import subprocess
from urllib.parse import urlsplit

import pytest

from litscreen.demo.label_studio import SETTINGS
from tests.support.compose import ROOT, filled_in, read_services, run_config


@pytest.fixture(scope="module")
def services():
    return read_services(filled_in() | {"COMPOSE_PROFILES": "gpu"})


@pytest.mark.parametrize("name", filled_in())
def test_no_credential_has_a_default(name):
    values = filled_in()
    del values[name]
    result = run_config(values)
    assert result.returncode != 0
    assert name in result.stderr


def test_every_service_has_a_health_check_and_restarts(services):
    assert len(services) == 8
    for service in services.values():
        assert service["healthcheck"]["test"]
        assert service["restart"] == "unless-stopped"


def test_images_are_pinned(services):
    images = [service["image"] for service in services.values() if "build" not in service]
    images += re.findall(r"^FROM (\S+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    assert len(images) == 4
    for image in images:
        assert re.search(r":\d+\.\d+", image)
    version = services["label-studio"]["image"].split(":")[1]
    assert f"label-studio=={version}" in (ROOT / "constraints/label-studio.txt").read_text().split()


def test_only_the_two_web_ports_are_published_and_on_loopback(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert {(port["host_ip"], port["published"]) for port in ports} == {
        ("127.0.0.1", "8080"),
        ("127.0.0.1", "9090"),
    }


def test_label_studio_is_given_a_dotted_name_for_the_backend(services):
    backend = services["backend"]
    host = urlsplit(backend["environment"]["LITSCREEN_URL"]).hostname
    assert "." in host
    assert host in backend["networks"]["default"]["aliases"]


def test_state_is_kept_in_volumes_that_backend_and_workers_share(services):
    for name, service in services.items():
        volumes = [volume["source"] for volume in service.get("volumes", [])]
        if "build" in service:
            assert volumes == ["litscreen"]
        elif name != "redis":
            assert volumes == [name]


def test_the_gpu_worker_starts_only_with_its_profile(services):
    [device] = services["gpu-worker"]["deploy"]["resources"]["reservations"]["devices"]
    assert device["capabilities"] == ["gpu"]
    assert "gpu-worker" not in read_services(filled_in())


def test_label_studio_is_as_private_as_the_demos(services):
    environment = services["label-studio"]["environment"]
    for name in (
        "DISABLE_SIGNUP_WITHOUT_LINK",
        "COLLECT_ANALYTICS",
        "SENTRY_DSN",
        "FRONTEND_SENTRY_DSN",
    ):
        assert environment[name] == SETTINGS[name]


@pytest.mark.parametrize(
    ("address", "origin"),
    [
        ("", ""),
        ("https://example.org", "https://example.org"),
        ("https://Example.org:443/", "https://example.org"),
        ("https://example.org:8443/a/Screening/", "https://example.org:8443"),
    ],
)
def test_label_studio_gets_the_email_and_origin_as_it_compares_them(tmp_path, address, origin):
    typed = {"ADMIN_EMAIL": "Ann.O'Neil@Example.org", "LABEL_STUDIO_PUBLIC_URL": address}
    service = read_services(filled_in() | typed)["label-studio"]
    (tmp_path / "label-studio").write_text("#!/bin/sh\nenv")
    (tmp_path / "label-studio").chmod(0o755)
    environment = service["environment"] | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    given = subprocess.check_output(service["command"], env=environment, text=True).splitlines()
    assert "LABEL_STUDIO_USERNAME=ann.o'neil@example.org" in given
    assert f"CSRF_TRUSTED_ORIGINS={origin}" in given
    assert f"LABEL_STUDIO_HOST={address}" in given


def test_enter_does_not_submit_where_nothing_keeps_it_from_a_focused_button(services):
    [keys] = json.loads(services["label-studio"]["environment"]["EDITOR_KEYMAP"]).values()
    assert "s" in keys["key"].split(",")
    assert "enter" not in [*keys["key"].split(","), *keys["mac"].split(",")]
