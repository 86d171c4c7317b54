"""Real exports and labelled searches, where the data folder is present."""

import gzip
import json

import pytest

from benchmarks.records import describe_export, duplicate_quality
from litscreen.records.duplicates import deduplicate, match_existing, merge
from litscreen.records.reading import read_files

LEAST_RECALL = {"diabetes": 0.9934, "digital_work": 0.9896, "respiratory": 0.9721}
"""Within 0.005 of 0.9984, 0.9946 and 0.9771, which rules that merged look-alikes reached."""


def test_real_exports_match_their_counts(shared):
    expected = json.loads((shared / "exports" / "expected.json").read_text(encoding="utf-8"))
    assert {name: describe_export(shared / "exports" / name) for name in expected} == expected


@pytest.mark.parametrize("name", LEAST_RECALL)
def test_no_publication_is_lost_and_few_copies_are_missed(shared, name):
    quality = duplicate_quality(read_files([shared / "duplicates" / f"{name}.jsonl.gz"]).records)
    assert quality.lost == 0
    assert quality.recall >= LEAST_RECALL[name]


@pytest.mark.parametrize("name", LEAST_RECALL)
def test_an_update_loses_no_publication_and_can_be_repeated(shared, name):
    records = read_files([shared / "duplicates" / f"{name}.jsonl.gz"]).records
    existing, incoming = deduplicate(records[::2]).records, deduplicate(records[1::2]).records
    for record, match in zip(incoming, match_existing(existing, incoming), strict=True):
        if match is None:
            existing.append(record)
        else:
            existing[match] = merge([existing[match], record])
    assert {r.fields["cluster"] for r in existing} == {r.fields["cluster"] for r in records}
    assert None not in match_existing(existing, incoming)


def test_every_record_of_every_review_is_read_unchanged(shared):
    for path in sorted((shared / "reviews").glob("*.jsonl.gz")):
        with gzip.open(path) as lines:
            rows = [(row["id"], row["title"], row["abstract"]) for row in map(json.loads, lines)]
        assert [(r.id, r.title, r.abstract) for r in read_files([path]).records] == rows
