"""Choose the records that several people read: a pilot, a spot check, a second reading."""

import secrets

from msgspec.structs import replace

from litscreen.engine import Engine
from litscreen.projects.state import ranked_project, ranked_state
from litscreen.review import samples
from litscreen.review.log import PilotEnd, Selection
from litscreen.review.second_reading import next_selection
from litscreen.review.summary import Summary
from litscreen.rounds.round import run_round_now
from litscreen.store.lease import exclusively
from litscreen.store.log import append
from litscreen.store.tables import now
from litscreen.text import count
from screeners.errors import ScreeningError


def new_seed() -> int:
    return secrets.randbelow(10**9)


def start_pilot(engine: Engine, project_id: int, size: int, people: int | None, by: str) -> str:
    accounts = engine.label_studio.people_count()
    people = max(accounts, 2) if people is None else people
    with exclusively(engine.store, ranked_project(engine, project_id).key, "upkeep"):
        state = ranked_state(engine, project_id)
        pilot = samples.draw_pilot(state, size, people, now(), new_seed())
        append(engine.store, state.key, [replace(pilot, by=by)])
    run_round_now(engine, state.key)
    missing = f" Only {count(accounts, 'person has', 'people have')} an account so far."
    return (
        f"{people} people now get the same {count(size, 'record')} first, drawn at random and "
        f"without scores.{missing if accounts < people else ''}"
    )


def end_pilot(engine: Engine, project_id: int, by: str) -> str:
    """For when someone will not finish it. The votes cast so far stand."""
    with exclusively(engine.store, ranked_project(engine, project_id).key, "upkeep"):
        state = ranked_state(engine, project_id)
        if not samples.has_open_pilot(samples.samples(state)):
            raise ScreeningError("No pilot is under way.")
        append(engine.store, state.key, [PilotEnd(at=now(), by=by)])
    run_round_now(engine, state.key)
    return "The pilot has ended. Its records are decided by the votes that they have."


def choose_second_readings(
    engine: Engine, summary: Summary, first_is_over: bool, by: str = ""
) -> bool:
    """Log the next selection, if one is due. The caller holds the project's upkeep lease.

    The spot check goes first, since its records then need no targeted reading.
    """
    state, second = summary.state, summary.second_reading
    is_over = first_is_over or bool(second and second.has_begun) or state.history.has_stopped
    chosen: Selection | None = samples.draw_spot_check(state, now(), new_seed(), is_over)
    if second and is_over and not chosen:
        chosen = next_selection(second, now(), new_seed())
    if chosen:
        append(engine.store, state.key, [replace(chosen, by=by)])
    return chosen is not None
