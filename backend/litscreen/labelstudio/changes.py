"""Read the tasks that have changed, by Label Studio's own clock.

Only the stamps on its tasks tell that clock: under uWSGI it sends no Date header.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from litscreen.labelstudio.client import Json, LabelStudio, task_filter

LOOK_BACK = timedelta(seconds=5)
"""A change is stamped a moment before it is committed, so each reading goes back this far."""
USUAL_MOST = 100
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Watermark:
    at: datetime
    """When a reading began, by litscreen's clock."""
    until: datetime
    """Label Studio's clock stood at least here then."""


class Changes:
    """One reading, of one project or several. Without `last` it takes every task."""

    def __init__(self, client: LabelStudio, last: Watermark | None = None) -> None:
        self.client, self.last = client, last
        self._began = datetime.now(UTC)
        self._stamps: list[tuple[datetime, timedelta]] = []
        """Each project's newest, with how long after the beginning it was seen."""

    def pages(self, project_id: int, include: str) -> Iterator[list[Json]]:
        filters = []
        if self.last:
            since = (self.last.until - LOOK_BACK).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
            filters.append(task_filter("updated_at", "greater", "Datetime", since))
        newest, total = self.client.list_tasks(
            project_id, f"{include},updated_at", filters, "-tasks:updated_at", USUAL_MOST
        )
        if newest:
            # A stamp from a clock that was once set wrong must not hide all later changes.
            seen = datetime.now(UTC)
            stamp = min(datetime.fromisoformat(newest[0]["updated_at"]), seen).astimezone(UTC)
            self._stamps.append((stamp, seen - self._began))
        if total <= len(newest):
            yield sorted(newest, key=lambda task: task["id"])
        else:
            yield from self.client.task_pages(project_id, include, *filters)

    def watermark(self) -> Watermark:
        """For the next reading, once this one has been taken in."""
        if not self._stamps:
            return Watermark(self._began, self.last.until if self.last else LONG_AGO)
        at_least = [stamp - later for stamp, later in self._stamps]
        if self.last:
            # Time passes there too, or the last changes would be read again for ever.
            at_least.append(self.last.until + (self._began - self.last.at))
        newest, _ = max(self._stamps)
        return Watermark(self._began, min(max(at_least), newest + LOOK_BACK))
