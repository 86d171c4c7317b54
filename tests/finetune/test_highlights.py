"""PICO highlights on an interface that an admin wrote: they show, or are refused with the cure."""

import json
import re

import pytest

from litscreen.demo.sample import QUESTION, sample_review
from litscreen.labelstudio.config import named_tags, parse_config, shipped_config, with_pico_labels
from litscreen.labelstudio.interface import Control, read_interface
from litscreen.store.ledger import list_jobs
from litscreen.store.projects import project_by_id
from tests.support.browser import log_in
from tests.support.waiting import wait_until

THEIRS = """<View>
  <Text name="top" value="$title"/><Text name="body" value="$abstract"/>
  <Choices name="verdict" toName="top">
    <Choice value="Include" hotkey="q"/><Choice value="Exclude"/>
  </Choices>
</View>"""
ON_THE_TITLE = shipped_config("parts/pico").replace('"abstract"', '"top"')
ELEMENTS = {"Population", "Intervention", "Outcome"}


def with_tag(tag):
    return THEIRS.replace("</View>", f"{tag}</View>")


@pytest.mark.parametrize(
    ("config", "is_in_use", "name"),
    [
        (THEIRS, False, "pico"),
        (with_tag(ON_THE_TITLE), False, "pico"),
        (with_tag(ON_THE_TITLE), True, "pico_highlights"),
        (with_tag('<Text name="pico" value="Adults, exercise"/>'), False, "pico_highlights"),
    ],
)
def test_the_labels_go_on_the_abstract_and_take_no_name_or_key_that_is_in_use(
    config, is_in_use, name
):
    changed = with_pico_labels(config, "abstract", is_in_use)

    assert read_interface(changed, {}).pico == Control(name, "body")
    assert named_tags(parse_config(changed)).keys() == {*named_tags(parse_config(config)), name}
    assert 'hotkey="q"' not in changed.partition(f'<Labels name="{name}"')[2]
    assert with_pico_labels(changed) == changed


class TheirProject:
    def __init__(self, backend, admin, config=THEIRS):
        self.backend, self.admin = backend, admin
        self.id = admin.post("/api/projects/", {"title": "Theirs", "label_config": config})["id"]
        tasks = [{"title": r.title, "abstract": r.abstract} for r in sample_review(40).records[:4]]
        admin.post(f"/api/projects/{self.id}/import", tasks)

    def paste_the_url(self):
        form = {"project": self.id, "url": self.backend.url, "title": "Mine"}
        self.admin.post("/api/ml/", form | {"extra_params": json.dumps({"question": QUESTION})})

    def edit(self, config):
        self.admin.patch(f"/api/projects/{self.id}/", {"label_config": config})

    def run(self, command, *options, check=True):
        if command == "connect":
            options = ("--question", QUESTION, "--model", "words", *options)
        return self.backend.cli(command, self.id, *options, check=check)

    def job_once(self, state):
        store = self.backend.engine.store

        def found():
            jobs = list_jobs(store, project_by_id(store, self.id).key)
            return next((job for job in jobs if (job.kind, job.state) == ("pico", state)), None)

        # Tagging runs at the lowest priority, so a busy machine starves it.
        return wait_until(found, f"the highlights to be {state}", timeout=450)

    def highlighted(self):
        self.job_once("finished")
        (prediction,) = self.admin.next_task(self.id)["predictions"]
        marks = [result for result in prediction["result"] if result["type"] == "labels"]
        assert {mark["to_name"] for mark in marks} == {"body"}
        return {label for mark in marks for label in mark["value"]["labels"]}


@pytest.fixture(scope="module")
def backend(start_module_backend, label_studio):
    return start_module_backend(label_studio)


def test_they_show_in_the_browser_when_the_decision_is_attached_to_the_title(
    backend, label_studio, page
):
    project = TheirProject(backend, label_studio.admin)
    project.run("connect", "--pico-highlights")
    project.job_once("finished")

    log_in(page, project.admin)
    page.goto(f"{project.admin.url}/projects/{project.id}/data?labeling=1")
    page.locator(".htx-highlight").first.wait_for()
    assert project.highlighted() >= ELEMENTS


@pytest.mark.slow
def test_labels_on_the_title_that_a_reviewer_used_stay_beside_new_ones(backend, label_studio):
    project = TheirProject(backend, label_studio.admin, with_tag(ON_THE_TITLE))
    value = {"start": 0, "end": 3, "labels": ["Outcome"]}
    mark = {"from_name": "pico", "to_name": "top", "type": "labels", "value": value}
    project.admin.annotate(project.admin.tasks(project.id)[0]["id"], [mark])
    project.run("connect", "--pico-highlights")
    assert project.highlighted() >= ELEMENTS


@pytest.mark.slow
def test_an_abstract_that_cannot_be_marked_and_blind_mode_are_refused(backend, label_studio):
    as_html = THEIRS.replace('<Text name="body"', '<HyperText name="body"')
    project = TheirProject(backend, label_studio.admin, as_html)
    refused = project.run("connect", "--pico-highlights", check=False)
    assert refused.returncode == 1
    assert '<Text name="abstract" value="$abstract"/>' in refused.stderr

    project.edit(THEIRS)
    project.run("connect", "--pico-highlights", "--mode", "blind")
    assert "Blind mode" in project.job_once("refused").message
    project.run("set", "--mode", "prefill-includes")
    assert project.highlighted() >= ELEMENTS


@pytest.mark.slow
def test_with_the_url_pasted_the_refusal_gives_the_tag_that_makes_them_show(backend, label_studio):
    project = TheirProject(backend, label_studio.admin)
    project.paste_the_url()
    refused = project.run("set", "--pico-highlights", check=False)
    assert refused.returncode == 1

    project.edit(with_tag(re.search("<Labels.*</Labels>", refused.stderr)[0]))
    project.run("set", "--pico-highlights")
    assert project.highlighted() >= ELEMENTS
