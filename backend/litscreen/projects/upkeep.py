"""The job that follows a round: put before people whatever the review waits for."""

from litscreen.engine import Engine
from litscreen.projects.conflicts import serve_conflicts
from litscreen.projects.disconnecting import clear_away
from litscreen.projects.full_text.serving import serve_full_texts
from litscreen.projects.notices import tell_of_stop
from litscreen.projects.recall import recall_skips, unblock, unblock_passed_over
from litscreen.projects.rereading import choose_second_readings
from litscreen.projects.tabs import retire_tabs
from litscreen.review.log import Check, Route
from litscreen.review.summary import summarise
from litscreen.review.verdict import Status
from litscreen.rounds.state import load_state
from litscreen.store.lease import RunningJob
from litscreen.store.ledger import request_job
from litscreen.store.log import append, load_history
from litscreen.store.projects import get_project
from litscreen.store.tables import Project, now

MOST_LOOKS = 200
"""Weighing a review reads all its records, so far from a stop it is done only this often."""
_unweighed: dict[str, range] = {}
"""By project, the lengths of the log at which no new look is needed."""


def run_upkeep(engine: Engine, key: str, job: RunningJob) -> None:
    project, history = get_project(engine.store, key), load_history(engine.store, key)
    if project.gone:
        clear_away(engine, project)
    if not project.connected:
        return
    if key not in _unweighed:
        retire_tabs(engine, project.id)
    reread = job.options.get("reread", False)
    serve_conflicts(engine, project, history, reread)
    serve_full_texts(engine, project, history, reread)
    tell_of_stop(engine, project)
    recall_skips(engine, project, history)
    unblock_passed_over(engine, project, history)
    if history.length not in _unweighed.get(key, ()):
        pause = _serve_what_holds_a_stop(engine, project) if history.trails else 1
        _unweighed[key] = range(history.length, history.length + pause)
    after = load_history(engine.store, key)
    if (after.asked_first, after.selected) != (history.asked_first, history.selected):
        request_job(engine.store, key, "round")


def _serve_what_holds_a_stop(engine: Engine, project: Project) -> int:
    """Returns by how many entries the log can grow before the next look."""
    summary = summarise(load_state(engine.store, project.key))
    state, verdict = summary.state, summary.verdict
    if summary.finished:
        return 1
    is_held = verdict.status is Status.HELD
    at_risk = tuple(task for task in summary.at_risk if task not in state.history.asked_first)
    if is_held and at_risk:
        append(engine.store, project.key, [Check(at=now(), tasks=at_risk, route=Route.AT_RISK)])
    if choose_second_readings(engine, summary, is_held) or unblock(engine, project, summary):
        return 0
    if summary.second_reading and summary.second_reading.has_begun:
        return 1
    return max(min((verdict.records_to_go or 0) // 2, len(state.entries) // MOST_LOOKS), 1)
