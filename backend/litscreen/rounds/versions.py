"""A project's fine-tuned versions: which there are, which is served, pinning and rolling back."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import select, update

from litscreen.engine import Engine
from litscreen.store.database import Store
from litscreen.store.ledger import request_job
from litscreen.store.log import amend
from litscreen.store.tables import ModelVersion, Project
from screeners.adapters.promotion import Validation
from screeners.errors import ScreeningError

ACTIVE_LEARNER = "active-learner"


@dataclass(frozen=True)
class Version:
    number: int
    created_at: datetime
    decisions: int
    settings: dict[str, Any]
    validation: Validation
    promoted: bool
    folder: str

    @property
    def name(self) -> str:
        return version_name(self.number)

    @property
    def method(self) -> str:
        """How it was made, in a few words."""
        settings = self.settings
        if settings["method"] == "full":
            return "full fine-tuning"
        configuration = settings["configuration"].capitalize()
        if settings["method"] == "adapter":
            return f"{configuration} adapter without knowledge"
        return f"{configuration} fusion of {', '.join(settings['knowledge'])}"

    @property
    def summary(self) -> str:
        rolled_back = self.validation.weight and not self.promoted
        return self.validation.describe() + (" Rolled back." if rolled_back else "")


def version_name(number: int) -> str:
    return f"finetuned-v{number}"


def list_versions(store: Store, key: str) -> list[Version]:
    """Oldest first."""
    query = select(ModelVersion).filter_by(project_key=key).order_by(ModelVersion.number)
    with store.transaction() as session:
        return [
            Version(
                row.number,
                row.created_at,
                row.decisions,
                row.settings,
                Validation(**row.validation),
                row.promoted,
                row.folder,
            )
            for row in session.scalars(query)
        ]


def version_in_use(project: Project, versions: Sequence[Version]) -> Version | None:
    """The pinned one, or else the newest that was promoted. None is the active learner."""
    if pinned := project.settings.pin:
        return next((version for version in versions if version.name == pinned), None)
    return next((version for version in reversed(versions) if version.promoted), None)


def describe_use(project: Project, versions: Sequence[Version]) -> str:
    version, pinned = version_in_use(project, versions), project.settings.pin
    if version is None:
        return f"The active learner ranks the queue{' (pinned)' if pinned else ''}."
    if pinned:
        return f"{version.name} ranks the queue alone (pinned), and learns from no new decision."
    return f"{version.name} ranks the queue together with the active learner."


def pin(engine: Engine, project: Project, choice: str | None, by: str = "") -> Project:
    """Serve one version, given by name or number, or `ACTIVE_LEARNER`. None lifts the pin."""
    if choice not in (None, ACTIVE_LEARNER):
        versions = list_versions(engine.store, project.key)
        named = [v.name for v in versions if choice in (v.name, f"v{v.number}", str(v.number))]
        if not named:
            known = ", ".join([ACTIVE_LEARNER, *(version.name for version in versions)])
            raise ScreeningError(f"Project {project.id} has no version {choice}. It has: {known}.")
        choice = named[0]
    amend(engine.store, project, {"pin": choice}, by)
    request_job(engine.store, project.key, "round")
    return project


def roll_back(engine: Engine, project: Project, by: str = "") -> Project:
    """Retire the version in use. The promoted one before it takes over, or the active learner."""
    version = version_in_use(project, list_versions(engine.store, project.key))
    if version is None:
        raise ScreeningError("There is nothing to roll back: the active learner ranks the queue.")
    from_it_on = (ModelVersion.project_key == project.key, ModelVersion.number >= version.number)
    with engine.store.transaction() as session:
        session.execute(update(ModelVersion).where(*from_it_on).values(promoted=False))
    return pin(engine, project, None, by)
