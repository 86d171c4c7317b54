from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from screeners.adapters import promotion
from screeners.adapters.blending import PoolScores, alone, blended, decisions_array
from screeners.adapters.promotion import latest_start, shortfall, validate
from screeners.adapters.settings import PFEIFFER_FROM_EXCLUDES_PER_INCLUDE, FineTuneSettings
from screeners.interface import Ranking


def decisions(includes, excludes):
    return np.array([True] * includes + [False] * excludes)


def scores(labels, skill, random):
    return skill * labels + random.normal(size=len(labels))


@pytest.mark.parametrize(
    ("includes", "excludes", "expected"),
    [
        (6, 500, "Fine-tuning needs 4 more includes."),
        (9, 8, "Fine-tuning needs 1 more include and 2 more excludes."),
        (10, 10, None),
    ],
)
def test_it_says_how_many_more_it_needs(includes, excludes, expected):
    assert shortfall(decisions(includes, excludes).tolist()) == expected


def test_the_configuration_follows_the_imbalance_unless_set():
    moderate = decisions(10, 10 * PFEIFFER_FROM_EXCLUDES_PER_INCLUDE - 1).tolist()
    assert FineTuneSettings().for_decisions(moderate).configuration == "houlsby"
    assert FineTuneSettings().for_decisions([*moderate, False]).configuration == "pfeiffer"
    chosen = FineTuneSettings(configuration="compacter")
    assert chosen.for_decisions(moderate) == chosen


@given(st.lists(st.booleans(), max_size=60))
def test_a_split_is_found_whenever_one_has_both_kinds_on_both_sides(labels):
    def works(start):
        sides = (labels[:start], labels[start:])
        return all(side.count(kind) >= 3 for side in sides for kind in (True, False))

    start = latest_start(labels)
    assert works(start) if start is not None else not any(map(works, range(len(labels))))


def test_the_latest_reach_back_for_includes_that_have_thinned_out():
    assert latest_start([True, False] * 100) == 140
    assert latest_start([True, False] * 30 + [False] * 340) == 40


def test_a_version_that_is_no_better_is_seldom_promoted():
    random, labels = np.random.default_rng(0), decisions(15, 60)
    promoted = 0
    for _ in range(400):
        learner = scores(labels, 1.0, random)
        promoted += validate(labels, learner, random.normal(size=75)).weight > 0
    assert promoted / 400 < 0.05


def test_a_correction_that_knows_more_is_promoted_and_an_empty_one_is_not():
    random, labels = np.random.default_rng(0), decisions(150, 400)
    learner = scores(labels, 1.0, random)
    assert validate(labels, learner, scores(labels, 1.0, random)).weight == promotion.BLEND_WEIGHT
    assert validate(labels, learner, np.zeros(550)).weight == 0


def test_even_a_perfect_version_needs_enough_includes():
    labels = decisions(promotion.FEWEST_TO_PROMOTE - 1, 200)
    result = validate(labels, scores(labels, 0.0, np.random.default_rng(0)), labels * 99.0)
    assert (result.blended_loss, result.weight) == (0, 0)
    assert "Too few to judge by" in result.describe()


def test_a_collapsed_version_is_not_promoted_over_a_learner_that_is_worse_than_chance():
    labels = decisions(30, 30)
    assert validate(labels, -1.0 * labels, 2.0 * labels).weight == 0


def pool(seed, size=200):
    random = np.random.default_rng(seed)
    learner, version = random.normal(size=(2, size))
    taught = {position: position % 4 == 0 for position in range(20)}
    version[-5:] = np.nan
    ranking = Ranking(learner, 1 / (1 + np.exp(-learner)))
    return ranking, PoolScores(version, decisions_array(taught, size)), taught


@given(st.integers(0, 1000), st.sampled_from([0.5, 1.0]))
def test_a_blend_reorders_the_learners_probabilities_and_leaves_new_records_alone(seed, weight):
    learner, version, taught = pool(seed)
    blend = blended(learner, version, weight, taught)

    assert np.all(np.diff(blend.probabilities[np.argsort(blend.scores)]) >= 0)
    assert sorted(blend.probabilities[20:]) == sorted(learner.probabilities[20:])
    assert np.array_equal(blend.scores[-5:], learner.scores[-5:])
    assert not np.array_equal(blend.scores, learner.scores)


def test_a_blend_fades_as_decisions_are_added_or_changed():
    learner, version, taught = pool(0)

    def likeness_to_version(labels):
        blend = blended(learner, version, 1.0, labels)
        return np.corrcoef(blend.scores[100:-5], version.log_odds[100:-5])[0, 1]

    assert likeness_to_version(taught) > 0.98
    assert 0.5 < likeness_to_version(taught | dict.fromkeys(range(20, 40), False)) < 0.85
    overturned = {position: not label for position, label in taught.items()}
    assert np.array_equal(blended(learner, version, 1.0, overturned).scores, learner.scores)


def test_a_correction_moves_the_learners_newest_scores_by_its_faded_weight():
    learner, version, taught = pool(0)
    corrections = np.random.default_rng(1).normal(size=200)
    twice_as_many = taught | dict.fromkeys(range(20, 40), False)
    blend = blended(learner, replace(version, corrections=corrections), 0.5, twice_as_many)
    expected = (learner.scores + corrections / 4)[40:-5]
    assert np.array_equal(np.argsort(blend.scores[40:-5]), np.argsort(expected))


def test_alone_the_learner_speaks_only_for_records_that_the_version_lacks():
    learner, version, _ = pool(0)
    served = alone(learner, version)
    assert served.scores[:-5] == pytest.approx(version.log_odds[:-5])
    assert served.probabilities[-5:] == pytest.approx(learner.probabilities[-5:])
