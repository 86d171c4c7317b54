import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from screeners.agreement import Agreement


def test_worked_kappa():
    agreement = Agreement(10, 5, 5, 80)
    assert agreement.observed == 0.9
    assert agreement.kappa == pytest.approx(0.608, abs=5e-4)


@pytest.mark.parametrize("agreement", [Agreement(0, 0, 0, 0), Agreement(0, 0, 0, 9)])
def test_kappa_is_undefined_without_variation(agreement):
    assert agreement.kappa is None


@pytest.mark.parametrize("seed", range(5))
def test_kappa_equals_scikit_learn(seed):
    first, second = np.random.default_rng(seed).random((2, 60)) < [[0.2], [0.5]]
    agreement = Agreement.of(zip(first, second, strict=True))
    assert agreement.kappa == pytest.approx(cohen_kappa_score(first, second))
