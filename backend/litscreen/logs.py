"""Logging for the long-running commands."""

import logging
import re

_CREDENTIAL = re.compile(r"\b[0-9a-f]{40}\b|\beyJ[\w-]+\.[\w-]+\.[\w-]+|(?<=://)[^/\s@]+(?=@)")


def without_credentials(text: str) -> str:
    return _CREDENTIAL.sub("<secret>", text)


class _WithoutCredentials(logging.Formatter):
    """Libraries log addresses, and some of litscreen's addresses are credentials."""

    def format(self, record: logging.LogRecord) -> str:
        return without_credentials(super().format(record))


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_WithoutCredentials("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("litscreen").setLevel(logging.INFO)
