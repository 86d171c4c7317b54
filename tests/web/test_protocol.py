"""A backend with no token: all that it knows comes from these requests."""

import copy
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from litscreen.demo.sample import sample_review
from litscreen.rounds.intake import take_changes
from litscreen.rounds.state import learning_labels
from litscreen.store.ledger import due_jobs
from litscreen.store.log import load_history
from litscreen.store.projects import list_projects
from litscreen.web.app import LARGEST_REQUEST
from litscreen.worker.run import run_job
from tests.support import protocol

REVIEW = sample_review(80, seed=3)
TASKS = [protocol.task(number, record) for number, record in enumerate(REVIEW.records, 1)]
LABELS = [REVIEW.labels[record.id] for record in REVIEW.records]
MESSAGES = {
    "/setup": protocol.setup(extra_params={"question": "Yoga?", "mode": "prefill"}),
    "/predict": protocol.predict(TASKS[:1]),
    "/webhook": protocol.decision(TASKS[0], "Include"),
}


def scores(client, tasks, project=4):
    reply = client.post("/predict", json=protocol.predict(tasks, project))
    return [result["score"] for result in reply.json["results"]]


def finish_rounds(gateway):
    gateway.inbox.deliver(settle_seconds=0)
    for job in due_jobs(gateway.engine.store, ["rounds"]):
        run_job(gateway.engine, job.id)
    gateway.refresh()


def mean(values, wanted, labels):
    chosen = [value for value, label in zip(values, labels, strict=True) if label == wanted]
    return sum(chosen) / len(chosen)


def test_the_question_alone_gives_a_score_for_each_task_in_order(client):
    found = scores(client, TASKS)
    assert all(0 < score < 1 for score in found)
    assert mean(found, True, LABELS) > mean(found, False, LABELS)
    assert scores(client, TASKS[::-1]) == pytest.approx(found[::-1])


def test_what_a_reviewer_is_shown_is_in_the_log_before_they_can_vote(client, gateway):
    scores(client, TASKS[:1])
    history = load_history(gateway.engine.store, protocol.key(4))
    assert "score" in history.trail(TASKS[0]["id"]).serving.shown


def test_each_project_learns_from_its_own_webhooks_alone(client, gateway):
    versions = {client.post("/setup", json=protocol.setup()).json["model_version"]}
    for task, label in zip(TASKS[:50], LABELS, strict=False):
        for project, included in ((4, label), (5, not label)):
            event = protocol.decision(task, "Include" if included else "Exclude", project)
            assert client.post("/webhook", json=event).status_code == 200
    finish_rounds(gateway)

    usual, contrary = (scores(client, TASKS[50:], project) for project in (4, 5))
    assert mean(usual, True, LABELS[50:]) > mean(usual, False, LABELS[50:])
    assert mean(contrary, True, LABELS[50:]) < mean(contrary, False, LABELS[50:])
    assert client.post("/setup", json=protocol.setup()).json["model_version"] not in versions


def test_a_deleted_annotation_is_forgotten(client, gateway):
    client.post("/webhook", json=protocol.decision(TASKS[0], "Include"))
    finish_rounds(gateway)
    assert learning_labels(gateway.engine.store, protocol.key(4)) == {1: True}
    client.post("/webhook", json=protocol.event("ANNOTATIONS_DELETED", annotations=[{"id": 1}]))
    finish_rounds(gateway)
    assert learning_labels(gateway.engine.store, protocol.key(4)) == {}


def test_a_new_question_in_the_extra_parameters_changes_the_scores(client, gateway):
    def best_for(question):
        client.post("/setup", json=protocol.setup(extra_params=json.dumps({"question": question})))
        finish_rounds(gateway)
        found = scores(client, tasks)
        return found.index(max(found))

    titles = ["Statins after stroke: a trial", "Yoga for back pain: a trial"]
    tasks = [
        {"id": n, "data": {"title": title, "abstract": ""}} for n, title in enumerate(titles, 1)
    ]
    assert [best_for("Do statins prevent stroke?"), best_for("Does yoga ease back pain?")] == [0, 1]


def test_two_reviewers_are_blind_from_the_first_record(client):
    reply = client.post("/predict", json=protocol.predict([{**TASKS[0], "overlap": 2}]))
    assert reply.json["results"] == [{"result": [], "score": None}]


def test_blind_mode_gives_nothing_away(client):
    client.post("/setup", json=protocol.setup(extra_params={"mode": "blind"}))
    reply = client.post("/predict", json=protocol.predict(TASKS[:1]))
    assert reply.json["results"] == [{"result": [], "score": None}]


@pytest.mark.parametrize("route", MESSAGES)
@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"null", b"{}", b"\xff", b"[" * 100_000])
def test_a_body_that_is_no_message_gets_a_400(client, route, body):
    reply = client.post(route, data=body, content_type="application/json")
    assert (reply.status_code, list(reply.json)) == (400, ["error"])


def test_a_request_past_the_limit_is_refused(client):
    body = b" " * (LARGEST_REQUEST + 1)
    assert client.post("/predict", data=body, content_type="application/json").status_code == 413


def paths(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from paths(value[step], (*path, step))


@settings(max_examples=400, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(
        [(route, path) for route in MESSAGES for path in paths(MESSAGES[route]) if path]
    ),
    st.sampled_from([None, True, -1, 2**70, 0.5, "", "x\0\ud800", [], [[]], [{}], {}, {"id": 1}]),
)
def test_no_damaged_message_causes_a_server_error(client, gateway, place, junk):
    route, path = place
    message = holder = copy.deepcopy(MESSAGES[route])
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = junk

    assert client.post(route, json=message).status_code < 500
    gateway.inbox.deliver(settle_seconds=0)
    for project in list_projects(gateway.engine.store):
        take_changes(gateway.engine, project)


def test_a_reworded_task_is_scored_on_its_new_text(client, gateway):
    include, exclude = (TASKS[LABELS.index(label)] for label in (True, False))
    scores(client, [include, exclude])
    client.post("/webhook", json=protocol.decision(TASKS[-1], "Exclude"))
    finish_rounds(gateway)
    swapped = [{**include, "data": exclude["data"]}, {**exclude, "data": include["data"]}]
    assert scores(client, swapped) == pytest.approx(scores(client, [exclude, include]), abs=1e-3)
