"""The fault strikes when Label Studio has stored the tasks, but has not yet said so."""

import json
from collections import Counter

import pytest

from litscreen.demo.sample import QUESTION, SampleReview, sample_review
from litscreen.projects.sending import IMPORTED_TOGETHER
from litscreen.records.record import Record
from tests.support.requirements import slow
from tests.support.screening import SAMPLE, Screening


def interrupt_and_repeat(site, victim, arguments, path="/import"):
    """Run the command into the fault. If it fails, do what its message says: run it again."""

    def kill():
        (command if victim == "command" else site.parts[victim]).kill()

    struck = site.proxy.strike_after("POST", path, kill, reply_arrives=victim != "label-studio")
    command = site.backend.spawn(*arguments)
    stdout, stderr = command.communicate()
    assert struck.is_set(), stderr
    assert "Traceback" not in stderr
    if victim != "command":
        site.parts[victim].start()
    return site.backend.cli(*arguments).stdout if command.returncode else stdout


def create(site, admin, victim, file, path="/import"):
    def project_ids():
        return {project["id"] for project in admin.get("/api/projects/", page_size=100)["results"]}

    before = project_ids()
    arguments = ("create", file, "--question", QUESTION, "--json")
    project = json.loads(interrupt_and_repeat(site, victim, arguments, path))["project"]
    assert project_ids() - before == {project}
    return project


@pytest.mark.parametrize(
    ("victim", "path"),
    [
        ("command", "/import"),
        *(slow(victim, "/import") for victim in ("backend", "worker", "redis", "label-studio")),
        slow("command", "/import/predictions"),
        slow("label-studio", "/import/predictions"),
    ],
)
def test_create(start_site, label_studio, undisturbed, tmp_path, victim, path):
    site = start_site(on_redis=victim in ("worker", "redis"))
    project = create(site, label_studio.admin, victim, SAMPLE.write(tmp_path / "all.jsonl"), path)
    screening = Screening(site.backend, label_studio.admin, project)
    screening.decide_all()
    screening.assert_ends_like(undisturbed)


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["command", "backend", "label-studio"])
def test_add(start_site, label_studio, undisturbed, tmp_path, victim):
    site = start_site(on_redis=False)
    project = site.backend.create(count=20)
    interrupt_and_repeat(site, victim, ("add", project, SAMPLE.write(tmp_path / "update.jsonl")))
    screening = Screening(site.backend, label_studio.admin, project)
    screening.decide_all()
    screening.assert_ends_like(undisturbed)


@pytest.mark.slow
def test_create_killed_between_two_batches(start_site, label_studio, tmp_path):
    # Bare titles give de-duplication the least to recognise a record by.
    titles = [Record(r.id, r.title) for r in sample_review(IMPORTED_TOGETHER + 100).records]
    file = SampleReview(titles, {}).write(tmp_path / "titles.jsonl")
    site, admin = start_site(on_redis=False), label_studio.admin
    site.backend.cli("dedupe", file, "-o", tmp_path / "publications.jsonl")
    publications = (tmp_path / "publications.jsonl").read_text().splitlines()
    assert len(publications) > IMPORTED_TOGETHER
    project = create(site, admin, "command", file)
    found = Counter(task["data"]["title"] for task in admin.tasks(project))
    assert found == Counter(json.loads(line)["title"] for line in publications)
    assert len(admin.queue(project)) == len(publications)
