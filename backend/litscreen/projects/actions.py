"""What a manager does to end a review. Each reads Label Studio first and returns a message."""

from collections.abc import Sequence

from msgspec.structs import replace

from litscreen.engine import Engine
from litscreen.projects import tabs
from litscreen.projects.notices import tell_of_stop
from litscreen.projects.rereading import choose_second_readings, new_seed
from litscreen.projects.state import ADMIN, find_project, ranked_state
from litscreen.review import random_check
from litscreen.review.decisions import Decision, awaited_tasks
from litscreen.review.log import Check, Route
from litscreen.review.reviewers import doubted_excludes
from litscreen.review.sequence import unread_additions
from litscreen.review.state import ReviewState
from litscreen.review.summary import summarise
from litscreen.review.verdict import Status
from litscreen.rounds.round import run_round_now
from litscreen.rounds.state import load_state
from litscreen.store.lease import exclusively
from litscreen.store.log import append
from litscreen.store.projects import get_project
from litscreen.store.tables import now
from litscreen.text import count
from screeners.errors import ScreeningError


def draw_random_check(
    engine: Engine, project_id: int, size: int | None = None, by: str = ADMIN
) -> str:
    with exclusively(engine.store, find_project(engine, project_id).key, "random check"):
        state = ranked_state(engine, project_id)
        draw = random_check.draw(state, now(), new_seed(), size)
        append(engine.store, state.key, [replace(draw, by=by)])
    run_round_now(engine, state.key)
    sample = count(len(draw.tasks), "record")
    return f"Reviewers now get {sample} drawn at random first, without scores."


def serve_at_risk(engine: Engine, project_id: int, by: str = ADMIN) -> str:
    state = ranked_state(engine, project_id)
    return _serve(
        engine,
        state,
        summarise(state).at_risk,
        Route.AT_RISK,
        "with no abstract or not in English",
        by,
    )


def serve_additions(engine: Engine, project_id: int, by: str = ADMIN) -> str:
    state = ranked_state(engine, project_id)
    return _serve(
        engine, state, unread_additions(state), Route.ADDED, "added after screening began", by
    )


def list_second_look(engine: Engine, project_id: int) -> str:
    doubted = [entry.task_id for entry in doubted_excludes(ranked_state(engine, project_id))]
    if not doubted:
        return "No excluded record is left for a second look."
    link = tabs.set_tab(engine, project_id, tabs.SECOND_LOOK, doubted)
    return (
        "A tab in Label Studio now lists "
        f"{count(len(doubted), 'excluded record')} that the model doubts: {link}"
    )


def set_drafts_aside(engine: Engine, project_id: int, by: str = ADMIN) -> str:
    """For changes that were left unsaved by someone who will not come back to them."""
    summary = summarise(ranked_state(engine, project_id))
    drafts = [item.draft for item in summary.waiting if item.draft and item.kind == "unsaved"]
    entries = [replace(draft, at=now(), set_aside=True, by=by) for draft in drafts]
    append(engine.store, summary.state.key, entries)
    return f"The review no longer waits for {count(len(drafts), 'unsaved change')}."


def record_stop(engine: Engine, project_id: int, anyway: bool = False, by: str = ADMIN) -> str:
    """With `anyway` the rule need not be met, and the report says that it was not."""
    summary = summarise(ranked_state(engine, project_id))
    verdict, decisions = summary.verdict, summary.decisions
    if summary.finished:
        return f"{verdict.headline}. {verdict.explanation}"
    if half_decided := decisions[Decision.CONFLICT] + decisions[Decision.AWAITING_SECOND]:
        way_out = ", or end the pilot, spot check or second reading that asks for them"
        raise ScreeningError(
            f"{count(half_decided, 'record has', 'records have')} an open conflict or only one "
            f"vote. Decide those first{way_out if awaited_tasks(summary.state.history) else ''}."
        )
    if verdict.status is not Status.MAY_STOP and not anyway:
        raise ScreeningError(
            " ".join([f"{verdict.headline}.", verdict.explanation, *verdict.to_do])
            + ' To stop regardless, choose "Stop early" on the review\'s page or run '
            f"`litscreen stop {project_id} --anyway`; the report will say so."
        )
    key = summary.state.key
    if summary.state.settings.rereads and (message := _end_first_reading(engine, key, by)):
        return message
    append(engine.store, key, [verdict.as_stop(now(), by)])
    with exclusively(engine.store, key, "upkeep"):
        tell_of_stop(engine, get_project(engine.store, key))
    return (
        f"The stop is recorded, with {count(decisions[Decision.UNREAD], 'record')} unread. "
        "Reviewers are told so in Label Studio."
    )


def _end_first_reading(engine: Engine, key: str, by: str) -> str:
    """Empty unless the protocol asks for second readings that have not been chosen yet."""
    with exclusively(engine.store, key, "upkeep"):
        summary = summarise(load_state(engine.store, key))
        if not choose_second_readings(engine, summary, True, by):
            return ""
    run_round_now(engine, key)
    return (
        "No stop is recorded yet: the protocol asks for a second reader first. Label All Tasks "
        "now serves those records. Stop again when they are decided."
    )


def _serve(
    engine: Engine, state: ReviewState, task_ids: Sequence[int], route: Route, which: str, by: str
) -> str:
    if not task_ids:
        return f"There is no unread record {which}."
    append(engine.store, state.key, [Check(at=now(), tasks=tuple(task_ids), route=route, by=by)])
    run_round_now(engine, state.key)
    blind = ", without scores" if route.is_blind else ""
    return f"Reviewers now get {count(len(task_ids), 'record')} {which} first{blind}."
