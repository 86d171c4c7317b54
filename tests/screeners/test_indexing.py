"""Index terms, publication type, journal, and a record's neighbours."""

from dataclasses import replace

import numpy as np
import pytest

from litscreen.records.reading import read_files
from screeners import load_screener, metrics
from screeners.features.neighbours import draw_to_neighbours
from screeners.interface import Question
from tests.screeners.invented import invented_records

GOUT = Question("Does colchicine help in gout?")
DOCUMENTS = [document for document, _ in invented_records("colchicine", "gout", 300, 1)]
WANTED = np.random.default_rng(0).random(300) < 0.3
"""Nothing in the texts tells these."""


def indexed(field, wanted, other, lacking=()):
    return [
        document if row in lacking else replace(document, **{field: wanted if is_wanted else other})
        for row, (document, is_wanted) in enumerate(zip(DOCUMENTS, WANTED, strict=True))
    ]


def taught(documents):
    ranker = load_screener("words").prepare(GOUT, documents, None)
    return ranker, ranker.rank(dict(enumerate(WANTED[:200])))


@pytest.mark.parametrize(
    ("field", "wanted", "other"),
    [
        ("keywords", "Humans; *Gout/dt [Drug Therapy]", "Humans; Gout/epidemiology"),
        ("publication_type", "Journal Article; Randomized Controlled Trial", "Review"),
        ("journal", "Trials", "Medical History"),
    ],
)
def test_decisions_teach_what_only_the_indexing_tells(field, wanted, other):
    assert metrics.auc(WANTED[200:], taught(DOCUMENTS)[1].scores[200:]) < 0.7
    assert metrics.auc(WANTED[200:], taught(indexed(field, wanted, other))[1].scores[200:]) > 0.9


@pytest.mark.parametrize(
    ("field", "wanted", "other"),
    [
        ("keywords", "Included", "Excluded: wrong population"),
        ("keywords", "ASReview_relevant", "ASReview_irrelevant"),
        ("publication_type", "JOUR", "Journal Article"),
    ],
)
def test_a_tools_tags_and_a_databases_habits_teach_nothing(field, wanted, other):
    scores = taught(indexed(field, wanted, other))[1].scores
    assert np.array_equal(scores, taught(DOCUMENTS)[1].scores)


def test_a_record_without_index_terms_scores_as_an_average_one():
    def unread_scores(lacking):
        return taught(indexed("keywords", "Adult; Humans", "Humans; Infant", lacking))[1].scores

    lacking = range(200, 300)
    mean_with, mean_without = (unread_scores(rows)[200:].mean() for rows in ((), lacking))
    assert mean_without == pytest.approx(mean_with, abs=0.3)


def test_the_scorer_takes_a_record_as_one_without_index_terms():
    ranker, ranking = taught(indexed("keywords", "Adult", "Infant", range(200, 300)))
    chances = ranker.scorer().probabilities(DOCUMENTS[200:], None)
    assert chances == pytest.approx(ranking.probabilities[200:], abs=1e-4)


def test_an_exports_indexing_reaches_the_ranker(tmp_path):
    file = tmp_path / "embase.ris"
    lines = [
        "TY  - JOUR",
        "M3  - Review",
        "TI  - Gout",
        "JF  - Trials",
        "KW  - human",
        "KW  - gout",
    ]
    file.write_text("\n".join([*lines, "ER  - "]))
    document = read_files([file]).records[0].document
    assert (document.keywords, document.publication_type, document.journal) == (
        "human; gout",
        "JOUR; Review",
        "Trials",
    )


@pytest.mark.parametrize("size", [400, 5000])
def test_vectors_move_towards_their_own_subject_and_keep_their_length(size):
    random = np.random.default_rng(0)
    subjects = random.normal(size=(5, 32))[random.integers(5, size=size)]
    vectors = (subjects + random.normal(size=(size, 32))).astype(np.float32)
    drawn = vectors.copy()
    draw_to_neighbours(drawn)
    assert np.linalg.norm(drawn, axis=1) == pytest.approx(np.linalg.norm(vectors, axis=1), 1e-4)
    assert np.mean((drawn * subjects).sum(1) > (vectors * subjects).sum(1)) > 0.98
