"""A guard on the ranking of real reviews, by a screener that has not learnt from them."""

import pytest

from screeners.evaluation import measure, ranker_for, refuse_seen
from screeners.reviews import load_reviews
from screeners.training.recipe import Recipe
from screeners.training.trainer import train_screener

TAUGHT = ["Breth-Petersen_2023_solastalgia", "Cohen_2006_Antihistamines", "Cohen_2006_Estrogens"]


@pytest.fixture(scope="module")
def screener(shared):
    return train_screener(load_reviews(shared / "reviews", TAUGHT), Recipe())


@pytest.mark.parametrize(
    ("name", "auc", "loss"),
    [("Cohen_2006_NSAIDS", 0.835, 0.123), ("Manchini_2022_teachers", 0.825, 0.119)],
)
def test_a_real_review_is_ranked_about_as_well_as_measured(shared, screener, name, auc, loss):
    [review] = load_reviews(shared / "reviews", [name])
    refuse_seen(screener, [review])
    measures = measure(ranker_for(screener, review), review).measures
    assert measures["AUC"] > auc - 0.03, measures
    assert measures["Loss"] < loss * 1.15
