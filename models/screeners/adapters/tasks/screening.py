"""Screening across finished reviews: vectors in which a few decisions predict the others.

Each step takes records of one review, predicts each one's decision from the rest by ridge
regression, and moves the adapter so that those predictions rank better. No review's topic is
learnt as such, so there is no head.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from screeners.adapters.backbone import Backbone
from screeners.adapters.knowledge import KnowledgeAdapter
from screeners.adapters.tasks.recipe import Recipe
from screeners.adapters.training import Batch, optimise, pooled_vectors
from screeners.interface import Progress
from screeners.reviews import Review

EPOCHS = 12
"""Steps for each review."""
LEARNING_RATE = 1e-3
INCLUDES_A_STEP, EXCLUDES_A_STEP = 24, 72
STEPS_OF_RECORDS_KEPT = 10
RIDGE_PENALTY = 1.0
SHARPNESS = 8.0


class Episodes:
    """Tokenised records of several reviews, and batches that each stay within one review."""

    def __init__(
        self,
        backbone: Backbone,
        reviews: Sequence[Review],
        epochs: int,
        seed: int,
        content_words: bool,
    ) -> None:
        random = np.random.default_rng(seed)
        self.rows: list[Tensor] = []
        self.batches: list[Batch] = []
        labels: list[bool] = []
        steps_kept = min(epochs, STEPS_OF_RECORDS_KEPT)
        for review in reviews:
            drawn = [
                random.permutation(np.flatnonzero(review.labels == kind))[: steps_kept * count]
                for kind, count in ((True, INCLUDES_A_STEP), (False, EXCLUDES_A_STEP))
            ]
            includes = len(self.rows) + np.arange(len(drawn[0]))
            excludes = includes[-1] + 1 + np.arange(len(drawn[1]))
            documents = [review.documents[p] for p in np.concatenate(drawn)]
            self.rows += backbone.tokenize(documents, content_words)
            labels += [True] * len(includes) + [False] * len(excludes)
            self.batches += [
                random.permutation(includes)[:INCLUDES_A_STEP].tolist()
                + random.permutation(excludes)[:EXCLUDES_A_STEP].tolist()
                for _ in range(epochs)
            ]
        self.batches = [self.batches[p] for p in random.permutation(len(self.batches))]
        self.labels = torch.tensor(labels, device=backbone.device)


def pair_margins(vectors: Tensor, labels: Tensor) -> Tensor:
    """For each include and exclude, how far the include is ahead when each is left out in turn."""
    centred = vectors - vectors.mean(dim=0)
    kernel = centred @ centred.T
    identity = torch.eye(len(kernel), device=kernel.device)
    inverse = torch.linalg.inv(kernel / kernel.diagonal().mean() + 1 + RIDGE_PENALTY * identity)
    targets = labels.float()
    left_out = targets - inverse @ targets / inverse.diagonal()
    return left_out[labels, None] - left_out[None, ~labels]


def train_screening(
    reviews: Sequence[Review], recipe: Recipe, progress: Progress | None = None
) -> KnowledgeAdapter:
    backbone = recipe.start("screening")
    episodes = Episodes(backbone, reviews, recipe.epochs or EPOCHS, recipe.seed, content_words=True)

    def loss_of(batch: Batch) -> Tensor:
        vectors = backbone.pooled([episodes.rows[position] for position in batch])
        margins = pair_margins(vectors, episodes.labels[batch])
        return torch.nn.functional.softplus(-SHARPNESS * margins).mean()

    optimise(backbone, [], episodes.batches, loss_of, recipe.rate(LEARNING_RATE), progress)
    adapter = KnowledgeAdapter.trained_in(backbone, "screening", recipe.configuration, {})
    return replace(adapter, content_words=True)


def score_screening(adapter: KnowledgeAdapter, reviews: Sequence[Review]) -> dict[str, float]:
    """The share of pairs in the wrong order, with the adapter and with the bare backbone."""
    backbone = Backbone(adapter.backbone)
    episodes = Episodes(
        backbone, reviews, STEPS_OF_RECORDS_KEPT, seed=0, content_words=adapter.content_words
    )

    def ranking_loss() -> float:
        backbone.model.eval()
        vectors = pooled_vectors(backbone, episodes.rows)
        margins = [pair_margins(vectors[b], episodes.labels[b]) for b in episodes.batches]
        return float(np.mean([(margin < 0).float().mean().item() for margin in margins]))

    bare = ranking_loss()
    adapter.insert(backbone)
    return {"ranking loss": ranking_loss(), "loss without the adapter": bare}
