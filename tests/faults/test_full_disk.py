"""The data folder is a small file system of its own, filled to the last byte."""

import pytest

from litscreen.demo.sample import QUESTION, sample_review
from tests.support.screening import Screening
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


def test_reviewers_go_on_and_nothing_is_lost(small_disk, start_backend, label_studio, undisturbed):
    backend = start_backend(label_studio, data_dir=small_disk.folder, reconcile_seconds=1)
    screening = Screening(backend, label_studio.admin)
    with small_disk.full():
        screening.decide_all()
        wait_until(lambda: "disk is full" in backend.logs(), "the log to name the cause")
        assert label_studio.admin.next_task(screening.id)["predictions"][0]["result"]
    screening.assert_ends_like(undisturbed)


def test_create_says_why_and_leaves_nothing(small_disk, start_backend, label_studio, tmp_path):
    backend, admin = start_backend(label_studio, data_dir=small_disk.folder), label_studio.admin
    file = sample_review(40).write(tmp_path / "search.jsonl")
    projects = admin.get("/api/projects/")["count"]
    with small_disk.full():
        result = backend.cli("create", file, "--question", QUESTION, check=False)
    assert result.returncode == 1
    assert "disk is full" in result.stderr or "No space left" in result.stderr
    assert "Traceback" not in result.stderr
    assert admin.get("/api/projects/")["count"] == projects
    assert len(admin.tasks(backend.create(file=file))) == 40


def test_an_export_leaves_the_earlier_file_whole(small_disk, backend):
    project, output = backend.create(), small_disk.folder / "decisions.csv"
    backend.cli("export", project, "-o", output)
    earlier = output.read_bytes()
    with small_disk.full():
        result = backend.cli("export", project, "-o", output, check=False)
    assert result.returncode == 1
    assert "No space left" in result.stderr
    assert list(small_disk.folder.iterdir()) == [output]
    assert output.read_bytes() == earlier
