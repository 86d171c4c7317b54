"""Existing projects, and what `create` does when something is wrong."""

import json
import os
import sys

import pytest

from litscreen.demo.sample import QUESTION, sample_review
from litscreen.demo.service import Service, free_port, is_healthy
from litscreen.store import open_store
from litscreen.store.projects import project_by_id
from litscreen.store.rankings import load_ranking, model_versions
from tests.support.waiting import wait_until

THEIR_CONFIG = """<View>
  <Header value="$name"/><Text name="body" value="$summary"/>
  <Choices name="verdict" toName="body">
    <Choice value="Relevant"/><Choice value="Not relevant"/>
  </Choices>
</View>"""
REVIEW = sample_review(40, seed=2)
UPSTREAM_SERVER = """
import sys
from label_studio_ml.api import init_app
from litscreen.ml_backend import LitscreenModel

app = init_app(model_class=LitscreenModel, model_dir=sys.argv[2])
if __name__ == "__main__":
    app.run("127.0.0.1", int(sys.argv[1]))
"""


@pytest.fixture(scope="module")
def backend(start_module_backend, label_studio):
    return start_module_backend(label_studio)


def their_project(admin, config=THEIR_CONFIG):
    project = admin.post("/api/projects/", {"title": "Theirs", "label_config": config})["id"]
    tasks = [{"name": record.title, "summary": record.abstract} for record in REVIEW.records]
    admin.post(f"/api/projects/{project}/import", tasks)
    return project


def screen_one(admin, project):
    """Decide the next task truthfully, and return the suggestion that came with it."""
    task = admin.next_task(project)
    [record] = [record for record in REVIEW.records if record.title == task["data"]["name"]]
    value = {"choices": ["Relevant" if REVIEW.labels[record.id] else "Not relevant"]}
    result = {"from_name": "verdict", "to_name": "body", "type": "choices", "value": value}
    admin.annotate(task["id"], [result])
    [shown] = task["predictions"]
    return shown


def version_of(admin, project):
    return admin.get("/api/ml/", project=project)[0]["model_version"]


@pytest.mark.parametrize("with_token", [False, True])
def test_a_pasted_url_gives_scores_and_learns(with_token, backend, start_backend, label_studio):
    admin, url = label_studio.admin, (backend if with_token else start_backend()).url
    project = their_project(admin)
    extra_params = json.dumps({"question": QUESTION})
    admin.post(
        "/api/ml/", {"project": project, "url": url, "title": "Mine", "extra_params": extra_params}
    )

    shown = [screen_one(admin, project) for _ in range(3)]

    assert all(0 < suggestion["score"] < 1 for suggestion in shown)
    assert "Not relevant" not in json.dumps([suggestion["result"] for suggestion in shown])
    wait_until(lambda: "-3-decisions" in version_of(admin, project), "a round")
    assert admin.get(f"/api/projects/{project}/")["sampling"] == "Sequential sampling"


def test_connect_ranks_an_existing_project_and_can_be_repeated(backend, label_studio):
    admin = label_studio.admin
    project = their_project(admin)
    admin.post("/api/ml/", {"project": project, "url": backend.url, "title": "Mine"})
    assert "--question" in backend.cli("connect", project, check=False).stderr

    personal = {"label_studio_token": label_studio.personal_token}
    backend.cli("connect", project, "--question", QUESTION, "--model", "words", **personal)
    backend.cli("connect", project)

    assert len(admin.get("/api/ml/", project=project)) == 1
    assert len(admin.get("/api/webhooks/", project=project)) == 1
    assert len(admin.queue(project)) == len(REVIEW.records)
    ranking = load_ranking(backend.engine.store, project_by_id(backend.engine.store, project).key)
    first = admin.next_task(project)
    assert first["id"] == ranking.best_first[0]


def test_the_ml_base_subclass_runs_the_same_engine(label_studio, tmp_path):
    pytest.importorskip("label_studio_ml")
    admin, port = label_studio.admin, free_port()
    url = f"http://127.0.0.1:{port}"
    (tmp_path / "wsgi.py").write_text(UPSTREAM_SERVER)
    command = [sys.executable, str(tmp_path / "wsgi.py"), str(port), str(tmp_path / "models")]
    server = Service(
        "label-studio-ml", command, dict(os.environ), tmp_path / "log", lambda: is_healthy(url)
    )
    server.start()
    try:
        asked = f'<View><Text name="question" value="{QUESTION}"/>'
        project = their_project(admin, THEIR_CONFIG.replace("<View>", asked))
        admin.post("/api/ml/", {"project": project, "url": url, "title": "Upstream"})

        assert all(0 < screen_one(admin, project)["score"] < 1 for _ in range(2))
        store = open_store()
        wait_until(lambda: "-2-decisions" in model_versions(store).get(str(project), ""), "a round")
    finally:
        server.kill()


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (["--question", " "], {}, "question is empty"),
        ([], {"label_studio_token": "wrong"}, "refused the token"),
        ([], {"label_studio_token": "a.b.c"}, "refused the token"),
        ([], {"label_studio_url": f"http://127.0.0.1:{free_port()}"}, "does not answer"),
        ([], {"url": f"http://127.0.0.1:{free_port()}"}, "litscreen serve"),
        ([], {"secret": "another secret altogether"}, "another secret"),
        (["--model", "nonesuch"], {}, "nonesuch"),
        ([sys.executable], {}, "python"),
    ],
)
def test_a_bad_create_says_why_and_leaves_nothing(
    backend, label_studio, tmp_path, arguments, settings, message
):
    before = label_studio.admin.get("/api/projects/")["count"]
    file = REVIEW.write(tmp_path / "records.jsonl")

    reply = backend.cli("create", file, "--question", QUESTION, *arguments, check=False, **settings)

    assert reply.returncode != 0
    assert message in reply.stderr.splitlines()[-1]
    assert "Traceback" not in reply.stderr
    assert label_studio.admin.get("/api/projects/")["count"] == before
