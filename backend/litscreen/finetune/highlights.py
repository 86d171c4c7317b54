"""The background job that finds PICO spans, so that `/predict` only has to look them up."""

from dataclasses import astuple

from sqlalchemy import exists

from litscreen.engine import Engine
from litscreen.store.database import Store, batches, insert_missing
from litscreen.store.lease import RunningJob
from litscreen.store.ledger import request_job
from litscreen.store.projects import get_project
from litscreen.store.rankings import load_ranking
from litscreen.store.tables import PicoSpans, Task
from litscreen.store.tasks import count_tasks, load_documents, select_tasks
from litscreen.store.vectors import content_hash
from screeners.adapters.settings import require_training_extra

RECORDS_PER_RUN = 512
"""Then the job goes to the back of the queue: a fine-tune gets its turn, and the next run
follows the ranking as it is by then."""
SAVED_TOGETHER = 32


def run_pico_highlights(engine: Engine, key: str, job: RunningJob) -> None:
    require_training_extra("PICO highlighting")
    store = engine.store
    waiting = _untagged(store, key) if get_project(store, key).settings.pico_highlights else []
    if not waiting:
        return
    from screeners.adapters.pico import PicoTagger

    tagger = PicoTagger.load()
    total, _ = count_tasks(store, key)
    done = total - len(waiting)
    for batch in batches(waiting[:RECORDS_PER_RUN], SAVED_TOGETHER):
        documents = load_documents(store, key, batch)
        found = dict(zip(map(content_hash, documents), tagger.spans(documents), strict=True))
        rows = [
            {"content_hash": text, "spans": [astuple(span) for span in spans]}
            for text, spans in sorted(found.items())
        ]
        with store.transaction() as session:
            insert_missing(session, PicoSpans, rows)
        done += len(batch)
        job.progress(done, total)
    if len(waiting) > RECORDS_PER_RUN:
        request_job(store, key, "pico")


def _untagged(store: Store, key: str) -> list[int]:
    """Task ids, those first that reviewers will meet first."""
    tagged = exists().where(PicoSpans.content_hash == Task.content_hash)
    rows = select_tasks(store, key, Task.id, Task.annotation_count, where=~tagged)
    ranking = load_ranking(store, key)
    chances = ranking.probabilities_by_task() if ranking else {}
    ordered = sorted(rows, key=lambda row: (row.annotation_count, -chances.get(row.id, 0.0)))
    return [row.id for row in ordered]
