"""Title and abstract screening for systematic reviews, in Label Studio."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from litscreen.projects.project import Project
    from litscreen.records.duplicates import deduplicate
    from litscreen.records.reading import read_files
    from litscreen.records.writing import write_records
    from litscreen.review.log import SearchDetails

__version__ = "0.1.0"
__all__ = ["Project", "SearchDetails", "deduplicate", "read_files", "write_records"]
_HOMES = {
    "Project": "projects.project",
    "SearchDetails": "review.log",
    "deduplicate": "records.duplicates",
    "read_files": "records.reading",
    "write_records": "records.writing",
}


def __getattr__(name: str) -> Any:
    """Each is imported on first use, so that `litscreen --help` stays quick."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
