import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import hypergeom

from screeners.errors import ScreeningError
from screeners.stopping import first_stop, p_value, records_to_go
from screeners.stopping.target import fewest_missed, rejects


def runs(*lengths):
    """Alternating runs of includes and excludes."""
    return [1 - turn % 2 for turn, length in enumerate(lengths) for _ in range(length)]


def p_by_definition(labels, pool_size, recall):
    missed, unread = fewest_missed(sum(labels), recall), pool_size - len(labels)
    if missed > unread:
        return 0.0
    found, sizes = np.cumsum(labels[::-1]), np.arange(1, len(labels) + 1)
    return hypergeom.cdf(found, unread + sizes, missed + found, sizes).min()


def ranked_review(seed, size, includes, separation):
    labels = np.arange(size) < includes
    scores = np.random.default_rng(seed).normal(size=size) + separation * labels
    return labels[np.argsort(-scores)].astype(int).tolist()


@pytest.mark.parametrize(
    ("pool_size", "labels", "expected"),
    [
        (100, runs(10, 50), 0.444444),
        (100, runs(10, 86), 0.044444),
        (1000, runs(40, 606), 0.049873),
        (1000, runs(40, 605), 0.050298),
        (1000, runs(60, 300, 1, 339), 0.038223),
        (100, runs(40, 60), 0.0),
        (100, [], 1.0),
    ],
)
def test_worked_p_values(pool_size, labels, expected):
    assert p_value(labels, pool_size) == pytest.approx(expected, abs=1e-6)


def test_worked_stops():
    assert first_stop(runs(10, 90), 100) == 96
    assert first_stop(runs(40, 960), 1000) == 646
    assert first_stop(runs(40, 605), 1000) is None
    assert first_stop([], 1000) is None
    assert records_to_go(runs(40, 600), 1000) == 6
    assert records_to_go(runs(40, 700), 1000) == 0


def test_a_p_of_exactly_five_percent_does_not_stop():
    assert first_stop([0] * 100, 100) == 96


def test_the_target_is_exact_at_whole_numbers():
    assert [fewest_missed(found, 0.95) for found in (0, 18, 19, 37, 38)] == [1, 1, 2, 2, 3]
    assert [fewest_missed(found, 0.55) for found in (32, 33)] == [27, 28]
    assert fewest_missed(500, 1.0) == 1


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 1000),
    size=st.integers(1, 120),
    includes=st.integers(0, 80),
    separation=st.sampled_from([-1, 0, 1, 3]),
    recall=st.sampled_from([0.5, 0.8, 0.95, 1.0]),
    confidence=st.sampled_from([0.5, 0.95, 0.99]),
)
def test_shortcuts_equal_the_definition(seed, size, includes, separation, recall, confidence):
    labels = ranked_review(seed, size, includes, separation)
    expected = [p_by_definition(labels[:read], size, recall) for read in range(1, size + 1)]
    actual = [p_value(labels[:read], size, recall) for read in range(1, size + 1)]
    assert actual == pytest.approx(expected, abs=1e-9)
    stop = next(read for read, p in enumerate(expected, 1) if rejects(p, confidence))
    assert first_stop(labels, size, recall, confidence) == stop


@pytest.mark.parametrize("read", [300, 2000, 2900])
@pytest.mark.parametrize("recall", [0.6, 0.95])
def test_truncated_tails_equal_the_definition_with_many_includes(read, recall):
    labels = ranked_review(1, 4000, 1200, 1.5)[:read]
    assert p_value(labels, 4000, recall) == pytest.approx(p_by_definition(labels, 4000, recall))


def test_a_large_review_stops_where_p_crosses_the_threshold():
    labels = ranked_review(0, 100_000, 3000, 2)
    stop = first_stop(labels, len(labels))
    assert p_value(labels[:stop], len(labels)) < 0.05 <= p_value(labels[: stop - 1], len(labels))


@pytest.mark.parametrize("target", [(95, 0.95), (0, 0.95), (0.95, 1), (float("nan"), 0.95)])
def test_an_impossible_target_is_refused(target):
    with pytest.raises(ScreeningError, match=r"such as 0\.95"):
        first_stop([1, 0], 10, *target)


def test_more_decisions_than_records_are_refused():
    with pytest.raises(ScreeningError, match="do not fit"):
        p_value([1, 0, 0], 2)
