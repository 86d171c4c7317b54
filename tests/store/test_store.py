import itertools
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from litscreen.config import Config
from litscreen.records.record import Choice, Record, Source
from litscreen.review.decisions import Vote
from litscreen.store import open_store, projects, tasks, votes
from litscreen.store.tables import Base
from litscreen.store.vectors import cached_vectors
from screeners.errors import ScreeningError
from screeners.interface import Document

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
    created = Vote(1, "user 1", Choice.INCLUDE, NOON, NOON, Choice.INCLUDE)
    edited = replace(created, choice=Choice.EXCLUDE, updated_at=NOON + timedelta(seconds=1))
    events = [
        lambda key: votes.save_vote(store, key, 10, created),
        lambda key: votes.save_vote(store, key, 10, edited),
        lambda key: votes.save_vote(store, key, 11, replace(created, id=2)),
        lambda key: votes.delete_votes(store, key, [2]),
    ]
    for number, ordering in enumerate(itertools.permutations(events), 1):
        key = projects.ensure_project(store, f"{number}.1", "").key
        for event in ordering + ordering[:2]:
            event(key)
        found = votes.load_votes(store, key)
        assert {task: [vote.choice for vote in cast] for task, cast in found.items()} == {
            10: ["exclude"]
        }


def test_an_edit_keeps_the_first_choice_and_the_mode_it_was_made_in(store, key):
    first = Vote(1, "a", Choice.INCLUDE, NOON, NOON, Choice.INCLUDE, mode="blind")
    edit = replace(first, choice=Choice.EXCLUDE, first_choice=Choice.EXCLUDE, mode="suggest")
    votes.replace_votes(store, key, {10: [first]})
    votes.replace_votes(store, key, {10: [edit]})
    assert votes.load_votes(store, key) == {10: [replace(first, choice=Choice.EXCLUDE)]}


def test_only_a_later_change_of_settings_is_logged(store, key):
    projects.change_settings(store, key, recall=0.9)
    projects.change_settings(store, key, recall=0.9)
    projects.change_settings(store, key, recall=0.8)
    [event] = projects.load_events(store, key)
    assert event.detail == {"before": {"recall": 0.9}, "after": {"recall": 0.8}}
