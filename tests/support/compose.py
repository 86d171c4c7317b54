"""docker-compose.yml as Compose itself reads it. That needs no Docker engine."""

import json
import os
import secrets
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SECRETS = (
    "ADMIN_PASSWORD",
    "LABEL_STUDIO_TOKEN",
    "LITSCREEN_SECRET",
    "POSTGRES_PASSWORD",
    "REDIS_PASSWORD",
)


@cache
def find_compose():
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]):
            version = subprocess.run([*command, "version"], capture_output=True)
            if version.returncode == 0:
                return command
    pytest.skip("needs Docker Compose (no Docker engine, only the `compose` command)")


def filled_in():
    return {"ADMIN_EMAIL": "admin@example.org"} | {name: secrets.token_hex(20) for name in SECRETS}


def run_config(values):
    """`values` go over .env.example, as if an admin had copied and edited it."""
    command = [*find_compose(), "--env-file", ".env.example", "config", "--format", "json"]
    environment = {name: os.environ[name] for name in ("PATH", "HOME")} | values
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


def read_services(values):
    result = run_config(values)
    assert (result.returncode, result.stderr) == (0, "")
    # It writes a $ as $$, so that its output is a Compose file again.
    return json.loads(result.stdout.replace("$$", "$"))["services"]
