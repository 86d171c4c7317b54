"""Turn a review's language model on, and say beforehand what it will cost."""

from collections.abc import Sequence
from dataclasses import dataclass

from litscreen.engine import Engine
from litscreen.projects.state import ranked_project
from litscreen.reader.checklist import checked_checklist, suggested_checklist
from litscreen.reader.reading import require_reader, usual_cap
from litscreen.reader.workload import workload
from litscreen.review.log import ReaderPlan
from litscreen.review.reader import checklist_key
from litscreen.review.wording import roughly, words_of
from litscreen.store.ledger import request_job
from litscreen.store.log import amend, append, load_history
from litscreen.store.readings import forget_failures
from litscreen.store.tables import Project, now
from litscreen.store.tasks import load_pool
from screeners.errors import ScreeningError
from screeners.question import Question


@dataclass(frozen=True)
class Offer:
    """What a lead agrees to."""

    address: str
    model: str
    question: Question
    criteria: tuple[str, ...]
    prompt: str
    records: int
    """Those that have no answer yet."""
    tokens: int
    spent: int
    cap: int
    """The one that a manager last set, and else a little over the estimate."""
    redrafted: tuple[str, ...]
    """The draft from amended criteria, where the checklist is a manager's own."""


def offer(engine: Engine, project: Project, criteria: Sequence[str] | None = None) -> Offer:
    config, history = engine.config, load_history(engine.store, project.key)
    require_reader(config)
    if (question := history.protocol.question) is None:
        raise ScreeningError("The language model needs the review's question.")
    plan, draft = history.reader_plan, suggested_checklist(question)
    checklist = _checklist(plan, draft) if criteria is None else checked_checklist(criteria)
    documents = load_pool(engine.store, project.key).documents
    work = workload(engine.store, config.reader_model, question, checklist, documents)
    spent = project.reader_tokens
    is_amended = plan and words_of(plan.question) != words_of(question)
    return Offer(
        address=config.reader_url,
        model=config.reader_model,
        question=question,
        criteria=checklist,
        prompt=work.instructions,
        records=len(work.unread),
        tokens=work.tokens,
        spent=spent,
        cap=plan.most_tokens if plan else usual_cap(work.tokens, spent),
        redrafted=draft if is_amended and draft != checklist else (),
    )


def start_reader(
    engine: Engine,
    project_id: int,
    criteria: Sequence[str] | None,
    most_tokens: int | None,
    by: str,
) -> str:
    """Called again, it changes the checklist or the cap, and tries failed records afresh."""
    project, store = ranked_project(engine, project_id), engine.store
    terms = offer(engine, project, criteria)
    project.settings.changed(reader=True)
    checked_checklist(terms.criteria)
    if most_tokens is not None and not (type(most_tokens) is int and 0 < most_tokens < 10**12):
        raise ScreeningError("The cap must be a whole number of tokens, above 0.")
    agreed = {name: getattr(terms, name) for name in ("address", "model", "question", "criteria")}
    if (cap := most_tokens or terms.cap) <= terms.spent and terms.records:
        raise ScreeningError(f"{terms.spent:,} tokens are used already. Set the cap above that.")
    plan = ReaderPlan(at=now(), **agreed, prompt=terms.prompt, most_tokens=cap, by=by)
    forget_failures(store, checklist_key(plan.model, plan.prompt))
    append(store, project.key, [plan])
    amend(store, project, {"reader": True}, by)
    for kind in ("round", "read"):
        request_job(store, project.key, kind)
    return (
        f"{terms.model} now reads the records, the likeliest first. That should take about "
        f"{roughly(terms.tokens):,} more tokens, and stops at {cap:,} in all."
    )


def stop_reader(engine: Engine, project_id: int, by: str) -> str:
    project = ranked_project(engine, project_id)
    amend(engine.store, project, {"reader": False}, by)
    request_job(engine.store, project.key, "round")
    return "The language model is off. Its answers are kept, and neither shown nor used."


def _checklist(plan: ReaderPlan | None, draft: tuple[str, ...]) -> tuple[str, ...]:
    """A manager's own list outlasts an amendment. A draft follows it."""
    is_own = plan and plan.criteria != suggested_checklist(plan.question)
    return plan.criteria if plan and is_own else draft
