"""The background job that finds PICO spans, so that `/predict` only has to look them up."""

from dataclasses import astuple

from sqlalchemy import exists

from litscreen.engine import Engine
from litscreen.finetune.job import sees_the_pool
from litscreen.labelstudio.config import parse_config, pico_labels, serialize
from litscreen.labelstudio.interface import Interface
from litscreen.rounds.state import interface_of
from litscreen.store.database import Store, batches, insert_missing
from litscreen.store.lease import RunningJob
from litscreen.store.ledger import JobRefused, request_job
from litscreen.store.projects import get_project
from litscreen.store.rankings import load_ranking
from litscreen.store.tables import PicoSpans, Project, Task
from litscreen.store.tasks import count_tasks, load_documents, select_tasks
from litscreen.store.vectors import content_hash
from screeners.adapters.settings import require_training_extra

RECORDS_PER_RUN = 512
"""Then the job goes to the back of the queue: a fine-tune gets its turn, and the next run
follows the ranking as it is by then."""
SAVED_TOGETHER = 32
WHERE_TO_EDIT = "under Settings > Labeling Interface > Code"
NEEDS_THE_POOL = (
    "PICO highlights are found before a reviewer opens a record, so they need Label Studio's API. "
    "Give litscreen a token and run `litscreen connect`."
)


def interface_obstacle(label_config: str, interface: Interface, is_managed: bool) -> str | None:
    """Why highlights cannot show in this interface. litscreen adds its tag to a managed one."""
    if interface.pico:
        return None
    field = interface.abstract_field
    tag = pico_labels(parse_config(label_config), field)
    if tag is None:
        return (
            "PICO highlights need a Text tag that shows the abstract and nothing else, such as "
            f'<Text name="{field}" value="${field}"/>. Put one {WHERE_TO_EDIT}.'
        )
    if is_managed:
        return None
    return (
        "PICO highlights need their labels in the interface. Run `litscreen connect`, which adds "
        f"them, or paste this before the last </View> {WHERE_TO_EDIT}: "
        + " ".join(serialize(tag).split())
    )


def obstacle(engine: Engine, project: Project) -> str | None:
    """Why this project cannot have highlights, or None."""
    if not sees_the_pool(engine, project):
        return NEEDS_THE_POOL
    return interface_obstacle(project.label_config, interface_of(project), project.connected)


def run_pico_highlights(engine: Engine, key: str, job: RunningJob) -> None:
    store, project = engine.store, get_project(engine.store, key)
    if not project.settings.pico_highlights:
        return
    if reason := obstacle(engine, project):
        raise JobRefused(reason)
    if project.settings.mode == "blind":
        raise JobRefused(
            f"Blind mode shows no highlights. `litscreen set {project.id} --mode` changes it."
        )
    require_training_extra("PICO highlighting")
    if not (waiting := _untagged(store, key)):
        return
    from screeners.adapters.pico import PicoTagger

    tagger = PicoTagger.load()
    total = count_tasks(store, key)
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
