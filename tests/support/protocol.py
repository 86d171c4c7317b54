"""The requests that Label Studio sends to a backend."""

from datetime import UTC, datetime

from litscreen.demo.sample import QUESTION
from litscreen.labelstudio.question import render_config
from screeners.interface import Question
from tests.support.label_studio import decision_result

CREATED = datetime(2027, 1, 2, tzinfo=UTC)
CONFIG = render_config(Question(QUESTION))


def key(project):
    return f"{project}.{int(CREATED.timestamp())}"


def task(number, record):
    return {"id": number, "data": {"title": record.title, "abstract": record.abstract}}


def setup(project=4, config=CONFIG, extra_params=None):
    return {"project": key(project), "schema": config, "extra_params": extra_params}


def predict(tasks, project=4, config=CONFIG):
    return {"project": key(project), "label_config": config, "tasks": tasks}


def event(action, project=4, config=CONFIG, **details):
    described = {"id": project, "created_at": CREATED.isoformat(), "label_config": config}
    return {"action": action, "project": described, **details}


def decision(decided, choice, project=4, config=CONFIG):
    annotation = {
        "id": decided["id"],
        "task": decided["id"],
        "completed_by": 1,
        "result": decision_result(choice),
        "created_at": CREATED.isoformat(),
        "updated_at": CREATED.isoformat(),
    }
    return event("ANNOTATION_CREATED", project, config, annotation=annotation, task=decided)
