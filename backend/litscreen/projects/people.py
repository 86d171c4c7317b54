"""Who manages a review, and how others join it."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from litscreen.engine import Engine
from litscreen.review.log import Management
from litscreen.store.log import append, load_history
from litscreen.store.tables import Project, now
from screeners.errors import ScreeningError


def set_managers(engine: Engine, project: Project, emails: Sequence[str], by: str) -> None:
    before = load_history(engine.store, project.key).managers
    accounts = {email.lower(): email for email in (*before, *list_accounts(engine))}
    if unknown := [email for email in emails if email.lower() not in accounts]:
        raise ScreeningError(f"Label Studio has no account for {unknown[0]}. Invite them first.")
    managers = tuple(dict.fromkeys(accounts[email.lower()] for email in emails))
    if managers != before:
        append(engine.store, project.key, [Management(at=now(), managers=managers, by=by)])


def list_accounts(engine: Engine) -> list[str]:
    return sorted(user["email"] for user in engine.label_studio.get("/api/users/"))


def invitation_url(engine: Engine, project_id: int) -> str:
    """Label Studio's own, which ends on the review once the account is made."""
    token = engine.label_studio.get("/api/invite")["token"]
    return (
        f"{engine.config.label_studio_browser_url}/user/signup/?token={token}"
        f"&next={urlsplit(engine.config.project_url(project_id)).path}"
    )
