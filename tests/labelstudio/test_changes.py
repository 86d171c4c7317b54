"""No change is missed, whatever the two clocks say, and none is read for ever."""

from datetime import UTC, datetime, timedelta

import pytest

from litscreen.labelstudio.changes import LOOK_BACK, Changes, Watermark
from litscreen.labelstudio.client import LabelStudio


@pytest.fixture
def project(label_studio):
    admin = label_studio.admin
    project = admin.post("/api/projects/", {"title": "Changes"})["id"]
    admin.post(f"/api/projects/{project}/import", [{"text": str(n)} for n in range(150)])
    return project


def read(label_studio, project, last):
    changes = Changes(LabelStudio(label_studio.url, label_studio.token), last)
    tasks = [task["id"] for page in changes.pages(project, "id") for task in page]
    return tasks, changes.watermark()


@pytest.mark.parametrize("idle", [LOOK_BACK * 2, timedelta(days=400)])
def test_changes_are_read_until_they_have_settled(label_studio, project, idle):
    everything, first = read(label_studio, project, None)
    assert everything == sorted(everything) and len(everything) == 150

    # As if litscreen's clock had gone on, or had jumped, and Label Studio's had not.
    again, second = read(label_studio, project, Watermark(first.at - idle, first.until))
    assert again
    nothing, third = read(label_studio, project, second)
    assert nothing == []
    assert third.until - LOOK_BACK < datetime.now(UTC)

    label_studio.admin.patch(f"/api/tasks/{everything[3]}/", {"meta": {"edited": True}})
    assert read(label_studio, project, third)[0] == [everything[3]]
