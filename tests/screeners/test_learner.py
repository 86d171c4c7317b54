import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from litscreen.demo.sample import CRITERIA, QUESTION, sample_review
from screeners import load_screener, metrics
from screeners.errors import ScreeningError
from screeners.features.space import Features
from screeners.interface import Document, Question
from screeners.learner.logistic import Outline, fit_logistic
from screeners.simulation import labels_as_read, replay, screening_order
from screeners.stopping import p_value
from tests.screeners.invented import invented_records

GOUT = Question("Does colchicine help in gout?")
DOCUMENTS, LABELS = map(list, zip(*invented_records("colchicine", "gout", 200, 1), strict=True))


@pytest.fixture(scope="module")
def screener():
    return load_screener()


@pytest.fixture(scope="module")
def vectors(screener):
    return screener.encoder.encode(DOCUMENTS)


@pytest.fixture(scope="module", params=["words", "vectors"])
def ranker(request, screener, vectors):
    return screener.prepare(GOUT, DOCUMENTS, vectors if request.param == "vectors" else None)


def test_the_solver_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    terms = sparse.random_array((300, 500), density=0.02, rng=random, dtype=np.float32).tocsr()
    features = Features(terms, random.normal(0, 0.2, (300, 50)).astype(np.float32))
    included = features @ random.normal(0, 2, 550).astype(np.float32) > 1
    fit = fit_logistic(features, Outline.of(features), included, np.zeros(300, np.float32), 3.0)
    exact = LogisticRegression(C=3.0, fit_intercept=False, tol=1e-8, max_iter=1000)
    exact.fit(np.hstack([terms.toarray(), features.dense]), included)
    assert np.linalg.norm(fit.weights - exact.coef_[0]) < 0.03 * np.linalg.norm(exact.coef_)


def test_the_question_alone_ranks_and_decisions_improve_on_it(ranker):
    cold = metrics.auc(LABELS, ranker.rank({}).scores)
    assert cold > 0.8
    assert metrics.loss(labels_as_read(ranker, LABELS)) <= min(0.02, 1 - cold)


def test_decisions_can_overturn_the_question(ranker):
    wanted = ["rats" in document.abstract for document in DOCUMENTS]
    scores = ranker.rank(dict(enumerate(wanted[:120]))).scores
    assert metrics.auc(wanted[120:], scores[120:]) > 0.9


def test_a_ranking_depends_on_the_labels_alone(ranker):
    labels = dict(enumerate(LABELS[:40]))
    first = ranker.rank(labels)
    ranker.rank({7: True})
    assert np.array_equal(first.scores, ranker.rank(dict(reversed(labels.items()))).scores)


def test_a_wrongly_excluded_record_is_the_most_doubted(ranker):
    slip = LABELS.index(True)
    labels = dict(enumerate(LABELS)) | {slip: False}
    chances = ranker.rank(labels).probabilities
    assert max((row for row in labels if not labels[row]), key=chances.__getitem__) == slip
    assert chances[slip] > 0.5


def test_a_stored_scorer_agrees_with_the_ranking(screener, vectors):
    # The scorer has no neighbours to draw a vector towards.
    for given_vectors, rest, tolerance in ((None, None, 1e-4), (vectors, vectors[50:], 0.05)):
        ranker = screener.prepare(GOUT, DOCUMENTS, given_vectors)
        ranking = ranker.rank(dict(enumerate(LABELS[:50])))
        scorer = screener.load_scorer(ranker.scorer().to_bytes())
        chances = scorer.probabilities(DOCUMENTS[50:], rest)
        assert chances == pytest.approx(ranking.probabilities[50:], abs=tolerance)
    assert scorer.probabilities(DOCUMENTS[50:51], vectors[50:51]) == pytest.approx(
        chances[:1], 1e-3
    )
    assert metrics.auc(LABELS[50:], scorer.probabilities(DOCUMENTS[50:], None)) > 0.95


def test_the_scorer_of_a_large_vocabulary_stays_small_and_close(screener):
    random = np.random.default_rng(0)
    padded = [
        Document(
            d.title, f"{d.abstract} {' '.join(f'w{n}' for n in random.integers(9999, size=150))}"
        )
        for d in DOCUMENTS
    ]
    ranker = screener.prepare(GOUT, padded, None)
    ranking, scorer = ranker.rank(dict(enumerate(LABELS[:50]))), ranker.scorer()
    assert len(scorer.to_bytes()) < 500_000
    assert scorer.probabilities(padded[50:], None) == pytest.approx(
        ranking.probabilities[50:], abs=0.03
    )


@pytest.mark.parametrize("pool", [0, 1, 5])
def test_records_are_scored_without_a_pool_to_speak_of(screener, vectors, pool):
    ranker = screener.prepare(GOUT, DOCUMENTS[:pool], vectors[:pool])
    ranker.rank({})
    for given_vectors in (vectors, None):
        chances = ranker.scorer().probabilities(DOCUMENTS, given_vectors)
        assert metrics.auc(LABELS, chances) > 0.75
        assert 0.01 < np.median(chances) < 0.6


def test_stated_exclusions_push_matching_records_down(screener, vectors):
    rats = ["rats" in document.abstract for document in DOCUMENTS]
    for given_vectors in (vectors, None):
        before, after = (
            metrics.auc(rats, screener.prepare(asked, DOCUMENTS, given_vectors).rank({}).scores)
            for asked in (GOUT, Question(GOUT.text, "Exclude studies of rats."))
        )
        assert after < before - 0.03


def test_explanations_point_at_the_words_that_decide(ranker):
    ranker.rank(dict(enumerate(LABELS)))
    abstract = "İİ 😀 Colchicine for gout was given to rats."
    explanation = ranker.scorer().explain(Document("", abstract))
    marked = {abstract[span.start : span.end]: span.label for span in explanation.spans}
    assert marked.items() >= {"Colchicine": "For", "gout": "For", "rats": "Against"}.items()
    assert "rats" in explanation.terms_against
    assert {"colchicine", "gout"} <= set(ranker.terms().terms_for)


def test_the_sample_review_starts_with_includes(screener):
    sample = sample_review(count=300)
    ranker = screener.prepare(
        Question(QUESTION, CRITERIA), [r.document for r in sample.records], None
    )
    labels = [sample.labels[record.id] for record in sample.records]
    assert metrics.auc(labels, ranker.rank({}).scores) > 0.85


def test_vectors_of_another_encoder_are_refused(screener):
    with pytest.raises(ScreeningError, match="do not fit"):
        screener.prepare(GOUT, DOCUMENTS, np.ones((len(DOCUMENTS), 7), np.float32))


texts = st.one_of(st.text(max_size=40), st.sampled_from(["", "gout", "the", "gout trial " * 9]))


@settings(max_examples=80)
@given(
    texts.filter(str.strip),
    st.lists(st.tuples(texts, texts, st.none() | st.booleans()), max_size=8),
)
def test_any_pool_gets_ordered_chances_and_valid_spans(screener, question, rows):
    documents = [Document(title, abstract) for title, abstract, _ in rows]
    ranker = screener.prepare(Question(question), documents, None)
    ranking = ranker.rank({n: row[2] for n, row in enumerate(rows) if row[2] is not None})
    chances = ranking.probabilities[metrics.best_first(ranking.scores)]
    assert np.all((chances > 0) & (chances < 1))
    assert np.all(np.diff(chances) <= 0)
    for document in documents:
        edges = [
            e for span in ranker.scorer().explain(document).spans for e in (span.start, span.end)
        ]
        assert edges == sorted(edges)
        assert all(edge <= len(document.abstract) for edge in edges)


def test_replay_follows_the_protocol(screener):
    ranker = screener.prepare(GOUT, DOCUMENTS, None)
    sizes = [len(step.batch) for step in replay(ranker, LABELS, [3, 9])]
    assert sizes == [1] * 98 + [2] * 25 + [3] * 16 + [2]
    order = screening_order(ranker, LABELS, [3, 9])
    assert order[:2].tolist() == [3, 9]
    assert sorted(order) == list(range(200))
    assert labels_as_read(ranker, LABELS, [3, 9]).tolist() == [LABELS[row] for row in order[2:]]


@pytest.mark.parametrize("wrong", ["exclude", "0", None, -1, 0.5, float("nan")])
def test_a_decision_that_is_not_true_or_false_is_refused(ranker, wrong):
    for takes_decisions in (
        lambda labels: ranker.rank(dict(enumerate(labels))),
        lambda labels: screening_order(ranker, labels * 100),
        lambda labels: p_value(labels, 100),
        metrics.loss,
    ):
        with pytest.raises(ScreeningError, match="True or False"):
            takes_decisions([True, wrong])


@pytest.mark.parametrize("position", [-1, 200, "3", 1.5])
def test_a_decision_outside_the_pool_is_refused(ranker, position):
    with pytest.raises(ScreeningError, match="0 to 199"):
        ranker.rank({position: True})
