"""An edit in Label Studio becomes an amendment of the protocol, or a refusal that the page shows.

Label Studio has the protocol in three places: the interface, the backend's extra parameters and
the project's settings. An edit is a difference from what was last seen there.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from litscreen.labelstudio import wiring
from litscreen.labelstudio.client import Json
from litscreen.labelstudio.interface import read_extra_params, read_interface
from litscreen.labelstudio.meanings import answers_in
from litscreen.labelstudio.predictions import default_mode
from litscreen.labelstudio.question import Parts, Statement, parts_of, question_of, stated_in_params
from litscreen.labelstudio.wiring import REVIEWERS, SHOWS
from litscreen.review.log import Refusal
from litscreen.review.settings import ProjectSettings
from litscreen.store import Store
from litscreen.store.log import amend, append
from litscreen.store.projects import update_project
from litscreen.store.tables import Project, now
from screeners.errors import ScreeningError


@dataclass(frozen=True)
class Request:
    """Changes that someone asks of litscreen itself. They outrank the edits."""

    by: str = "someone in Label Studio"
    why: str = ""
    settings: Json = field(default_factory=dict)
    question: Parts = field(default_factory=dict)
    clarification: bool = False


def take_protocol(
    store: Store,
    project: Project,
    config: str,
    stored_params: Any,
    remote: Mapping[str, Any],
    request: Request | None = None,
) -> None:
    """`remote` has the project's settings, as far as they are known."""
    request = request or Request()
    params = _usable_params(store, project, stored_params)
    is_new = not project.stored_settings
    params_before = {} if is_new else project.extra_params
    answers = _edits(answers_in(params_before), answers_in(params))
    answers |= request.settings.get("choices", {})
    interface = read_interface(config, params, project.settings.choices | answers)
    seen = {name: remote[name] for name in (SHOWS, REVIEWERS) if name in remote}
    edited = _edits(project.seen_settings, seen)

    settings: Json = {}
    if REVIEWERS in edited:
        settings["reviewers"] = max(seen[REVIEWERS], 1)
    if is_new:
        settings["mode"] = "blind" if settings.get("reviewers", 1) > 1 else default_mode(interface)
    is_toggled = project.connected and SHOWS in edited and SHOWS in project.seen_settings
    if is_toggled and seen[SHOWS] == (project.settings.mode == "blind"):
        settings["mode"] = default_mode(interface) if seen[SHOWS] else "blind"
    # Where litscreen does not write the parameters, they hold for as long as they stand.
    standing = wiring.settings_in(params_before) if project.connected else {}
    settings |= _edits(standing, wiring.settings_in(params, project.connected))
    if request.settings.get("reviewers", 1) > settings.get("reviewers", project.settings.reviewers):
        settings["mode"] = "blind"
    settings |= {**request.settings, "choices": answers}

    question = question_of(_question(store, project, config, params) | request.question)
    parts = {"question": question, "meanings": interface.choices, "reasons": interface.reasons}
    amend(store, project, settings, request.by, request.why, request.clarification, **parts)
    seen = project.seen_settings | seen
    update_project(store, project, label_config=config, extra_params=params, seen_settings=seen)


def _usable_params(store: Store, project: Project, stored: Any) -> Json:
    try:
        params = read_extra_params(stored)
        base = project.settings if project.connected else ProjectSettings()
        base.changed(**wiring.settings_in(params))
    except ScreeningError as error:
        if not project.connected:
            raise
        _refuse(store, project, f"The backend's extra parameters were put back. {error}")
        return project.extra_params
    return params


def _question(store: Store, project: Project, config: str, params: Json) -> Parts:
    before = Statement(project.label_config)
    after = Statement(config, before)
    if not project.connected or project.question is None:
        if config == project.label_config and after.is_garbled and project.question:
            return parts_of(project.question) | stated_in_params(params)
        return after.parts | stated_in_params(params)
    parts = parts_of(project.question)
    if config != project.label_config:
        for part in after.unusable:
            cause = f"The {part} in the labeling interface was put back: a field had replaced it."
            _refuse(store, project, cause)
        edits = _edits(before.parts, dict.fromkeys(before.parts, "") | after.parts)
        # A text that is merely the longest is the question only if it was so far.
        is_question = "question" in after.places or before.parts["question"] == parts["question"]
        if not (is_question and edits.get("question")):
            edits.pop("question", None)
        parts |= edits
    return parts | _edits(stated_in_params(project.extra_params), stated_in_params(params))


def _edits(before: Mapping[str, Any], after: Mapping[str, Any]) -> Json:
    return {name: value for name, value in after.items() if before.get(name) != value}


def _refuse(store: Store, project: Project, cause: str) -> None:
    append(store, project.key, [Refusal(at=now(), cause=cause)])
