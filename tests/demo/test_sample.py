import json

from litscreen.demo.sample import sample_review


def test_the_sample_is_a_few_hundred_distinct_records_marked_as_invented():
    review = sample_review()
    records = review.records
    assert len({record.title for record in records}) == len(review.labels) == 300
    assert 15 <= sum(review.labels.values()) <= 40
    assert 5 <= sum(not record.abstract for record in records) <= 30
    for record in records:
        assert record.id.startswith("invented-")
        assert record.journal.startswith("Invented")
        assert not record.authors
        assert not record.doi


def test_the_seed_decides_the_records():
    assert sample_review(20).records == sample_review(50).records[:20]
    assert sample_review(20).records[0].title != sample_review(20, seed=1).records[0].title


def test_the_answers_are_written_only_on_request(tmp_path):
    review = sample_review(30)
    assert '"label"' not in review.write(tmp_path / "plain.jsonl").read_text()
    lines = review.write(tmp_path / "labelled.jsonl", with_labels=True).read_text().splitlines()
    assert {row["id"]: bool(row["label"]) for row in map(json.loads, lines)} == review.labels
