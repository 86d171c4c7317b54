"""A server run as a child process on loopback."""

import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import requests

from screeners.errors import ScreeningError

LITSCREEN = (sys.executable, "-P", "-m", "litscreen")
LOOPBACK = "127.0.0.1"
START_SECONDS = 600
"""Label Studio's first start takes about a minute, and many times that on a busy laptop."""
STOP_SECONDS = 15


def free_port(preferred: int = 0) -> int:
    """`preferred` if nothing listens there, else a port that the system picks."""
    try:
        _bind("", preferred)  # macOS lets loopback be bound beside a server on every address.
        return _bind(LOOPBACK, preferred)
    except OSError:
        return _bind(LOOPBACK, 0)


def _bind(host: str, port: int) -> int:
    with socket.socket() as probe:
        # A port that the last run has just left is free.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind((host, port))
        return probe.getsockname()[1]


def is_healthy(url: str) -> bool:
    with requests.Session() as session:
        session.trust_env = False  # An institution's proxy cannot reach this machine's loopback.
        try:
            return session.get(f"{url}/health", timeout=10).ok
        except requests.RequestException:
            return False


class Service:
    """The child stays in our process group, so closing the terminal leaves nothing behind."""

    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        environment: Mapping[str, str],
        log: Path,
        is_ready: Callable[[], bool],
    ) -> None:
        self.name = name
        self.command = command
        self.environment = environment
        self.log = log
        self.is_ready = is_ready
        self.process: subprocess.Popen[bytes] | None = None

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def launch(self) -> None:
        """Start without waiting, so that several services can start side by side."""
        if self.running:
            return
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )

    def start(self) -> None:
        """Launch if need be, and wait until it answers."""
        self.launch()
        self.wait_until_ready()

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not self.is_ready():
            self.require_running()
            if time.monotonic() > deadline:
                self.stop()
                raise self._failure(f"did not answer within {START_SECONDS} seconds")
            time.sleep(0.2)

    def require_running(self) -> None:
        if not self.running:
            raise self._failure("has stopped")

    def stop(self) -> None:
        if self.process is not None:
            self.process.terminate()
            try:
                self.process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                self.kill()

    def kill(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.wait()

    def output(self) -> str:
        return self.log.read_text(encoding="utf-8", errors="replace")

    def _failure(self, what: str) -> ScreeningError:
        last_lines = "\n".join(self.output().splitlines()[-10:])
        return ScreeningError(f"{self.name} {what}. Its log, {self.log}, ends with:\n{last_lines}")


class BackendService(Service):
    def __init__(self, port: int, environment: Mapping[str, str], log: Path) -> None:
        self.url = f"http://{LOOPBACK}:{port}"
        command = [*LITSCREEN, "serve", "--host", LOOPBACK, "--port", str(port)]
        super().__init__("The backend", command, environment, log, lambda: is_healthy(self.url))
