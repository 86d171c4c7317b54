"""What an admin does to end a review. Each reads Label Studio first and returns a message."""

import secrets
from collections.abc import Sequence

from litscreen.engine import Engine
from litscreen.projects import tabs
from litscreen.projects.state import find_project, fresh_state, serve_first
from litscreen.review import random_check
from litscreen.review.decisions import Decision
from litscreen.review.reviewers import doubted_excludes
from litscreen.review.sequence import unread_additions
from litscreen.review.state import ReviewState
from litscreen.review.summary import summarise
from litscreen.review.verdict import STOP_EVENT, Status
from litscreen.rounds.round import run_round_now
from litscreen.store.lease import exclusively
from litscreen.store.projects import log_event
from litscreen.text import count
from screeners.errors import ScreeningError


def draw_random_check(engine: Engine, project_id: int, size: int | None = None) -> str:
    with exclusively(engine.store, find_project(engine, project_id).key, "random check"):
        state = _ranked_state(engine, project_id)
        detail = random_check.draw(state, secrets.randbelow(10**9), size)
        log_event(engine.store, state.key, random_check.EVENT, detail)
    return _serve(engine, state, detail["task_ids"], "drawn at random")


def serve_at_risk(engine: Engine, project_id: int) -> str:
    state = _ranked_state(engine, project_id)
    return _serve(engine, state, summarise(state).at_risk, "with no abstract or not in English")


def serve_additions(engine: Engine, project_id: int) -> str:
    state = _ranked_state(engine, project_id)
    return _serve(engine, state, unread_additions(state), "added after screening began")


def list_second_look(engine: Engine, project_id: int) -> str:
    doubted = [entry.task_id for entry in doubted_excludes(_ranked_state(engine, project_id))]
    if not doubted:
        return "No excluded record is left for a second look."
    link = tabs.set_tabs(engine, project_id, {tabs.SECOND_LOOK: doubted})[tabs.SECOND_LOOK]
    return (
        "A tab in Label Studio now lists "
        f"{count(len(doubted), 'excluded record')} that the model doubts: {link}"
    )


def record_stop(engine: Engine, project_id: int, anyway: bool = False) -> str:
    """With `anyway` the rule need not be met, and the report says that it was not."""
    summary = summarise(_ranked_state(engine, project_id))
    verdict, decisions = summary.verdict, summary.decisions
    if summary.finished:
        return f"{verdict.headline}. {verdict.explanation}"
    if half_decided := decisions[Decision.CONFLICT] + decisions[Decision.AWAITING_SECOND]:
        raise ScreeningError(
            f"{count(half_decided, 'record has', 'records have')} an open conflict or only one "
            "vote. Decide those first."
        )
    if verdict.status is not Status.MAY_STOP and not anyway:
        raise ScreeningError(
            " ".join([f"{verdict.headline}.", verdict.explanation, *verdict.to_do])
            + f" To stop regardless, run `litscreen stop {project_id} --anyway`; the report "
            "will say so."
        )
    log_event(engine.store, summary.state.key, STOP_EVENT, {"rule_met": verdict.claim_holds})
    return (
        f"The stop is recorded, with {count(decisions[Decision.UNREAD], 'record')} unread. "
        "Nothing was changed in Label Studio."
    )


def _ranked_state(engine: Engine, project_id: int) -> ReviewState:
    state = fresh_state(engine, project_id, full=False)
    if not state.ranks_queue:
        raise ScreeningError(
            f"litscreen does not rank project {project_id}. Run `litscreen connect {project_id}`."
        )
    return state


def _serve(engine: Engine, state: ReviewState, task_ids: Sequence[int], which: str) -> str:
    if not task_ids:
        return f"There is no unread record {which}."
    serve_first(engine, state.key, task_ids)
    run_round_now(engine, state.key)
    return f"Reviewers now get {count(len(task_ids), 'record')} {which} first, without scores."
