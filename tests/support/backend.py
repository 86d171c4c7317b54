"""The real `litscreen` command, run as a user would run it."""

import json
import os
import subprocess
from functools import cached_property

from litscreen.config import Config
from litscreen.demo import sample
from litscreen.demo.service import LITSCREEN, LOOPBACK, BackendService, Service, free_port
from litscreen.engine import open_engine


class Backend(BackendService):
    """`litscreen serve` and its workers. Not started yet.

    Each keyword is a setting: `redis_url=...` sets LITSCREEN_REDIS_URL. Without `label_studio`
    the backend has no token, as when only its URL is pasted into a project.
    """

    def __init__(self, folder, label_studio=None, **settings):
        port = free_port()
        self.folder = folder
        self.data_dir = folder / "data"
        self.workers = []
        folder.mkdir(parents=True, exist_ok=True)
        chosen = {"data_dir": self.data_dir, "url": f"http://{LOOPBACK}:{port}"}
        if label_studio is not None:
            chosen["label_studio_url"] = label_studio.url
            chosen["label_studio_token"] = label_studio.token
        self.settings = chosen | settings
        super().__init__(
            port, {**os.environ, **as_environment(self.settings)}, folder / "serve.log"
        )

    @cached_property
    def engine(self):
        """This backend's store and credentials, in the test's own process."""
        return open_engine(Config(**self.settings))

    def restart(self):
        self.kill()
        self.start()

    def add_worker(self, *queues):
        log = self.folder / f"worker-{len(self.workers) + 1}.log"
        command = [*LITSCREEN, "worker", *queues]
        worker = Service("The worker", command, self.environment, log, lambda: True)
        self.workers.append(worker)
        worker.start()
        return worker

    def close(self):
        for service in [self, *self.workers]:
            service.kill()

    def logs(self):
        services = [service for service in [self, *self.workers] if service.log.exists()]
        return "\n".join(f"--- {service.log.name}\n{service.output()}" for service in services)

    def spawn(self, *arguments, **settings):
        """Start a command without waiting for it."""
        return subprocess.Popen(
            [*LITSCREEN, *map(str, arguments)],
            env={**self.environment, **as_environment(settings)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def cli(self, *arguments, check=True, **settings):
        """Run a command with this backend's settings, or with those given in their place."""
        with self.spawn(*arguments, **settings) as process:
            try:
                stdout, stderr = process.communicate()
            finally:
                process.kill()
        assert not (check and process.returncode), f"litscreen {arguments[0]}: {stdout}{stderr}"
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def create(self, *options, file=None, count=40, seed=0, question=sample.QUESTION):
        """Make a project from `file`, or from `count` sample records, and return its id."""
        if file is None:
            file = sample.sample_review(count, seed).write(self.folder / f"sample-{seed}.jsonl")
        reply = self.cli("create", file, "--question", question, "--json", *options)
        return json.loads(reply.stdout)["project"]


def as_environment(settings):
    return {f"LITSCREEN_{name.upper()}": str(value) for name, value in settings.items()}
