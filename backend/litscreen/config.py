"""Where litscreen keeps its data and finds its peers, from the environment."""

import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from platformdirs import user_data_path

from screeners.errors import ScreeningError

DEFAULT_PORT = 9090
DEFAULT_URL = f"http://127.0.0.1:{DEFAULT_PORT}"
QUEUE_NAMES = ("rounds", "encoding", "training")


def variable(setting: str) -> str:
    return f"LITSCREEN_{setting.upper()}"


@dataclass(frozen=True)
class Config:
    """Each field is the variable `LITSCREEN_<FIELD>`. Whatever may hold a secret has no repr."""

    data_dir: Path = field(default_factory=lambda: user_data_path("litscreen", appauthor=False))
    database_url: str = field(default="", repr=False)
    redis_url: str = field(default="", repr=False)
    label_studio_url: str = ""
    label_studio_public_url: str = ""
    """Where browsers reach Label Studio, if that differs."""
    label_studio_token: str = field(default="", repr=False)
    url: str = DEFAULT_URL
    """Where Label Studio reaches the backend."""
    public_url: str = ""
    """Where browsers reach it, if that differs."""
    secret: str = field(default="", repr=False)
    reconcile_seconds: float = 30.0
    """How often Label Studio is read for decisions whose webhook was lost."""
    demo_account: str = ""
    """The file with the account that the demo's address signs in to."""

    def __post_init__(self) -> None:
        for setting in ("label_studio_url", "label_studio_public_url", "url", "public_url"):
            object.__setattr__(self, setting, _web_address(setting, getattr(self, setting)))
        if self.label_studio_token and not self.label_studio_url:
            raise ScreeningError(
                f"{variable('label_studio_token')} is set, but {variable('label_studio_url')} "
                "is not. Set it to Label Studio's address, such as http://127.0.0.1:8080."
            )
        if not (self.label_studio_token.isascii() and self.label_studio_token.isprintable()):
            raise ScreeningError(
                f"{variable('label_studio_token')} holds characters that no token has. "
                "Copy it again from Account & Settings in Label Studio."
            )
        if not self.reconcile_seconds > 0:
            raise ScreeningError(f"{variable('reconcile_seconds')} must be above zero.")

    @property
    def browser_url(self) -> str:
        return self.public_url or self.url

    @property
    def label_studio_browser_url(self) -> str:
        return self.label_studio_public_url or self.label_studio_url

    def project_url(self, project_id: int) -> str:
        """The project's page in Label Studio, for a browser."""
        return f"{self.label_studio_browser_url}/projects/{project_id}/data"

    @classmethod
    def from_environment(cls, **defaults: Any) -> "Config":
        values = defaults
        for setting in fields(cls):
            if text := os.environ.get(variable(setting.name), "").strip():
                try:
                    values[setting.name] = setting.type(text)  # type: ignore[operator]
                except ValueError:
                    raise ScreeningError(f"{variable(setting.name)} must be a number.") from None
        return cls(**values)

    def to_environment(self) -> dict[str, str]:
        return {variable(item.name): str(getattr(self, item.name)) for item in fields(self)}


def _web_address(setting: str, address: str) -> str:
    if not address:
        return ""
    try:
        parts = urlsplit(address)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or parts.username or parts.query:
        raise ScreeningError(
            f"{variable(setting)} must be a plain address such as http://127.0.0.1:8080, "
            "with no login or query in it."
        )
    return address.rstrip("/")
