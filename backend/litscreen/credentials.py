"""Every credential is derived from one secret, so none is stored and none opens another."""

import hmac
import secrets
from dataclasses import dataclass, field

from filelock import FileLock

from litscreen.config import Config, variable
from screeners.errors import ScreeningError

SHORTEST_SECRET = 16


@dataclass(frozen=True)
class Credentials:
    config: Config
    secret: str = field(repr=False)

    @classmethod
    def load(cls, config: Config) -> "Credentials":
        secret = config.secret or _stored_secret(config)
        if len(secret) < SHORTEST_SECRET:
            raise ScreeningError(
                f"{variable('secret')} must have at least {SHORTEST_SECRET} characters."
            )
        return cls(config, secret)

    def derive(self, purpose: str) -> str:
        return hmac.new(self.secret.encode(), purpose.encode(), "sha256").hexdigest()[:40]

    @property
    def admin_token(self) -> str:
        return self.derive("admin")

    @property
    def demo_token(self) -> str:
        return self.derive("demo")

    def protocol_token(self, project_id: int) -> str:
        return self.derive(f"protocol:{project_id}")

    def status_token(self, project_id: int) -> str:
        return self.derive(f"status:{project_id}")

    def backend_url(self, project_id: int) -> str:
        """What Label Studio calls. Its users can all read it, so it opens one project only."""
        return f"{self.config.url}/p/{project_id}/{self.protocol_token(project_id)}"

    def status_url(self, project_id: int) -> str:
        return f"{self.config.browser_url}/status/{project_id}/{self.status_token(project_id)}"


def matches(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


def _stored_secret(config: Config) -> str:
    config.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = config.data_dir / "secret"
    with FileLock(config.data_dir / "secret.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_hex(32))
        return path.read_text().strip()
