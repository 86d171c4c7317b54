"""Redis and PostgreSQL servers of the tests' own."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import redis

from litscreen.demo.service import LOOPBACK, Service, free_port


class Redis(Service):
    """Keeps nothing on disk, so killing it loses every queued job."""

    def __init__(self, folder):
        port = free_port()
        self.url = f"redis://{LOOPBACK}:{port}/0"
        self.client = redis.Redis.from_url(self.url)
        command = ["redis-server", "--bind", LOOPBACK, "--port", str(port), "--save", ""]
        command += ["--dir", folder]
        super().__init__("Redis", command, os.environ, folder / "redis.log", self._answers)

    def _answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False


def postgres_programs():
    """The folder that holds initdb, or None. Debian keeps it off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return Path(found).resolve().parent if found else None


class Postgres:
    def __init__(self, port, password):
        self.port, self.password = port, password

    def new_database(self):
        """The SQLAlchemy URL of a new, empty database."""
        name = f"test_{secrets.token_hex(4)}"
        server = f"postgres:{self.password}@{LOOPBACK}:{self.port}"
        with psycopg.connect(f"postgresql://{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"postgresql+psycopg://{server}/{name}"


@contextmanager
def running_postgres():
    # PostgreSQL refuses to run as root, and nobody else may enter root's pytest folder.
    user = "nobody" if os.geteuid() == 0 else None
    server = Postgres(free_port(), secrets.token_hex(8))
    with tempfile.TemporaryDirectory(prefix="litscreen-postgres-") as folder:

        def run(program, *arguments):
            command = [postgres_programs() / program, "--pgdata", "data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(server.password)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)
        run("initdb", "-U", "postgres", "--pwfile=password", "--auth=scram-sha-256", "--no-sync",
            "--encoding=UTF8", "--no-locale")  # fmt: skip
        options = f"-h {LOOPBACK} -p {server.port} -k {folder} -c fsync=off"
        run("pg_ctl", "start", "--wait", "--timeout=180", "--log=log", "-o", options)
        try:
            yield server
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
