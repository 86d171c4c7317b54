"""Train the strategies that classify a table of match features."""

from collections.abc import Mapping, Sequence

import numpy as np

from screeners.features.experience import Experience
from screeners.features.terms import Kind, kinds_of
from screeners.interface import Encoder, Vectors
from screeners.prior.classifiers import classifier_of, fit_classifier
from screeners.prior.matching import Columns, Matcher, Scaling
from screeners.prior.strategy import quantiles_of
from screeners.reviews import Review
from screeners.training.recipe import Recipe
from screeners.training.samples import balanced_weights, drawn_rows

_INCLUDES, _EXCLUDES = 200, 400
_TFIDF_TERMS = 1000


def columns_of(recipe: Recipe) -> Columns:
    return Columns(recipe.pico or recipe.strategy == "pico-match", recipe.reads("encoder"))


def train_matcher(
    recipe: Recipe,
    columns: Columns,
    samples: Sequence[Review],
    experience: Experience,
    encoder: Encoder | None,
    vectors: Mapping[Review, Vectors],
) -> Matcher:
    tables, documents, labels = [], [], []
    for sample in samples:
        rows = drawn_rows(sample, _INCLUDES, _EXCLUDES)
        drawn = [sample.documents[row] for row in rows]
        own = vectors[sample][rows] if vectors else None
        tables.append(columns.table(sample.question, drawn, own, encoder))
        documents.append(drawn)
        labels.append(sample.labels[rows])
    stems = np.flatnonzero(kinds_of(experience.keys) == Kind.STEM)
    commonest = stems[np.argsort(-experience.frequencies[stems], kind="stable")]
    terms = np.sort(commonest[: _TFIDF_TERMS if recipe.tfidf else 0])
    joined = np.concatenate(tables)
    scaling = Scaling(
        joined.min(axis=0),
        joined.max(axis=0),
        experience.keys[terms],
        1 - np.log(experience.frequencies[terms]),
    )
    table = np.concatenate(list(map(scaling, tables, documents)))
    classifier = fit_classifier(
        recipe.learner or ("lightgbm" if columns.similarity else "logistic"),
        table,
        np.concatenate(labels),
        np.concatenate(list(map(balanced_weights, labels))),
    )
    return Matcher(columns, scaling, classifier, quantiles_of(classifier_of(classifier)(table)))
