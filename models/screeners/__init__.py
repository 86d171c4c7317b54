"""The science of screening: text in, scores out."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from screeners.interface import Screener


def load_screener(name_or_folder: str | None = None) -> "Screener":
    """The shipped `default`, its word-based half `words`, or a folder made by `litscreen train`."""
    # Imported here so that the light modules of this package stay light.
    from screeners import storage

    return storage.load_screener(name_or_folder)
