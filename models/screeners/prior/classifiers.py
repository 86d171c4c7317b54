"""Six classifiers, each reduced to plain arrays so that nothing has to be unpickled."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import ComplementNB, GaussianNB
from sklearn.svm import LinearSVC

from screeners.features.experience import Floats
from screeners.interface import Scores
from screeners.prior.strategy import Arrays, text_as_array

Included = NDArray[np.bool_]


def fit_classifier(learner: str, table: Floats, labels: Included, weights: Scores) -> Arrays:
    """`table` holds no negative number."""
    return _FITTERS[learner](table, labels, weights / weights.mean())


def classifier_of(arrays: Arrays) -> Callable[[Floats], Scores]:
    if "booster" in arrays:
        import lightgbm

        booster = lightgbm.Booster(model_str=arrays["booster"].tobytes().decode())
        return lambda table: np.asarray(booster.predict(table, raw_score=True))
    if "roots" in arrays:
        return lambda table: _forest_scores(arrays, table)
    return lambda table: np.dot(table, arrays["linear"]) + np.dot(table**2, arrays["square"])


def _line(weights: Scores) -> Arrays:
    return {"linear": weights.astype(np.float64), "square": np.zeros(len(weights))}


def _logistic(table: Floats, labels: Included, weights: Scores) -> Arrays:
    model = LogisticRegression(C=0.3, max_iter=1000).fit(table, labels, sample_weight=weights)
    return _line(model.coef_[0])


def _svm(table: Floats, labels: Included, weights: Scores) -> Arrays:
    return _line(LinearSVC(C=0.03, dual=False).fit(table, labels, sample_weight=weights).coef_[0])


def _complement_bayes(table: Floats, labels: Included, weights: Scores) -> Arrays:
    exclude, include = ComplementNB().fit(table, labels, sample_weight=weights).feature_log_prob_
    return _line(include - exclude)


def _gaussian_bayes(table: Floats, labels: Included, weights: Scores) -> Arrays:
    model = GaussianNB(var_smoothing=1e-3).fit(table, labels, sample_weight=weights)
    linear, square = model.theta_ / model.var_, -0.5 / model.var_.astype(np.float64)
    return {"linear": linear[1] - linear[0], "square": square[1] - square[0]}


def _extra_trees(table: Floats, labels: Included, weights: Scores) -> Arrays:
    forest = ExtraTreesClassifier(100, min_samples_leaf=20, random_state=0, n_jobs=-1)
    trees = [tree.tree_ for tree in forest.fit(table, labels, sample_weight=weights).estimators_]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.concatenate([np.c_[tree.children_left, tree.children_right] for tree in trees])
    return {
        "roots": roots,
        "children": np.where(children < 0, -1, children + np.repeat(roots, sizes)[:, None]),
        "column": np.concatenate([tree.feature for tree in trees]),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "share": np.concatenate([tree.value[:, 0, 1] for tree in trees]),
    }


def _forest_scores(forest: Arrays, table: Floats) -> Scores:
    tree_count = len(forest["roots"])
    nodes = np.tile(forest["roots"], len(table))
    walking = np.arange(len(nodes))
    while len(walking := walking[forest["children"][nodes[walking], 0] >= 0]):
        at = nodes[walking]
        right = table[walking // tree_count, forest["column"][at]] > forest["threshold"][at]
        nodes[walking] = forest["children"][at, right.astype(np.intp)]
    return forest["share"][nodes].reshape(len(table), tree_count).mean(axis=1)


def _lightgbm(table: Floats, labels: Included, weights: Scores) -> Arrays:
    import lightgbm

    settings = {
        "objective": "binary",
        "learning_rate": 0.05,
        "num_leaves": 8,
        "feature_fraction": 0.5,
        "deterministic": True,
        "verbose": -1,
    }
    booster = lightgbm.train(settings, lightgbm.Dataset(table, labels, weight=weights), 150)
    return {"booster": text_as_array(booster.model_to_string())}


_FITTERS = {
    "logistic": _logistic,
    "gaussian-nb": _gaussian_bayes,
    "complement-nb": _complement_bayes,
    "svm": _svm,
    "extra-trees": _extra_trees,
    "lightgbm": _lightgbm,
}
