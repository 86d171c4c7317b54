"""Checks of one project's interface, records and reviewers."""

import json
import re
from collections.abc import Iterator

from litscreen.doctor import link
from litscreen.doctor.finding import Finding
from litscreen.engine import Engine
from litscreen.labelstudio.client import Json, LabelStudio, project_key, task_filter
from litscreen.labelstudio.config import parse_config
from litscreen.labelstudio.interface import read_extra_params, read_interface
from litscreen.labelstudio.question import find_question, shown_wrongly
from litscreen.labelstudio.suggestion_tags import missing_tags
from litscreen.labelstudio.wiring import RANKS_QUEUE, find_backend
from litscreen.review.settings import ProjectSettings
from litscreen.store.projects import list_projects
from litscreen.text import listed
from screeners.errors import ScreeningError

EDIT_INTERFACE = "under Settings > Labeling Interface"
IDS_SHOWN = 10


def check_project(engine: Engine, project_id: int) -> Iterator[Finding]:
    client = engine.label_studio
    remote = client.project(project_id)
    stored = {known.key: known for known in list_projects(engine.store)}.get(project_key(remote))
    backend = find_backend(client.get("/api/ml/", project=project_id), engine.credentials)
    params = read_extra_params(backend["extra_params"]) if backend else {}
    answers = stored.settings.choices if stored else {}
    about_interface = list(check_interface(remote["label_config"], params, answers))
    yield from about_interface
    yield from _check_dollar_signs(client, remote)
    if not any(finding.code == "interface" for finding in about_interface):
        yield from _check_texts(client, remote, params, answers)
    yield from _check_reviewers(client, remote)
    if backend is None:
        yield Finding(
            "no-backend",
            "litscreen is not among the project's models, so nothing is ranked or suggested.",
            link.reconnect(project_id),
        )
        return
    connected = bool(params.get(RANKS_QUEUE) or (stored and stored.connected))
    yield from link.check_backend(engine, remote, backend, connected)
    yield from link.check_webhooks(client, remote, backend, engine.config.url)
    if connected:
        yield from link.check_settings(remote, stored.settings if stored else ProjectSettings())
        yield from link.check_rank_rows(client, remote)
    else:
        yield from link.check_suggestions(remote, backend)


def check_interface(label_config: str, params: Json, answers: Json) -> Iterator[Finding]:
    try:
        interface = read_interface(label_config, params, answers)
        question = find_question(label_config, params)
    except ScreeningError as error:
        yield Finding("interface", str(error))
        return
    if doubts := [json.dumps(value) for value, meaning in interface.choices.items() if not meaning]:
        yield Finding(
            "choice-in-doubt",
            f"Votes for {listed(doubts)} do not count, as litscreen does not guess what is meant.",
            "Say it on the admin's status page, or with `litscreen set PROJECT --choice`.",
        )
    if problem := shown_wrongly(label_config, question):
        yield Finding("question-differs", problem, f"Correct it {EDIT_INTERFACE} > Code.")
    if missing := missing_tags(label_config, interface):
        yield Finding(
            "no-suggestion-tags",
            f"Reviewers cannot see {missing.shows}: the interface has no place for that.",
            "The project's status page offers the tags. Or paste this before the last </View>, "
            f"{EDIT_INTERFACE} > Code:\n{missing.code}",
            is_problem=False,
        )
    if question is None:
        yield Finding(
            "no-question",
            "The project has no review question, so the first records come in a poor order.",
            f'Add <Text name="question" value="..."/> {EDIT_INTERFACE}, or write the question '
            "in the model's extra parameters.",
        )


def _check_dollar_signs(client: LabelStudio, remote: Json) -> Iterator[Finding]:
    columns = client.get(f"/api/projects/{remote['id']}/summary/")["all_data_columns"] or {}
    for tag in parse_config(remote["label_config"]).iter():
        value = tag.get("value", "").strip()
        unknown = [word for word in re.findall(r"\$(\w+)", value) if word not in columns]
        if unknown and " " in value:
            yield Finding(
                "dollar-sign",
                f"Label Studio reads ${unknown[0]} in the interface's text as a field that every "
                "record must have, so importing records fails.",
                f"Put a space after the $ sign, or write ＄, {EDIT_INTERFACE}.",
            )


def _check_texts(
    client: LabelStudio, remote: Json, params: Json, answers: Json
) -> Iterator[Finding]:
    """Writing one field of a task through the API replaces all its data."""
    field = read_interface(remote["label_config"], params, answers).abstract_field
    if "." in field or not remote["task_number"]:
        return
    empty = task_filter(f"data.{field}", "empty", "String", True)
    query = json.dumps({"filters": {"conjunction": "and", "items": [empty]}})
    tasks = client.get(
        "/api/tasks/",
        project=remote["id"],
        query=query,
        include="id,data",
        page_size=remote["task_number"],
    )["tasks"]
    if erased := sorted(task["id"] for task in tasks if task["data"].get(field) is None):
        shown = ", ".join(map(str, erased[:IDS_SHOWN])) + (", ..." * (len(erased) > IDS_SHOWN))
        yield Finding(
            "erased-text",
            f"Tasks have lost their {field} field: {shown}. A PATCH of a task's data replaces "
            "all of it.",
            "Send each of them its whole data again.",
        )


def _check_reviewers(client: LabelStudio, remote: Json) -> Iterator[Finding]:
    needed, people = remote["maximum_annotations"], len(client.get("/api/users/"))
    if needed > people:
        yield Finding(
            "too-few-reviewers",
            f"Each record needs {needed} reviewers, but Label Studio has only {people}.",
            "Invite the others under Organization > Add Members.",
        )
    views = client.get("/api/dm/views/", project=remote["id"])
    if people > 1 and any("predictions_score" in str(v["data"].get("ordering")) for v in views):
        yield Finding(
            "sorted-tab",
            'A tab is sorted by prediction score. "Label Tasks As Displayed" there can give two '
            "reviewers the same record.",
            'Use "Label All Tasks", which follows the ranking and reserves each record.',
            is_problem=False,
        )
