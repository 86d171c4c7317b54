"""Train a screener."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from screeners.encoders import TextEncoder
from screeners.features.space import Space
from screeners.general.probes import Query
from screeners.interface import Vectors
from screeners.reviews import Review, overlap_groups
from screeners.screener import TrainedScreener
from screeners.training.experience import learn_experience
from screeners.training.prior import Pool, learn_prior
from screeners.training.samples import Sample


def train_default(
    name: str,
    reviews: Sequence[Review],
    samples: Sequence[Sample],
    encoder: TextEncoder | None,
    vectors: Mapping[str, Vectors] | None,
) -> TrainedScreener:
    experience, directions = learn_experience(samples, vectors)
    group_of = {r.name: n for n, group in enumerate(overlap_groups(reviews)) for r in group}
    groups = np.array([group_of[sample.name] for sample in samples])
    pools = []
    for sample, group in zip(samples, groups, strict=True):
        others = groups != group
        unseen = replace(
            experience,
            term_models=experience.term_models * others,
            trait_means=experience.trait_means * others,
            vector_model=directions[others].mean(axis=0),
        )
        query = Query.of(sample.question, encoder)
        own = vectors[sample.name] if vectors else None
        pools.append(Pool(sample, query, *Space.of_pool(unseen, sample.documents, own, query.keys)))
    return TrainedScreener(
        name,
        tuple(review.name for review in reviews),
        encoder,
        experience,
        learn_prior(pools, use_vectors=False),
        learn_prior(pools, use_vectors=True) if encoder else None,
    )
