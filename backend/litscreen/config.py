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
QUEUE_NAMES = ("rounds", "encoding", "reading", "training")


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
    reader_url: str = ""
    """Of a language model with OpenAI's API. Records go there only if a review's lead says so."""
    reader_model: str = ""
    reader_key: str = field(default="", repr=False)
    reader_timeout: float = 300.0
    demo_account: str = ""
    """The file with the account that the demo's address signs in to."""

    def __post_init__(self) -> None:
        for setting in (
            "label_studio_url",
            "label_studio_public_url",
            "url",
            "public_url",
            "reader_url",
        ):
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
        if bool(self.reader_url) != bool(self.reader_model):
            raise ScreeningError(
                f"The reader needs both {variable('reader_url')} and {variable('reader_model')}."
            )
        if not (self.reader_key.isascii() and self.reader_key.isprintable()):
            raise ScreeningError(f"{variable('reader_key')} holds characters that no key has.")
        for setting in ("reconcile_seconds", "reader_timeout"):
            if not getattr(self, setting) > 0:
                raise ScreeningError(f"{variable(setting)} must be above zero.")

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
        return cls(**defaults | settings_in_environment())

    def to_environment(self) -> dict[str, str]:
        return {variable(item.name): str(getattr(self, item.name)) for item in fields(self)}


def settings_in_environment(prefix: str = "") -> dict[str, Any]:
    values = {}
    for setting in (each for each in fields(Config) if each.name.startswith(prefix)):
        if text := os.environ.get(variable(setting.name), "").strip():
            try:
                values[setting.name] = setting.type(text)  # type: ignore[operator]
            except ValueError:
                raise ScreeningError(f"{variable(setting.name)} must be a number.") from None
    return values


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
