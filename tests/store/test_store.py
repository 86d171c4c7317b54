import itertools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from litscreen.config import Config
from litscreen.gateway.events import heard_in
from litscreen.records.record import Record, Source
from litscreen.review.log import Note
from litscreen.rounds.intake.webhooks import take_webhooks
from litscreen.store import log, open_store, projects, tasks
from litscreen.store.tables import Base
from litscreen.store.vectors import cached_vectors
from litscreen.store.webhooks import keep_heard
from screeners.errors import ScreeningError
from screeners.interface import Document
from tests.support import protocol

NOON = datetime(2027, 1, 2, 12, tzinfo=UTC)


class CountingEncoder:
    def __init__(self, fingerprint):
        self.fingerprint, self.encoded = fingerprint, []

    def encode(self, documents, progress=None):
        self.encoded += documents
        return np.array([[len(d.title), len(d.abstract)] for d in documents], dtype=np.float32)


def test_the_migrations_build_the_schema_that_the_code_expects(store):
    with store.database.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_store_from_a_newer_release_is_refused(store, config):
    with store.transaction() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ScreeningError, match="newer litscreen"):
        open_store(config)


def test_an_unreachable_database_is_named_without_its_password(tmp_path):
    url = f"postgresql://me:hunter2@/db?host={tmp_path}"
    with pytest.raises(ScreeningError, match="cannot be used") as refusal:
        open_store(Config(data_dir=tmp_path, database_url=url))
    assert "hunter2" not in str(refusal.value)


def test_a_text_is_encoded_once_for_each_encoder(store):
    first, second = Document("ab", "c"), Document("a", "bc")
    encoder, other = CountingEncoder("one"), CountingEncoder("two")

    cached_vectors(store, encoder, [first, first])
    vectors = cached_vectors(store, encoder, [second, first])
    cached_vectors(store, other, [first])

    assert vectors.tolist() == [[1, 2], [2, 1]]
    assert (encoder.encoded, other.encoded) == ([first, second], [first])


def test_records_come_back_whole_and_only_new_text_changes_the_pool(store, key):
    record = Record(7, "Tïtle", "Abstract", fields={"x": ["y"]}, sources=(Source("a.ris", 1, 7),))

    def revision_after(changed):
        tasks.save_records(store, key, {1: changed})
        assert tasks.load_records(store, key) == {1: changed}
        return projects.get_project(store, key).pool_revision

    first = revision_after(record)
    assert revision_after(replace(record, year="2020")) == first
    assert revision_after(replace(record, title="Other")) != first


def test_webhooks_in_any_order_and_repeated_leave_the_same_votes(store):
    edited = protocol.decision({"id": 10}, "Exclude")
    edited["annotation"]["updated_at"] = (protocol.CREATED + timedelta(seconds=1)).isoformat()
    edited["annotation"]["updated_by"] = 2
    events = [
        protocol.decision({"id": 10}, "Include"),
        edited,
        protocol.decision({"id": 11}, "Include"),
        protocol.event("ANNOTATIONS_DELETED", annotations=[{"id": 11}]),
    ]
    for number, ordering in enumerate(itertools.permutations(events), 1):
        project = projects.ensure_project(store, f"{number}.1", protocol.CONFIG)
        for event in ordering + ordering[:2]:
            keep_heard(store, project.key, heard_in(event["action"], event))
            take_webhooks(store, project)
        trails = log.load_history(store, project.key).trails
        assert {task: trail.positions for task, trail in trails.items()} == {
            10: (("user 1", "include"), ("user 2", "exclude")),
            11: (),
        }


def test_entries_from_many_writers_are_all_read_once_and_in_one_order(store, config, key):
    def write(writer):
        for number in range(20):
            log.append(store, key, [Note(at=NOON, task=1, reviewer=writer, text=str(number))])
            log.load_history(store, key)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, "abcd"))
    notes = log.load_history(store, key).trail(1).notes
    assert len(set(notes)) == len(notes) == 80
    assert list(notes) == log.load_entries(open_store(config), key)


def test_only_a_real_change_of_the_protocol_is_logged(store, key):
    project = projects.get_project(store, key)
    for recall in (0.9, 0.9, 0.8):
        log.amend(store, project, {"recall": recall})
    assert [entry.protocol.settings.recall for entry in log.load_entries(store, key)] == [0.9, 0.8]
    assert projects.get_project(store, key).settings.recall == 0.8
