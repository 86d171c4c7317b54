"""An upgrade changes what the encoder reads, under a project that is being screened."""

import json
import shutil

from litscreen.config import Config
from litscreen.demo.sample import sample_review
from litscreen.engine import open_engine
from litscreen.gateway.gateway import Gateway
from litscreen.rounds import rank
from litscreen.store.ledger import due_jobs, request_job
from litscreen.store.rankings import load_ranking
from litscreen.worker.run import run_job
from screeners import metrics, storage
from tests.support import protocol

REVIEW = sample_review(150, seed=3)
KEY = protocol.key(4)
TASKS = [protocol.task(number, record) for number, record in enumerate(REVIEW.records, 1)]
LABELS = [REVIEW.labels[record.id] for record in REVIEW.records]


def run_jobs(engine, *queues):
    for queue in queues:
        while jobs := due_jobs(engine.store, [queue]):
            run_job(engine, jobs[0].id)
    return load_ranking(engine.store, KEY)


def test_the_project_keeps_a_ranking_while_it_is_encoded_again(tmp_path, monkeypatch):
    earlier = shutil.copytree(storage.SHIPPED, tmp_path / "earlier")
    settings = json.loads((earlier / storage.SETTINGS).read_text())
    del settings["encoder"]["content_words"]
    (earlier / storage.SETTINGS).write_text(json.dumps(settings))
    config = Config(data_dir=tmp_path)
    with monkeypatch.context() as before:
        before.setattr(storage, "SHIPPED", earlier)
        before.setattr(rank, "_prepared", type(rank._prepared)())
        gateway = Gateway(open_engine(config))
        gateway.predict(KEY, protocol.predict(TASKS))
        for task, label in zip(TASKS[:30], LABELS, strict=False):
            gateway.event(KEY, protocol.decision(task, "Include" if label else "Exclude"))
        gateway.inbox.deliver(settle_seconds=0)
        assert run_jobs(gateway.engine, "rounds", "encoding", "rounds").has_vectors

    gateway = Gateway(open_engine(config))
    gateway.refresh()
    assert gateway.predict(KEY, protocol.predict(TASKS[40:41]))[0]["score"] > 0
    request_job(gateway.engine.store, KEY, "round")
    for queues, has_vectors in ((["rounds"], False), (["encoding", "rounds"], True)):
        ranking = run_jobs(gateway.engine, *queues)
        assert (ranking.has_vectors, "-30-decisions" in ranking.model_version) == (
            has_vectors,
            True,
        )
        assert metrics.auc(LABELS[30:], ranking.ranking.scores[30:]) > 0.9
