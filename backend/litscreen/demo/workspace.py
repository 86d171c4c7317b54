"""The demo's folder and its two servers. A second run finds everything as it was left."""

import json
import os
import shlex
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from litscreen.config import Config, settings_in_environment, variable
from litscreen.demo.label_studio import ACCOUNT_FILE, LabelStudioService
from litscreen.demo.service import LOOPBACK, BackendService, free_port
from litscreen.engine import open_engine
from litscreen.projects.connect import set_project
from litscreen.projects.people import set_managers
from litscreen.projects.project import Project
from litscreen.projects.searches import Searches
from litscreen.projects.state import ADMIN
from litscreen.records.writing.atomic import replacing
from litscreen.rounds.rank import digest
from litscreen.store.log import load_history
from litscreen.store.projects import list_projects
from screeners.errors import ScreeningError
from screeners.interface import Progress, Question


@dataclass
class Memory:
    backend_url: str = ""
    """Where Label Studio was last told to find the backend."""
    projects: dict[str, int] = field(default_factory=dict)
    """By a digest of question and records."""


class Workspace:
    def __init__(self, folder: Path, label_studio_port: int, backend_port: int) -> None:
        self.label_studio = LabelStudioService(
            folder / "label-studio", free_port(label_studio_port)
        )
        port = free_port(backend_port)
        config = Config(
            **settings_in_environment("reader_"),
            data_dir=folder / "litscreen",
            label_studio_url=self.label_studio.url,
            label_studio_token=self.label_studio.account.token,
            url=f"http://{LOOPBACK}:{port}",
            demo_account=str(self.label_studio.folder.absolute() / ACCOUNT_FILE),
        )
        # Every other setting is given, so none of the user's own can lead to another store.
        settings = config.to_environment()
        self.backend = BackendService(port, {**os.environ, **settings}, folder / "backend.log")
        self.engine = open_engine(config)
        self.settings_file = folder / "settings.sh"
        with replacing(self.settings_file) as file:
            kept = (item for item in settings.items() if item[0] != variable("reader_key"))
            lines = (f"export {name}={shlex.quote(value)}\n" for name, value in kept)
            file.write(os.fsencode("".join(lines)))
        self._memory_file = folder / "demo.json"
        stored = json.loads(self._memory_file.read_text()) if self._memory_file.exists() else {}
        self._memory = Memory(**stored)

    def project_titles(self) -> dict[int, str]:
        found = self.engine.label_studio.projects("id", "title")
        return {project["id"]: project["title"] for project in found}

    def follow_moved_backend(self) -> None:
        """A busy port gives the backend a new address, which the projects must learn."""
        if self._memory.backend_url != self.backend.url:
            existing = self.project_titles()
            for project in list_projects(self.engine.store):
                if project.connected and project.id in existing:
                    set_project(self.engine, project.id)
            self._memory.backend_url = self.backend.url
            self._remember()

    def adopt_reviews(self) -> None:
        """Those that were made by a command have no manager, and the demo has one person."""
        store, existing = self.engine.store, self.project_titles()
        for project in list_projects(store):
            if project.id in existing and not load_history(store, project.key).managers:
                set_managers(self.engine, project, [self.label_studio.account.email], ADMIN)

    @property
    def address(self) -> str:
        """It signs in to the demo's account."""
        return f"{self.backend.url}/demo/{self.engine.credentials.demo_token}"

    def open_review(
        self, searches: Searches, question: Question, title: str, progress: Progress
    ) -> tuple[int, bool]:
        """The project for these records and this question, and whether it is new."""
        identity = digest(question, [record.document for record in searches.records])
        if (known := self._memory.projects.get(identity)) in self.project_titles():
            return known, False
        project = Project.create(
            searches,
            question,
            title=title,
            by=self.label_studio.account.email,
            progress=progress,
            engine=self.engine,
        )
        self._memory.projects[identity] = project.id
        self._remember()
        return project.id, True

    def watch(self) -> None:
        """Returns only by raising: on Ctrl-C, or when a server has stopped."""
        while True:
            time.sleep(0.5)
            self.label_studio.require_running()
            self.backend.require_running()

    def _remember(self) -> None:
        with replacing(self._memory_file) as file:
            file.write(json.dumps(asdict(self._memory)).encode())


@contextmanager
def running_workspace(
    folder: Path, label_studio_port: int, backend_port: int
) -> Iterator[Workspace]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)  # It holds the password and the tokens.
    # An institution's proxy cannot reach this machine's loopback.
    unproxied = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ["no_proxy"] = ",".join(filter(None, (unproxied, LOOPBACK)))
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / "demo.lock", timeout=0))
        except Timeout:
            raise ScreeningError(
                "The demo is running already. Use it, or stop it with Ctrl-C in its terminal."
            ) from None
        workspace = Workspace(folder, label_studio_port, backend_port)
        services = (workspace.label_studio, workspace.backend)
        for service in services:
            stack.callback(service.stop)
            service.launch()
        for service in services:
            service.wait_until_ready()
        workspace.follow_moved_backend()
        workspace.adopt_reviews()
        yield workspace
