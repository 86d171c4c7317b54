"""Check what Label Studio sends, so that the rest can rely on its shape."""

import re
from datetime import datetime
from typing import Any

from litscreen.labelstudio.client import Json, project_key
from screeners.errors import ScreeningError

_KEY = re.compile(r"[1-9][0-9]{0,17}(\.[0-9]{1,18})?")
LARGEST_ID = 2**63 - 1


class MalformedRequest(ScreeningError):
    pass


def field(message: Any, name: str, kind: type) -> Any:
    value: Any = message.get(name) if isinstance(message, dict) else None
    if type(value) is not kind or (isinstance(value, int) and not 0 < value <= LARGEST_ID):
        raise MalformedRequest(f'The request needs "{name}" as {_KINDS[kind]}.')
    return value


_KINDS = {str: "text", int: "a positive whole number", list: "a list", dict: "an object"}


def time_field(message: Any, name: str) -> datetime:
    try:
        time = datetime.fromisoformat(field(message, name, str))
        if time.tzinfo and time.year in range(1970, 9000):
            return time
    except ValueError:
        pass
    raise MalformedRequest(f'The request needs "{name}" as a time with its zone.')


def key_of(message: Any) -> str:
    """The project's key. Webhooks describe the project, and the other calls name it."""
    project = message.get("project") if isinstance(message, dict) else None
    if isinstance(project, dict):
        field(project, "id", int)
        time_field(project, "created_at")
        project = project_key(project)
    if not isinstance(project, str) or not _KEY.fullmatch(project):
        raise MalformedRequest('The request needs "project", as in "4.1798879627".')
    return project


def tasks_of(message: Json, name: str) -> list[Json]:
    tasks = listed(message, name)
    for task in tasks:
        field(task, "data", dict)
    return tasks


def listed(message: Json, name: str) -> list[Json]:
    """Objects with an id. Label Studio sends one or a list under the same name."""
    items = [message[name]] if isinstance(message.get(name), dict) else field(message, name, list)
    for item in items:
        field(item, "id", int)
    return items
