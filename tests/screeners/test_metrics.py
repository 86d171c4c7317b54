import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from screeners import metrics

scored = st.lists(st.tuples(st.booleans(), st.integers(-3, 3)), max_size=40)


def test_worked_example():
    labels = [1] * 9 + [0] * 40 + [1] + [0] * 50
    assert metrics.loss(labels) == pytest.approx(0.0444, abs=1e-4)
    assert metrics.wss95(labels) == pytest.approx(0.45)


def test_wss_stops_at_the_nineteenth_of_twenty_includes():
    assert metrics.wss95([1] * 19 + [0] * 80 + [1]) == pytest.approx(0.76)


def test_accuracies():
    scores = np.arange(200)
    labels = (scores >= 180) | (scores < 5)
    assert metrics.accuracy_top(labels, scores) == pytest.approx(20 / 50)
    assert metrics.accuracy_bottom_half(labels, scores) == pytest.approx(0.95)


def test_undefined_measures_are_nan():
    assert math.isnan(metrics.loss([0, 0]))
    assert math.isnan(metrics.wss95([0, 0]))
    assert math.isnan(metrics.auc([1, 1], [0.1, 0.2]))
    assert math.isnan(metrics.accuracy_bottom_half([1, 0], [0.5, 0.5]))


@given(scored.filter(lambda rows: len({label for label, _ in rows}) == 2))
def test_auc_agrees_with_scikit_learn_and_with_the_loss(rows):
    labels, scores = zip(*rows, strict=True)
    assert metrics.auc(labels, scores) == pytest.approx(roc_auc_score(labels, scores))
    assert metrics.loss(labels) == pytest.approx(1 - roc_auc_score(labels, -np.arange(len(rows))))


@given(scored)
def test_best_first_is_a_stable_sort(rows):
    scores = [score for _, score in rows]
    expected = sorted(range(len(scores)), key=lambda row: -scores[row])
    assert metrics.best_first(scores).tolist() == expected
