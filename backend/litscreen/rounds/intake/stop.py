"""Log the withdrawal of a stop that has ceased to hold, so that it can never revive."""

from collections.abc import Iterator
from dataclasses import replace

from litscreen.records.record import Choice
from litscreen.review import log
from litscreen.review.history import History
from litscreen.review.state import ReviewState, entries_of
from litscreen.review.summary import summarise
from litscreen.review.verdict import why_the_stop_fell
from litscreen.rounds.state import load_state
from litscreen.store import Store
from litscreen.store.log import append, load_entries, load_history
from litscreen.store.projects import update_project
from litscreen.store.tables import Project, now

_WEIGHTY = (log.Amendment, log.Answer, log.Withdrawal, log.Arrival, log.Removal, log.Pairing)


def check_stop(store: Store, project: Project, always: bool = False) -> None:
    history = load_history(store, project.key)
    if history.stop is None or (project.stop_checked == history.length and not always):
        return
    state = load_state(store, project.key)
    start = max(project.stop_checked, history.stop_position)
    for moment in _moments(state, load_entries(store, project.key)[: state.history.length], start):
        stop = moment.history.stop
        if stop and stop == state.history.stop and not summarise(moment).finished:
            cause = why_the_stop_fell(moment, stop)
            append(store, project.key, [log.StopWithdrawal(at=now(), cause=cause)])
            return
    update_project(store, project, stop_checked=state.history.length)


def _moments(state: ReviewState, entries: list[log.LogEntry], start: int) -> Iterator[ReviewState]:
    """The review after each entry from `start` on that could bring a stop down, and as it is."""
    past = History().extended(entries[:start])
    probabilities = {e.task_id: e.probability for e in state.entries if e.probability is not None}
    for entry in entries[start:-1]:
        adds_to_the_run = (
            isinstance(entry, log.Vote)
            and entry.choice is Choice.EXCLUDE
            and past.settings.reviewers == 1
            and not past.trail(entry.task).standing
        )
        past.read(entry)
        if isinstance(entry, _WEIGHTY) and not adds_to_the_run:
            records = {e.task_id: e.record for e in state.entries if e.task_id in past.arrived}
            yield replace(state, history=past, entries=entries_of(past, records, probabilities))
    yield state
