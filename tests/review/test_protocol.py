"""One protocol, the same everywhere, and no choice whose meaning is guessed."""

import json
import os
import pty
import subprocess

import pytest
import requests

from litscreen.demo.sample import QUESTION
from litscreen.demo.service import LITSCREEN
from litscreen.doctor.examination import examine
from litscreen.projects.connect import connect_project, set_project
from litscreen.projects.state import fresh_state
from litscreen.review.settings import ProjectSettings
from tests.support.team import WITH_ABSTRACTS, Project
from tests.support.waiting import wait_until

WORDINGS = ("Include", "Does not meet inclusion criteria", "Exclude: unclear outcome", "Can't tell")
DOUBTFUL = "Fails inclusion"


def their_project(admin, *wordings, **settings):
    choices = "".join(f'<Choice value="{wording}"/>' for wording in wordings)
    config = f"""<View><Header value="Question: {QUESTION}"/><Header value="$title"/>
        <Text name="abstract" value="$abstract"/>
        <Choices name="decision" toName="abstract">{choices}</Choices></View>"""
    project = admin.post("/api/projects/", {"title": "Theirs", "label_config": config, **settings})
    rows = [{"title": record.title, "abstract": record.abstract} for record in WITH_ABSTRACTS[:8]]
    admin.post(f"/api/projects/{project['id']}/import", rows)
    return project["id"]


def edit_params(admin, project, **changes):
    [backend] = admin.get("/api/ml/", project=project)
    params = json.dumps(json.loads(backend["extra_params"]) | changes)
    body = {"url": backend["url"], "project": project, "extra_params": params}
    return admin.request("PATCH", f"/api/ml/{backend['id']}", json=body)


def params_of(admin, project):
    return json.loads(admin.get("/api/ml/", project=project)[0]["extra_params"])


def test_connect_shows_the_meanings_and_asks_about_a_doubtful_one(backend, label_studio):
    admin = label_studio.admin
    project = Project(backend, their_project(admin, *WORDINGS, DOUBTFUL))
    tasks = [task["id"] for task in admin.tasks(project.id)]
    for task, wording in zip(tasks, (*WORDINGS, DOUBTFUL), strict=False):
        admin.decide(task, wording)

    refused = backend.cli("connect", project.id, check=False)
    assert refused.returncode == 1
    assert f'"{DOUBTFUL}"' in refused.stderr
    assert admin.get("/api/ml/", project=project.id) == []

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"exclude\n")
    command = [*LITSCREEN, "connect", str(project.id), "--model", "words"]
    said = subprocess.check_output(command, stdin=terminal, env=backend.environment, text=True)
    assert f"Question: {QUESTION}" in said
    assert f"{DOUBTFUL!r} counts as exclude" in said
    rows = project.export()
    assert [rows[task]["litscreen_decision"] for task in tasks[:5]] == [
        *("include", "exclude", "exclude", "maybe", "exclude")
    ]
    assert rows[tasks[2]]["litscreen_reasons"] == "unclear outcome"
    assert "counts as maybe" in requests.get(project.status_url, timeout=60).text

    assert "5 records were screened in an order that litscreen did not record" in project.methods
    assert "likeliest first" not in project.methods
    assert "was changed" not in project.methods
    assert project.audit(tasks[0], "model", "mode", "reached_by") == [("", "", "unknown")]


@pytest.mark.parametrize("with_token", [False, True])
def test_with_only_the_url_pasted_the_page_asks(
    with_token, backend, start_backend, label_studio, page
):
    admin, backend = label_studio.admin, backend if with_token else start_backend()
    project = their_project(admin, "Include", DOUBTFUL)
    admin.post("/api/ml/", {"project": project, "url": backend.url, "title": "Mine"})
    admin.decide(admin.next_task(project)["id"], DOUBTFUL)

    def decisions():
        return {entry.decision for entry in fresh_state(backend.engine, project).entries}

    assert decisions() == {"unread"}
    findings = examine(backend.engine.config, project)[-1].findings
    assert "choice-in-doubt" in {finding.code for finding in findings if finding.is_problem}
    page.goto(f"{backend.url}/admin/{project}")
    page.get_by_label("Admin token").fill(backend.engine.credentials.admin_token)
    page.keyboard.press("Enter")
    page.get_by_text("do not count until the admin says").wait_for()
    page.get_by_label(DOUBTFUL).select_option("exclude")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("The meanings are saved.").wait_for()
    assert "exclude" in decisions()


def test_an_edit_of_the_extra_parameters_holds_everywhere(backend, label_studio):
    project, admin = Project.create(backend), label_studio.admin
    project.screen(admin)

    edit_params(admin, project.id, question="Does yoga help?", mode="blind", recall=0.9)

    remote = f"/api/projects/{project.id}/"
    wait_until(lambda: not admin.get(remote)["show_collab_predictions"], "blinding")
    assert "Review question: Does yoga help?" in admin.get(remote)["label_config"]
    state = project.state
    assert (state.question.text, state.settings.recall) == ("Does yoga help?", 0.9)
    assert "the recall target was changed from 95% to 90%" in project.methods

    edited = admin.get(remote)["label_config"].replace("yoga", "dancing")
    admin.patch(remote, {"label_config": edited})
    wait_until(lambda: params_of(admin, project.id)["question"] == "Does dancing help?")
    set_project(project.engine, project.id, recall=0.8)
    assert params_of(admin, project.id)["recall"] == 0.8
    assert project.state.question.text == "Does dancing help?"


def test_an_unusable_edit_is_refused_visibly(backend, label_studio):
    project, admin = Project.create(backend), label_studio.admin
    assert edit_params(admin, project.id, recall=95).status_code == 400
    assert edit_params(admin, project.id, reviewers="two").status_code == 400

    remote = f"/api/projects/{project.id}/"
    config = admin.get(remote)["label_config"]
    admin.patch(remote, {"label_config": config.replace(f"Review question: {QUESTION}", "$title")})

    wait_until(lambda: QUESTION in admin.get(remote)["label_config"], "the question to return")
    assert "was refused" in requests.get(project.status_url, timeout=60).text
    assert (project.state.question.text, project.state.settings.recall) == (QUESTION, 0.95)


@pytest.mark.parametrize("route", ["connect", "found", "set", "label studio", "params", "python"])
def test_two_reviewers_are_blind_by_every_route(route, backend, label_studio):
    admin, engine = label_studio.admin, backend.engine
    if route in ("connect", "found"):
        found = {"maximum_annotations": 2} if route == "found" else {}
        project = their_project(admin, "Include", "Exclude", **found)
        connect_project(engine, project, model="words", **({} if found else {"reviewers": 2}))
    else:
        project = Project.create(backend, reviewers=2 if route == "python" else 1).id
    if route == "set":
        backend.cli("set", project, "--reviewers", 2)
    if route == "label studio":
        admin.patch(f"/api/projects/{project}/", {"maximum_annotations": 2})
    if route == "params":
        edit_params(admin, project, reviewers=2)
    if route in ("label studio", "params"):
        wait_until(lambda: not admin.get(f"/api/projects/{project}/")["show_collab_predictions"])

    task = admin.next_task(project)
    assert (task["predictions"], task["overlap"]) == ([], 2)
    assert fresh_state(engine, project).settings.mode == "blind"


def test_a_mode_that_is_given_with_two_reviewers_holds(backend, label_studio):
    assert ProjectSettings(reviewers=2, mode="suggest").mode == "suggest"
    project = Project.create(backend)
    set_project(project.engine, project.id, reviewers=2, mode="suggest")
    project.round()
    assert label_studio.admin.next_task(project.id)["predictions"]
