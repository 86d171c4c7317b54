"""Start a private Label Studio that can reach a backend on the same machine."""

import json
import os
import secrets
import shutil
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from litscreen.demo.service import LOOPBACK, Service, is_healthy
from screeners.errors import ScreeningError

ACCOUNT_FILE = "account.json"
BANNED_SUBNETS = (
    "0.0.0.0/8,10.0.0.0/8,100.64.0.0/10,169.254.0.0/16,172.16.0.0/12,192.168.0.0/16,"
    "::ffff:0:0/96,fc00::/7,fe80::/10"
)
"""Label Studio's address check stays on for private networks. Only loopback is let through."""

SETTINGS = {
    "USE_DEFAULT_BANNED_SUBNETS": "false",
    "USER_ADDITIONAL_BANNED_SUBNETS": BANNED_SUBNETS,
    "ALLOWED_HOSTS": f"{LOOPBACK},localhost",
    "CORS_ALLOW_ALL_ORIGINS": "false",
    "DISABLE_SIGNUP_WITHOUT_LINK": "true",
    "ENABLE_LEGACY_API_TOKEN": "true",
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "EDITOR_KEYMAP": json.dumps({"annotation:submit": {"key": "enter,s", "mac": "enter,s"}}),
    # One busy laptop runs everything, so a late answer is better than none.
    "ML_TIMEOUT_HEALTH": "10",
    "ML_TIMEOUT_SETUP": "30",
    "WEBHOOK_TIMEOUT": "10",
    # Label Studio also reads these without its prefix, and other programs set them.
    "HOST": "",
    "DEBUG": "false",
    "DJANGO_DB": "sqlite",
}

DJANGO_SETTINGS = Path(__file__).with_name("django_settings.py.txt")


@dataclass(frozen=True)
class Account:
    email: str
    password: str
    token: str

    @classmethod
    def kept_in(cls, folder: Path) -> "Account":
        """The folder's account, made on first use."""
        path = folder / ACCOUNT_FILE
        if not path.exists():
            account = cls("reviewer@example.org", secrets.token_hex(8), secrets.token_hex(20))
            draft = path.with_suffix(".part")
            draft.touch(mode=0o600)
            draft.write_text(json.dumps(asdict(account)))
            draft.replace(path)
        return cls(**json.loads(path.read_text()))


def find_label_studio() -> Path:
    """The program in the environment that `make install` puts beside ours, or on the PATH."""
    beside = Path(sys.prefix).with_name(".venv-label-studio") / "bin"
    found = shutil.which("label-studio", path=beside) or shutil.which("label-studio")
    if found is None:
        raise ScreeningError(
            "Label Studio is not installed. Run `make install` in litscreen's folder, or install "
            "label-studio in an environment of its own and put that on the PATH."
        )
    return Path(found)


class LabelStudioService(Service):
    """`settings` are further Label Studio settings, named without their prefix."""

    def __init__(self, folder: Path, port: int, settings: Mapping[str, str] | None = None) -> None:
        program = find_label_studio()
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        self.folder = folder
        self.account = Account.kept_in(folder)
        self.url = f"http://{LOOPBACK}:{port}"
        chosen = {
            **SETTINGS,
            "BASE_DATA_DIR": str(folder.absolute()),
            "DATABASE_NAME": str(folder.absolute() / "label_studio.sqlite3"),
            "USERNAME": self.account.email,
            "PASSWORD": self.account.password,
            "USER_TOKEN": self.account.token,
            **(settings or {}),
        }
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("LABEL_STUDIO_", "LITSCREEN_", "PYTHONPATH", "DJANGO_"))
        }
        environment |= {f"LABEL_STUDIO_{name}": value for name, value in chosen.items()}
        shutil.copyfile(DJANGO_SETTINGS, folder / "demo_settings.py")
        environment["PYTHONPATH"] = str(folder.absolute())
        environment["DJANGO_SETTINGS_MODULE"] = "demo_settings"
        super().__init__(
            "Label Studio",
            [program, "start", "--no-browser", "--internal-host", LOOPBACK, "--port", str(port)],
            environment,
            folder / "label-studio.log",
            lambda: is_healthy(self.url),
        )
