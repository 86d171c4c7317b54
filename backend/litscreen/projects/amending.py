"""Amend a review's question, criteria and reasons, and screen earlier excludes again."""

from collections.abc import Sequence

from litscreen.engine import Engine
from litscreen.labelstudio.question import check_length, parts_of
from litscreen.labelstudio.reasons import with_reasons
from litscreen.projects.conflicts import serve_conflicts_afresh
from litscreen.projects.state import fresh_state, ranked_project
from litscreen.review.log import Rescreening
from litscreen.review.sequence import excluded_under_earlier_criteria
from litscreen.review.wording import words_of
from litscreen.rounds.intake import take_changes
from litscreen.rounds.intake.protocol import Request, take_protocol
from litscreen.rounds.repair import repair
from litscreen.store.lease import exclusively
from litscreen.store.ledger import request_job
from litscreen.store.log import append, load_history
from litscreen.store.projects import get_project, unknown_project
from litscreen.store.tables import now
from litscreen.text import count
from screeners.errors import ScreeningError
from screeners.question import Question


def amend_protocol(
    engine: Engine,
    project_id: int,
    question: Question | None,
    reasons: Sequence[str] | None,
    why: str,
    clarification: bool,
    by: str,
) -> str:
    """What is None stays as it is."""
    store, key = engine.store, ranked_project(engine, project_id).key
    if question:
        check_length(question)
    with exclusively(store, key, "round"):
        project = get_project(store, key)
        sight = take_changes(engine, project, recheck=True)
        if sight is None:
            raise unknown_project(project_id)
        config = project.label_config
        config = config if reasons is None else with_reasons(config, reasons)
        is_reworded = bool(question) and words_of(question) != words_of(project.question)
        if config == project.label_config and question in (None, project.question):
            return "Nothing was changed."
        has_begun = load_history(store, key).records_read > 0
        if has_begun and not why.strip():
            raise ScreeningError("Screening has begun, so give a reason for the amendment.")
        if config != project.label_config:
            path = f"/api/projects/{project.id}/"
            config = engine.label_studio.patch(path, {"label_config": config})["label_config"]
        request = Request(by, why.strip(), {}, parts_of(question), clarification and is_reworded)
        take_protocol(store, project, config, project.extra_params, {}, request)
        repair(engine, project, sight.backend)
        take_changes(engine, project)
    request_job(store, key, "round")
    serve_conflicts_afresh(engine, project)
    evidence = " The evidence for stopping stands."
    if is_reworded and not clarification:
        evidence = " The stopping rule gathers its evidence afresh."
    return (
        "The amendment is saved. Ask anyone who is screening now to reload Label Studio."
        f"{evidence if has_begun else ''}"
    )


def screen_excludes_again(engine: Engine, project_id: int, most: int | None, by: str) -> str:
    """Those decided before the criteria last changed, or the `most` that look likeliest now."""
    if most is not None and most < 1:
        raise ScreeningError("Screen at least one record again.")
    key = ranked_project(engine, project_id).key
    with exclusively(engine.store, key, "rescreening"):
        entries = excluded_under_earlier_criteria(fresh_state(engine, project_id))
        tasks = tuple(entry.task_id for entry in entries[:most])
        if not tasks:
            return "No record is left that was excluded under earlier criteria."
        append(engine.store, key, [Rescreening(at=now(), tasks=tasks, by=by)])
    request_job(engine.store, key, "round")
    return (
        f"{count(len(tasks), 'excluded record is', 'excluded records are')} put back for "
        "screening. The review's progress page leads to them."
    )
