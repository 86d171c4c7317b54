"""Label Studio sends each event once and never again. Networks do worse."""

import json
import random

import pytest

from litscreen.demo.sample import QUESTION
from litscreen.labelstudio.question import render_config
from litscreen.projects.state import fresh_state
from screeners.interface import Question
from tests.support.proxy import Proxy
from tests.support.screening import SAMPLE, Screening, eventually


class HeldWebhooks(Proxy):
    """Stands in front of the backend. Webhooks stay here until the test passes them on."""

    def __init__(self):
        super().__init__()
        self.held = []
        self.handle = self._hold

    def _hold(self, call):
        if not call.path.endswith("/webhook"):
            return self.forward(call)
        self.held.append(call)
        return None

    def deliver_twice_in_any_order(self, seed):
        calls = self.held * 2
        random.Random(seed).shuffle(calls)
        for call in calls:
            assert self.forward(call).ok


@pytest.fixture
def webhooks():
    with HeldWebhooks() as proxy:
        yield proxy


@pytest.fixture
def screen(webhooks, start_backend, label_studio):
    def screen(reconcile_seconds):
        backend = start_backend(label_studio, url=webhooks.url, reconcile_seconds=reconcile_seconds)
        webhooks.target = backend.url
        screening = Screening(backend, label_studio.admin)
        screening.decide_all()
        assert len(webhooks.held) >= 13
        return screening

    return screen


def test_dropped(screen, undisturbed):
    screen(reconcile_seconds=1).assert_ends_like(undisturbed)


@pytest.mark.slow
def test_repeated_and_reordered(screen, webhooks, undisturbed):
    screening = screen(reconcile_seconds=3600)
    webhooks.deliver_twice_in_any_order(seed=0)
    screening.assert_ends_like(undisturbed)


def test_repeated_and_reordered_without_a_token(webhooks, start_backend, label_studio, undisturbed):
    """Webhooks are all that such a backend knows, so nothing could put an error right later."""
    backend, admin = start_backend(), label_studio.admin
    webhooks.target = backend.url
    settings = {"title": "Pasted address", "label_config": render_config(Question(QUESTION))}
    project = admin.post("/api/projects/", settings)["id"]
    rows = [{"title": r.title, "abstract": r.abstract, "citation": ""} for r in SAMPLE.records]
    admin.post(f"/api/projects/{project}/import", rows)
    admin.post("/api/ml/", {"project": project, "url": webhooks.url, "title": "Ranker"})
    screening = Screening(backend, admin, project)
    screening.decide_all()
    records = screening.record_ids()

    def stored_decisions():
        entries = fresh_state(backend.engine, project).entries
        return {records[e.task_id]: [vote.choice for vote in e.votes] for e in entries if e.votes}

    # Backwards, the deletion and the correction arrive before what they undo.
    assert json.loads(webhooks.held[-1].body)["action"] == "ANNOTATIONS_DELETED"
    for call in reversed(webhooks.held):
        assert webhooks.forward(call).ok
        stored_decisions()
    assert stored_decisions() == undisturbed.decisions
    webhooks.deliver_twice_in_any_order(seed=1)
    assert stored_decisions() == undisturbed.decisions

    def has_learnt_them():
        assert "-10-decisions" in screening.state().model_version

    eventually(has_learnt_them)
