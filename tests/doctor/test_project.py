"""Each way to misconfigure a project in real Label Studio is named, and its cure works."""

from contextlib import contextmanager

import pytest

from litscreen.demo.sample import QUESTION, sample_review
from litscreen.doctor import examine
from litscreen.projects.connect import connect_project
from litscreen.projects.create import create_project
from litscreen.store.lease import exclusively
from screeners.interface import Question

OWN_CONFIG = """<View>{}<Text name="text" value="$text"/>
<Choices name="verdict" toName="text"><Choice value="{}"/><Choice value="{}"/></Choices></View>"""


@pytest.fixture(scope="module")
def backend(start_module_backend, label_studio):
    return start_module_backend(label_studio)


class Patient:
    def __init__(self, backend, admin):
        self.engine, self.admin = backend.engine, admin
        project = create_project(self.engine, sample_review(6).records, Question(QUESTION))
        self.id, self.key = project.id, project.key

    @contextmanager
    def no_rounds(self):
        """A round would repair most faults before the doctor saw them."""
        with exclusively(self.engine.store, self.key, "round"):
            yield

    def change(self, **settings):
        self.admin.patch(f"/api/projects/{self.id}/", settings)

    def backend(self):
        return self.admin.get("/api/ml/", project=self.id)[0]

    def change_backend(self, **changes):
        backend = self.backend()
        kept = {"url": backend["url"], "project": self.id}
        self.admin.patch(f"/api/ml/{backend['id']}", kept | changes)

    def webhook(self):
        return self.admin.get("/api/webhooks/", project=self.id)[0]

    def change_webhook(self, **changes):
        self.admin.patch(f"/api/webhooks/{self.webhook()['id']}/", changes)

    def rank_row(self):
        return self.admin.predictions(self.id)[0]


@pytest.fixture(scope="module")
def patient(backend, label_studio):
    return Patient(backend, label_studio.admin)


def findings(engine, project_id):
    # Other tests add reviewers to this Label Studio, and then the sorted tab earns its note.
    section = examine(engine.config, project_id)[-1]
    return {item.code: item for item in section.findings if item.code != "sorted-tab"}


def problems(engine, project_id):
    return {code for code, item in findings(engine, project_id).items() if item.is_problem}


FAULTS = {
    "sampling": lambda p: p.change(sampling="Sequential sampling"),
    "show-collab-predictions model-version": lambda p: p.change(show_collab_predictions=False),
    "evaluate-predictions-automatically": lambda p: p.change(
        evaluate_predictions_automatically=True
    ),
    "backend-renamed model-version": lambda p: p.change_backend(title="Our model"),
    "backend-secret webhook-address": lambda p: p.change_backend(url=p.engine.config.url),
    "no-backend": lambda p: p.admin.delete(f"/api/ml/{p.backend()['id']}"),
    "webhook-missing": lambda p: p.admin.delete(f"/api/webhooks/{p.webhook()['id']}/"),
    "webhook-inactive webhook-payload webhook-actions": lambda p: p.change_webhook(
        is_active=False, send_payload=False, send_for_all_actions=False
    ),
    "webhook-doubled": lambda p: p.admin.post(
        "/api/webhooks/", {"project": p.id, "url": p.webhook()["url"]}
    ),
    "rank-rows-missing": lambda p: p.admin.delete(f"/api/predictions/{p.rank_row()['id']}/"),
    "rank-rows-unscored": lambda p: p.admin.patch(
        f"/api/predictions/{p.admin.predictions(p.id)[-1]['id']}/", {"score": None}
    ),
    "rank-rows-missing model-version": lambda p: p.admin.request(
        "DELETE", f"/api/projects/{p.id}/model-versions/", json={"model_version": "litscreen"}
    ),
}


def test_a_new_project_is_in_order(patient):
    assert findings(patient.engine, patient.id) == {}


@pytest.mark.parametrize("codes", FAULTS)
def test_the_fault_is_named_and_connect_cures_it(patient, codes):
    with patient.no_rounds():
        FAULTS[codes](patient)
        found = findings(patient.engine, patient.id)
    connect_project(patient.engine, patient.id, mode="suggest")
    assert set(found) == set(codes.split())
    for finding in found.values():
        assert f"`litscreen connect {patient.id}`" in finding.cure
    assert findings(patient.engine, patient.id) == {}


def test_faults_in_records_and_reviewers_are_named(backend, label_studio):
    label_studio.new_reviewer()
    patient, admin = Patient(backend, label_studio.admin), label_studio.admin
    people = len(admin.get("/api/users/"))
    first, second, *_ = [task["id"] for task in admin.tasks(patient.id)]
    with patient.no_rounds():
        row = {"task": first, "model_version": "litscreen", "score": 0.9, "result": []}
        admin.post(f"/api/projects/{patient.id}/import/predictions", [row])
        admin.patch(f"/api/tasks/{second}/", {"data": {"relevance": 1}})
        by_score = {"title": "By score", "ordering": ["tasks:predictions_score"]}
        admin.post("/api/dm/views/", {"project": patient.id, "data": by_score})
        patient.change(maximum_annotations=people)
        found = {
            item.code: item for item in examine(backend.engine.config, patient.id)[-1].findings
        }
        assert set(found) == {
            "rank-rows-doubled",
            "erased-text",
            "sorted-tab",
        }
        assert f": {second}." in found["erased-text"].what
        patient.change(maximum_annotations=people + 1)
        assert "too-few-reviewers" in problems(backend.engine, patient.id)
    admin.delete(f"/api/projects/{patient.id}/")


def own_project(admin, text, choices=("Include", "Exclude")):
    config = OWN_CONFIG.format(text and f'<Text name="question" value="{text}"/>', *choices)
    return admin.post("/api/projects/", {"title": "Our own", "label_config": config})["id"]


@pytest.mark.parametrize(
    ("code", "text", "choices"),
    [
        ("no-question", "", ("Include", "Exclude")),
        ("dollar-sign", "Is a $100 reward effective?", ("Include", "Exclude")),
        ("interface", QUESTION, ("Cat", "Dog")),
    ],
)
def test_faults_in_the_interface_are_named(backend, label_studio, code, text, choices):
    found = problems(backend.engine, own_project(label_studio.admin, text, choices))
    assert {code, "no-backend"} <= found


def test_a_pasted_address_is_no_problem_until_suggestions_are_off(backend, label_studio):
    admin = label_studio.admin
    project = own_project(admin, QUESTION)
    admin.post("/api/ml/", {"project": project, "url": backend.url, "title": "Ranker"})
    assert set(findings(backend.engine, project)) == {"not-connected", "no-suggestion-tags"}
    assert problems(backend.engine, project) == set()
    admin.patch(f"/api/projects/{project}/", {"show_collab_predictions": False})
    assert problems(backend.engine, project) == {"suggestions-off"}


def test_a_project_that_does_not_exist(backend):
    [finding] = findings(backend.engine, 999_999).values()
    assert "has no project 999999" in finding.what


def test_the_command_reports_a_stopped_backend_and_shows_no_secret(backend, patient):
    assert "Problems found: none." in backend.cli("doctor", patient.id).stdout
    backend.kill()
    try:
        result = backend.cli("doctor", patient.id, check=False)
    finally:
        backend.start()
    assert result.returncode == 1
    assert "The backend does not answer" in result.stdout
    assert "Label Studio cannot reach the backend" in result.stdout
    assert backend.engine.credentials.protocol_token(patient.id) not in result.stdout
