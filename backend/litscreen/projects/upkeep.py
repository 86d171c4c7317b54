"""The job that follows new votes: keep the tabs current, and queue what a stop waits for."""

from litscreen.engine import Engine
from litscreen.projects import tabs
from litscreen.projects.state import load_state, serve_first
from litscreen.review.decisions import Decision, current_decision
from litscreen.review.random_check import sampled_task_ids
from litscreen.review.reviewers import is_skipped
from litscreen.review.summary import summarise
from litscreen.review.verdict import Status
from litscreen.store.lease import RunningJob
from litscreen.store.ledger import request_job
from litscreen.store.projects import get_project
from litscreen.store.votes import load_votes

MOST_LOOKS = 200
"""Weighing a review reads all its records, so far from a stop it is done only this often."""
_unweighed: dict[str, range] = {}
"""By project, the numbers of voted records at which no new look is needed."""


def run_upkeep(engine: Engine, key: str, job: RunningJob) -> None:
    project, votes = get_project(engine.store, key), load_votes(engine.store, key)
    reviewers = project.settings.reviewers
    decisions = {task: current_decision(cast, reviewers, None) for task, cast in votes.items()}
    listed = {
        tabs.CONFLICTS: [task for task in votes if decisions[task] is Decision.CONFLICT],
        tabs.SKIPPED: [task for task in votes if is_skipped(decisions[task], votes[task])],
    }
    tabs.set_tabs(engine, project.id, listed)
    if len(votes) not in _unweighed.get(key, ()):
        _unweighed[key] = range(len(votes), len(votes) + _queue_what_holds_a_stop(engine, key))


def _queue_what_holds_a_stop(engine: Engine, key: str) -> int:
    """Returns how many more records can be voted on before the next look."""
    summary = summarise(load_state(engine, key))
    state, verdict = summary.state, summary.verdict
    # The random check is queued when it is drawn, unless the process died just then.
    wanted = sampled_task_ids(state)
    if verdict.status is Status.HELD:
        wanted.update(summary.at_risk)
    if missing := [e.task_id for e in state.entries if e.task_id in wanted and e.priority is None]:
        serve_first(engine, key, missing)
        request_job(engine.store, key, "round")
    pause = len(state.entries) // MOST_LOOKS
    return min(verdict.records_to_go // 2, pause) if verdict.records_to_go else pause
