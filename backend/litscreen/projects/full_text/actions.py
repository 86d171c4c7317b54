"""What people do about the full texts, apart from assessing them. Each returns a message."""

from collections.abc import Collection, Mapping, Sequence

from litscreen.engine import Engine
from litscreen.labelstudio.reasons import checked_reasons, usual_reasons
from litscreen.projects.full_text.serving import serve_full_texts
from litscreen.projects.state import ranked_project, ranked_state
from litscreen.review import log
from litscreen.review.full_text import check_typed, reports
from litscreen.review.log import Eligibility
from litscreen.review.summary import summarise
from litscreen.store.lease import exclusively
from litscreen.store.ledger import request_job
from litscreen.store.log import append, load_history
from litscreen.store.tables import now
from litscreen.text import count
from screeners.errors import ScreeningError

TypedCounts = tuple[int, Mapping[str, int]]
"""The reports not retrieved, and those excluded by reason."""


def start(
    engine: Engine, project_id: int, reviewers: int, reasons: Sequence[str] | None, by: str
) -> str:
    """Called again, it changes the plan. The assessments so far stand."""
    if reviewers not in (1, 2):
        raise ScreeningError("One or two people assess each full text.")
    project, store = ranked_project(engine, project_id), engine.store
    with exclusively(store, project.key, "upkeep"):
        history = ranked_state(engine, project_id).history
        before = history.full_text_plan
        offered = before.reasons if before else history.protocol.reasons or usual_reasons()
        offered = checked_reasons(offered if reasons is None else reasons)
        if not (before and (before.reviewers, before.reasons) == (reviewers, offered)):
            plan = log.FullTextPlan(at=now(), reviewers=reviewers, reasons=offered, by=by)
            append(store, project.key, [plan])
        serve_full_texts(engine, project, load_history(store, project.key))
    # A project that outlived the store has assessments that the log lacks.
    request_job(store, project.key, "round", {"full": not history.full_text_key})
    who = "two people" if reviewers == 2 else "one person"
    return f"Each include now goes to {who} for its full text. Later includes follow by themselves."


def settle(
    engine: Engine, project_id: int, task: int, eligibility: str, reason: str, note: str, by: str
) -> str:
    if eligibility not in list(Eligibility):
        raise ScreeningError(f"Settle it as one of: {', '.join(Eligibility)}.")
    state, chosen = ranked_state(engine, project_id), Eligibility(eligibility)
    report = reports(state).get(task)
    if report is None or not (report.outcome or report.entry.trail.full_text.is_disputed):
        raise ScreeningError("This full text has no disagreement to settle or outcome to change.")
    reason = " ".join(reason.split()) if chosen is Eligibility.EXCLUDED else ""
    if chosen is Eligibility.EXCLUDED and not reason:
        raise ScreeningError("Give one reason for excluding it.")
    entry = log.Assessment(
        at=now(), task=task, reviewer=by, eligibility=chosen, reason=reason, note=note.strip()
    )
    append(engine.store, state.key, [entry])
    return f"It is settled as {chosen}."


def group(engine: Engine, project_id: int, tasks: Collection[int], by: str) -> str:
    """Several become one study, with any that they share one with. A single one stands alone."""
    state, chosen = ranked_state(engine, project_id), tuple(sorted(set(tasks)))
    included = {task for task, report in reports(state).items() if report.study}
    if not chosen or not included.issuperset(chosen):
        raise ScreeningError("Choose among the reports that are included on their full text.")
    append(engine.store, state.key, [log.Study(at=now(), tasks=chosen, by=by)])
    if len(chosen) == 1:
        return "The report is a study of its own again."
    return f"The {len(chosen):,} reports now count as one study."


def enter_counts(
    engine: Engine, project_id: int, columns: Sequence[TypedCounts], studies: int, by: str
) -> str:
    """One column of counts, or two where the diagram has one for other methods."""
    state = ranked_state(engine, project_id)
    prisma = summarise(state).prisma
    sought = [column.sought for column in prisma.columns or [prisma]]
    if len(columns) != len(sought):
        raise ScreeningError(
            f"The diagram has {count(len(sought), 'column')}. Give counts for each."
        )
    flows = tuple(
        log.TypedFlow(number, not_retrieved, dict(excluded))
        for number, (not_retrieved, excluded) in zip(sought, columns, strict=True)
    )
    check_typed(flows, studies)
    append(
        engine.store, state.key, [log.FullTextCounts(at=now(), flows=flows, studies=studies, by=by)]
    )
    request_job(engine.store, state.key, "upkeep")
    return "The counts are in the diagram, and the report says that they were typed in."
