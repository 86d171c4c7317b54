"""What people have on the screen and have not submitted."""

from collections.abc import Iterator

from litscreen.labelstudio.annotations import read_form
from litscreen.labelstudio.client import Json, LabelStudio, task_filter, unless_deleted
from litscreen.labelstudio.interface import Interface


def tasks_with_drafts(client: LabelStudio, project_id: int) -> set[int]:
    has_draft = task_filter("draft_exists", "equal", "Boolean", True)
    pages = client.task_pages(project_id, "id", has_draft)
    return {task["id"] for page in pages for task in page}


def read_drafts(client: LabelStudio, task: int, interface: Interface) -> Iterator[Json]:
    with unless_deleted():
        for draft in client.get(f"/api/tasks/{task}/drafts"):
            # This is the only place where a draft names its user's id.
            reviewer = client.email_of(int(draft["created_username"].rpartition(" ")[2]))
            yield {**draft, **read_form(draft, interface), "reviewer": reviewer}
