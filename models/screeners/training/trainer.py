"""Train a screener by a recipe."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec

import numpy as np

from screeners.encoders import TextEncoder
from screeners.errors import ScreeningError
from screeners.features.experience import Experience
from screeners.features.space import Space
from screeners.features.terms import TermCounts, count_terms
from screeners.interface import Encode, Encoder, Progress, Vectors, encode_afresh
from screeners.prior.probes import Query
from screeners.prior.strategy import Strategy
from screeners.reviews import Review, overlap_groups
from screeners.screener import TrainedScreener
from screeners.training.cross_encoder import train_cross_encoder
from screeners.training.experience import learn_experience
from screeners.training.matching import columns_of, train_matcher
from screeners.training.prior import Pool, learn_prior
from screeners.training.recipe import Recipe
from screeners.training.samples import sample_of
from screeners.training.tuning import tune_encoder


def train_screener(
    reviews: Sequence[Review],
    recipe: Recipe,
    encode: Encode = encode_afresh,
    progress: Progress | None = None,
) -> TrainedScreener:
    """`progress` counts the steps of any fine-tuning."""
    if len(overlap_groups(reviews)) < 2:
        raise ScreeningError("Training needs at least two reviews that share no records.")
    if recipe.fine_tunes and not (find_spec("torch") and find_spec("transformers")):
        raise ScreeningError("This training needs torch. Install litscreen with its `train` extra.")
    samples = [sample_of(review) for review in reviews]
    counts = [count_terms(sample.documents) for sample in samples]
    encoder = TextEncoder.pretrained(recipe.encoder) if recipe.reads("encoder") else None
    strategy: Strategy | None = None
    if recipe.strategy == "cross-encoder":
        strategy = train_cross_encoder(recipe, samples, progress)
    # Each review is encoded by an encoder that has not learnt from it, like any new review.
    encoders = dict.fromkeys(samples, encoder)
    if encoder and recipe.tuning_steps:
        terms = [pool.features.terms for pool in _pools(samples, counts, {}, {})[1]]
        encoder, unseen = tune_encoder(encoder, samples, terms, recipe.tuning_steps, progress)
        encoders.update(unseen)
    vectors = {sample: encode(own, sample.documents) for sample, own in encoders.items() if own}
    experience, pools = _pools(samples, counts, encoders, vectors)
    if recipe.reads("learner"):
        strategy = train_matcher(recipe, columns_of(recipe), samples, experience, encoder, vectors)
    # Every strategy gets the default's priors too: they rank until the vectors are there.
    return TrainedScreener(
        recipe.strategy,
        tuple(sample.name for sample in samples),
        encoder,
        experience,
        learn_prior(pools, use_vectors=False),
        learn_prior(pools, use_vectors=True) if encoder else None,
        strategy,
    )


def _pools(
    samples: Sequence[Review],
    counts: Sequence[TermCounts],
    encoders: Mapping[Review, Encoder | None],
    vectors: Mapping[Review, Vectors],
) -> tuple[Experience, list[Pool]]:
    experience, directions = learn_experience(samples, counts, vectors)
    groups = {sample.name: group for group in overlap_groups(samples) for sample in group}
    pools = []
    for sample, own_counts in zip(samples, counts, strict=True):
        # Without this the probes made from a review's own decisions would look infallible.
        others = np.array([other not in groups[sample.name] for other in samples])
        unseen = replace(
            experience,
            term_models=experience.term_models * others,
            trait_means=experience.trait_means * others,
            vector_model=directions[others].mean(axis=0),
        )
        query = Query.of(sample.question, encoders.get(sample))
        placed = Space.of_pool(
            unseen, sample.documents, [own_counts], vectors.get(sample), query.keys
        )
        pools.append(Pool(sample, query, *placed))
    return experience, pools
