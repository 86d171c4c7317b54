"""The background job in which a review's records are read, the top of the ranking first."""

import time
from contextlib import closing
from functools import partial

from litscreen.engine import Engine
from litscreen.reader.reading import Allowance, read_records
from litscreen.review.history import History
from litscreen.review.log import ReaderPlan
from litscreen.store import Store
from litscreen.store.lease import RunningJob
from litscreen.store.ledger import JobRefused, request_job
from litscreen.store.log import load_history
from litscreen.store.projects import get_project
from litscreen.store.rankings import load_ranking
from litscreen.store.readings import spend_tokens, tried_tasks
from litscreen.store.tables import Task
from litscreen.store.tasks import load_records, select_tasks
from litscreen.store.vectors import content_hash

RECORDS_PER_RUN, SECONDS_PER_RUN = 200, 15.0
"""Then a round takes the answers in, other reviews get their turn, and the order is taken anew."""
AHEAD = 12
"""So many unread records go before the decided ones, from which the answers' weight is learnt."""
MOVED = "The admin has changed the language model. A manager must agree to that on the Reader page."


def run_reader(engine: Engine, key: str, job: RunningJob) -> None:
    store, config = engine.store, engine.config
    project, history = get_project(store, key), load_history(store, key)
    if not (plan := history.reader_in_use) or history.stop or project.gone:
        return
    if (plan.address, plan.model) != (config.reader_url, config.reader_model):
        raise JobRefused(MOVED)
    if not (waiting := _waiting(store, key, history, plan)):
        return
    records = load_records(store, key, waiting[:RECORDS_PER_RUN])
    texts = (records[task].document for task in waiting if task in records)
    documents = {content_hash(document): document for document in texts}
    allowance = Allowance(
        plan.most_tokens - project.reader_tokens,
        partial(spend_tokens, store, key),
        lambda: load_history(store, key).reader_in_use == plan,
    )
    steps = read_records(config, store, (plan.prompt, len(plan.criteria)), documents, allowance)
    ends_at = time.monotonic() + SECONDS_PER_RUN
    try:
        with closing(steps):
            for _ in steps:
                if time.monotonic() > ends_at:
                    break
    finally:
        request_job(store, key, "round")
    request_job(store, key, "read")


def _waiting(store: Store, key: str, history: History, plan: ReaderPlan) -> list[int]:
    ranking, is_finished = load_ranking(store, key), tried_tasks(store, key, plan)
    rows = select_tasks(store, key, Task.id, Task.annotation_count)
    is_touched = {task: bool(annotations) for task, annotations in rows}
    ranked = ranking.best_first.tolist() if ranking else []
    tasks = [task for task in ranked if task in is_touched and task not in history.merged_into]
    unread = [task for task in tasks if not is_touched[task]]
    in_turn = [*unread[:AHEAD], *filter(is_touched.get, tasks), *unread[AHEAD:]]
    # One that has failed goes last, so that it holds no other up.
    return sorted((t for t in in_turn if not is_finished.get(t)), key=is_finished.__contains__)
