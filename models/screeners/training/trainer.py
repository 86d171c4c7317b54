"""Train a screener by a recipe."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec

import numpy as np

from screeners.encoders import TextEncoder
from screeners.errors import ScreeningError
from screeners.features.space import Space
from screeners.features.terms import count_terms
from screeners.general.probes import Query
from screeners.interface import Document, Encoder, Progress, Vectors
from screeners.reviews import Review, overlap_groups
from screeners.screener import TrainedScreener
from screeners.training.cross_encoder import train_cross_encoder
from screeners.training.experience import learn_experience
from screeners.training.matching import train_matcher
from screeners.training.prior import Pool, learn_prior
from screeners.training.recipe import Recipe
from screeners.training.samples import sample_of

Encode = Callable[[Encoder, Sequence[Document]], Vectors]
"""Lets the caller put a cache in front of an encoder."""


def encode_afresh(encoder: Encoder, documents: Sequence[Document]) -> Vectors:
    return encoder.encode(documents)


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
    encoder, vectors = None, None
    if recipe.reads("encoder"):
        encoder = TextEncoder.pretrained(recipe.encoder)
    if recipe.strategy == "cross-encoder":
        model = train_cross_encoder(recipe, samples, progress)
    if encoder:
        vectors = _encode_all(samples, encoder, encode)
    screener = _train_default(recipe.strategy, samples, encoder, vectors)
    if recipe.strategy == "cross-encoder":
        return replace(screener, strategy=model)
    if recipe.reads("learner"):
        matcher = train_matcher(recipe, samples, screener.experience, encoder, vectors)
        return replace(screener, strategy=matcher)
    return screener


def _encode_all(samples: Sequence[Review], encoder: Encoder, encode: Encode) -> dict[str, Vectors]:
    vectors = encode(encoder, [document for sample in samples for document in sample.documents])
    ends = np.cumsum([len(sample.documents) for sample in samples])
    return dict(zip((sample.name for sample in samples), np.split(vectors, ends[:-1]), strict=True))


def _train_default(
    name: str,
    samples: Sequence[Review],
    encoder: TextEncoder | None,
    vectors: Mapping[str, Vectors] | None,
) -> TrainedScreener:
    """Every strategy gets this model too: it ranks until the vectors are there."""
    counts = [count_terms(sample.documents) for sample in samples]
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
        query = Query.of(sample.question, encoder)
        own = vectors[sample.name] if vectors else None
        space, features = Space.of_pool(unseen, sample.documents, [own_counts], own, query.keys)
        pools.append(Pool(sample, query, space, features))
    return TrainedScreener(
        name,
        tuple(sample.name for sample in samples),
        encoder,
        experience,
        learn_prior(pools, use_vectors=False),
        learn_prior(pools, use_vectors=True) if encoder else None,
    )
