from dataclasses import replace

import numpy as np
import pytest

from screeners.stopping.estimate import (
    Screening,
    Tuning,
    estimate_remaining,
    forecast,
    records_until_rule,
    rule_allows_stop,
)

POOL = 4000
CHANCES = 0.8 * np.exp(-np.arange(POOL) / 200) + 0.02 * np.exp(-np.arange(POOL) / 800)


def screened(read, seed=0, overconfidence=1.0):
    """A review whose includes follow `CHANCES`, and how many of them are left."""
    labels = np.random.default_rng(seed).random(POOL) < CHANCES
    predicted = CHANCES * overconfidence
    screening = Screening(labels[:read], predicted[:read], POOL - read, predicted[read:].sum())
    return screening, labels[read:].sum()


def test_a_worked_estimate():
    labels = [1] * 30 + [0] * 20 + [1] * 4 + [0] * 46
    screening = Screening(labels, np.full(100, 0.16), unread=800, unread_probability=8.0)
    estimate = estimate_remaining(screening, Tuning(scale=0.6, exponent=0.5))
    assert estimate.expected == pytest.approx(0.6 * 4.5 * (16**0.75 * 1**0.25) ** 0.5)
    assert estimate.low <= estimate.expected <= estimate.high


def test_the_rule_keeps_its_margin():
    assert rule_allows_stop(1.9, found=100, tuning=Tuning(margin=3))
    assert not rule_allows_stop(2.1, found=100, tuning=Tuning(margin=3))


def test_there_is_no_estimate_early_or_without_an_include():
    assert estimate_remaining(screened(399)[0]) is None
    screening, _ = screened(400)
    assert estimate_remaining(screening) is not None
    assert estimate_remaining(replace(screening, labels=[0] * 400)) is None


def test_likelier_unread_records_raise_the_estimate():
    screening, _ = screened(900)
    likelier = replace(screening, unread_probability=10 * screening.unread_probability)
    assert estimate_remaining(likelier).expected > 1.5 * estimate_remaining(screening).expected


def test_the_level_of_the_probabilities_does_not_matter():
    plain, scaled = (estimate_remaining(screened(900, 0, factor)[0]) for factor in (1, 0.2))
    assert plain.expected == pytest.approx(scaled.expected)


def test_the_range_mostly_holds_on_invented_reviews():
    held = []
    for seed in range(60):
        screening, left = screened(400 + 30 * seed, seed)
        estimate = estimate_remaining(screening)
        held.append(estimate.low <= left <= estimate.high)
    assert np.mean(held) >= 0.8


def test_no_more_includes_are_expected_than_there_are_records():
    estimate = estimate_remaining(Screening([1] * 100, np.full(100, 0.01), 3, 2.9))
    assert estimate.expected <= estimate.high <= 3


@pytest.mark.parametrize("read", [400, 700, 1000, 2000, 3999])
def test_records_to_go_are_none_exactly_when_the_rule_is_met(read):
    screening, _ = screened(read)
    estimate = estimate_remaining(screening)
    is_met = rule_allows_stop(estimate.expected, int(np.sum(screening.labels)))
    assert (records_until_rule(screening, estimate) == 0) == is_met
    assert forecast(screening.unread, estimate).sum() == round(estimate.expected)
