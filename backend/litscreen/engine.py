"""The parts that every command, route and job works with."""

from functools import cached_property

from litscreen.config import Config, variable
from litscreen.credentials import Credentials
from litscreen.labelstudio.client import LabelStudio
from litscreen.store import Store, open_store
from screeners.errors import ScreeningError
from screeners.interface import Screener


class Engine:
    def __init__(self, config: Config, store: Store) -> None:
        self.config = config
        self.store = store
        self._screeners: dict[str | None, Screener] = {}

    @cached_property
    def credentials(self) -> Credentials:
        return Credentials.load(self.config)

    @property
    def has_token(self) -> bool:
        return bool(self.config.label_studio_token)

    @cached_property
    def label_studio(self) -> LabelStudio:
        if not self.has_token:
            raise ScreeningError(
                f"This needs Label Studio's API. Set {variable('label_studio_url')} to its "
                f"address and {variable('label_studio_token')} to the access token under "
                "Account & Settings."
            )
        return LabelStudio(self.config.label_studio_url, self.config.label_studio_token)

    def screener(self, model: str | None = None) -> Screener:
        if model not in self._screeners:
            from screeners import load_screener

            self._screeners[model] = load_screener(model)
        return self._screeners[model]


def open_engine(config: Config | None = None) -> Engine:
    """With no config, the `LITSCREEN_*` variables decide."""
    config = config or Config.from_environment()
    return Engine(config, open_store(config))
