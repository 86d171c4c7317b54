"""The science of screening: text in, scores out.

The commands import this package to print their help, so numpy and the models load on first use.
"""

from typing import TYPE_CHECKING, Any

from screeners.question import Question

if TYPE_CHECKING:
    from screeners.interface import Document, Screener

__all__ = ["Document", "Question", "load_screener"]


def load_screener(name_or_folder: str | None = None) -> "Screener":
    """The shipped `default`, its word-based half `words`, or a folder made by `litscreen train`."""
    from screeners import storage

    return storage.load_screener(name_or_folder)


def __getattr__(name: str) -> Any:
    if name != "Document":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from screeners.interface import Document

    return Document
