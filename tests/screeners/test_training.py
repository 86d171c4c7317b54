import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.naive_bayes import ComplementNB, GaussianNB

from screeners import load_screener
from screeners.errors import ScreeningError
from screeners.evaluation import left_out, measure, ranker_for
from screeners.prior import cross_encoder
from screeners.prior.classifiers import classifier_of, fit_classifier
from screeners.reviews import grouped_folds, leave_out, load_reviews
from screeners.storage import SETTINGS, SHIPPED, WEIGHTS, save_screener
from screeners.training.cross_encoder import train_cross_encoder
from screeners.training.recipe import LEARNERS, Recipe
from screeners.training.trainer import train_screener
from tests.screeners.invented import TRIAL

RECIPES = [
    {"strategy": "default"},
    {"strategy": "default", "tuning_steps": 3},
    {"strategy": "words"},
    *({"strategy": "text-match", "learner": learner} for learner in LEARNERS),
    {"strategy": "pico-match", "tfidf": True},
    {"strategy": "encoder-similarity"},
    {"strategy": "encoder-similarity", "pico": True},
    {"strategy": "cross-encoder", "epochs": 6, "learning_rate": 3e-3},
]


def including_every_trial(review):
    """A task that a BERT of random weights can learn, as it cannot learn to match a question."""
    labels = [bool(set(document.abstract.split()) & set(TRIAL)) for document in review.documents]
    return replace(review, labels=np.array(labels))


def tiny_recipe(settings, tiny_bert):
    recipe = Recipe(**settings)
    return replace(
        recipe, **{name: tiny_bert for name in ("encoder", "backbone") if recipe.reads(name)}
    )


@pytest.mark.parametrize("settings", RECIPES, ids=lambda s: " ".join(map(str, s.values())))
def test_every_strategy_trains_saves_and_ranks_an_unseen_review(
    settings, reviews, tiny_bert, tmp_path
):
    if settings["strategy"] == "cross-encoder":
        reviews = map(including_every_trial, reviews)
    *taught, unseen = reviews
    trained = train_screener(taught, tiny_recipe(settings, tiny_bert))
    save_screener(trained, tmp_path)
    screener = load_screener(str(tmp_path))
    ranker = ranker_for(screener, unseen)
    ranking = ranker.rank({})
    assert ranking.scores == pytest.approx(ranker_for(trained, unseen).rank({}).scores, abs=1e-4)
    vectors = screener.encoder and screener.encoder.encode(unseen.documents[:1])
    scorer = screener.load_scorer(ranker.scorer().to_bytes())
    assert scorer.probabilities(unseen.documents[:1], vectors) == pytest.approx(
        ranking.probabilities[:1], abs=1e-3
    )
    assert 0 < scorer.probabilities(unseen.documents[:1], None)[0] < 1
    assert not len(screener.prepare(unseen.question, [], None).rank({}).scores)
    measures = measure(ranker, unseen).measures
    assert measures["AUC"] > 0.7
    assert measures["Loss"] < 0.15


def test_the_cross_encoder_scores_alike_in_int8_and_in_torch(reviews, tiny_bert, monkeypatch):
    recipe = tiny_recipe(RECIPES[-1], tiny_bert)
    model = train_cross_encoder(recipe, list(map(including_every_trial, reviews[:2])))
    asked = reviews[2].question, reviews[2].documents
    in_int8 = model.logits(*asked)
    # Any name but "cpu" takes the GPU's way, in half precision.
    monkeypatch.setattr(cross_encoder, "best_device", lambda: "cpu:0")
    assert np.corrcoef(in_int8, replace(model).logits(*asked))[0, 1] > 0.98


def test_tuning_sets_trials_apart_in_an_unseen_review(reviews, tiny_bert):
    *taught, unseen = map(including_every_trial, reviews)

    def separation(steps):
        encoder = train_screener(taught, Recipe(encoder=tiny_bert, tuning_steps=steps)).encoder
        vectors = encoder.encode(unseen.documents)
        gap = vectors[unseen.labels].mean(axis=0) - vectors[~unseen.labels].mean(axis=0)
        return gap @ gap / vectors.var(axis=0).sum()

    assert separation(25) > 1.2 * separation(0)


@pytest.mark.parametrize("learning_rate", [1e-9, 50.0])
def test_a_collapsed_cross_encoder_is_refused(reviews, tiny_bert, learning_rate):
    random = np.random.default_rng(1)
    shuffled = [replace(review, labels=random.permutation(review.labels)) for review in reviews]
    recipe = tiny_recipe({"strategy": "cross-encoder", "learning_rate": learning_rate}, tiny_bert)
    with pytest.raises(ScreeningError, match="collapsed"):
        train_screener(shuffled if learning_rate < 1 else reviews, recipe)


@pytest.mark.parametrize(
    ("learner", "model"),
    [
        ("gaussian-nb", GaussianNB(var_smoothing=1e-3)),
        ("complement-nb", ComplementNB()),
        ("extra-trees", ExtraTreesClassifier(100, min_samples_leaf=20, random_state=0)),
    ],
)
def test_classifiers_as_arrays_score_as_scikit_learn_does(learner, model):
    table = np.random.default_rng(0).random((400, 5), np.float32)
    labels = table[:, 0] + table[:, 1] ** 2 > 1
    ours = classifier_of(fit_classifier(learner, table, labels, np.ones(400)))(table)
    chances = model.fit(table, labels).predict_proba(table)
    theirs = chances[:, 1] if learner == "extra-trees" else np.log(chances[:, 1] / chances[:, 0])
    assert ours - ours.mean() == pytest.approx(theirs - theirs.mean(), abs=1e-3)


def test_no_review_is_ranked_by_a_model_that_saw_it_or_its_overlaps(reviews):
    runs = list(left_out(reviews, reviews, lambda rest: train_screener(rest, Recipe("words"))))
    unseen = {review.name: {r.name for r in reviews} - set(s.trained_on) for s, review in runs}
    assert unseen["gout"] == unseen["asthma"] == {"gout", "asthma"}
    assert unseen["angina"] == {"angina"}
    assert [review.name for review in leave_out(reviews, ["gout"])] == [
        "migraine",
        "eczema",
        "angina",
    ]


def test_shared_reviews_are_never_split_from_their_overlaps(shared):
    for fold in grouped_folds(load_reviews(shared / "reviews"), 5):
        assert all(review.overlaps <= {other.name for other in fold} for review in fold)


def test_refusals(reviews, tmp_path):
    with pytest.raises(ScreeningError, match="two reviews that share no records"):
        train_screener(reviews[:2], Recipe("words"))
    with pytest.raises(ScreeningError, match="words has no setting learner"):
        Recipe("words", learner="svm")
    with pytest.raises(ScreeningError, match="no screener"):
        load_screener(str(tmp_path))
    (tmp_path / "thesis.docx").touch()
    with pytest.raises(ScreeningError, match="holds other files"):
        save_screener(load_screener(), tmp_path)


def test_damaged_and_foreign_screeners_are_refused(tmp_path):
    save_screener(load_screener(), tmp_path)
    (tmp_path / WEIGHTS).write_bytes((tmp_path / WEIGHTS).read_bytes()[:-1] + b"?")
    with pytest.raises(ScreeningError, match="damaged"):
        load_screener(str(tmp_path))
    (tmp_path / SETTINGS).write_text(json.dumps({"format": 99}))
    with pytest.raises(ScreeningError, match="format 99"):
        load_screener(str(tmp_path))


def test_a_scorer_of_a_replaced_screener_falls_back_on_the_question(reviews):
    review, shipped = reviews[0], load_screener("words")
    stored = ranker_for(train_screener(reviews, Recipe("words")), review).scorer().to_bytes()
    fresh = shipped.prepare(review.question, [], None).scorer()
    assert shipped.load_scorer(stored).probabilities(review.documents, None) == pytest.approx(
        fresh.probabilities(review.documents, None)
    )


def test_the_shipped_weights_are_small():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 5_000_000
