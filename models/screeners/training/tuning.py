"""Tune an encoder across reviews, so that a learner needs fewer decisions on the next one.

A step draws records from two reviews and predicts each record's decision from the others' with
the kind of kernel regression that the active learner uses, words included. The error trains a
low-rank delta, which therefore learns what the words leave open. Several runs, each without some
of the reviews, are averaged: one run on a few dozen reviews is noisy.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from screeners.encoders import TextEncoder
from screeners.encoders.delta import Delta, mean_delta
from screeners.encoders.torch_runner import (
    best_device,
    mean_states,
    padded,
    steady_attention,
    training_precision,
)
from screeners.interface import Document, Progress
from screeners.reviews import Review, grouped_folds
from screeners.training.samples import say

_RUNS = 4
_RANK = 8
_REVIEWS_A_STEP = 2
_INCLUDES, _RECORDS = 48, 127
_TOKENS_DROPPED = 0.1
_DELTA_RATE, _HEAD_RATE = 1e-3, 2e-2
_QUESTION_LOSS_SHARE = 0.1


@dataclass(frozen=True)
class _Source:
    review: Review
    terms: sparse.csr_array
    records: list[list[int]]
    questions: list[list[int]]
    """With and without the criteria. These and the records are token ids."""


@dataclass(frozen=True)
class _Episode:
    texts: list[list[int]]
    """The includes, the excludes, and last the question."""
    includes: int
    word_kernel: NDArray[np.float32]


def tune_encoder(
    encoder: TextEncoder,
    samples: Sequence[Review],
    terms: Sequence[sparse.csr_array],
    steps: int,
    progress: Progress | None = None,
) -> tuple[TextEncoder, dict[Review, TextEncoder]]:
    """The tuned encoder, and for each review that of the run which left it out.

    `terms` holds each review's TF-IDF, and `steps` is the length of one run.
    """
    checkpoint, device = encoder.checkpoint(), best_device()
    model = checkpoint.from_transformers("AutoModel").eval().requires_grad_(False)
    model.to(device, training_precision(device))
    tokenize = encoder.tokenizer(checkpoint)
    sources = [
        _Source(
            review,
            own_terms,
            tokenize(review.documents),
            tokenize([Document(review.question.text, c) for c in ("", review.question.criteria)]),
        )
        for review, own_terms in zip(samples, terms, strict=True)
    ]
    folds = grouped_folds(samples, _RUNS)
    deltas: list[Delta] = []
    unseen: dict[Review, TextEncoder] = {}
    for run, fold in enumerate(folds):
        learner = _Run(model, encoder.spec.dimensions, seed=run)
        draw = _episodes([source for source in sources if source.review not in fold], seed=run)
        for step in range(steps):
            learner.step(draw())
            if progress:
                progress(run * steps + step + 1, len(folds) * steps)
        deltas.append(learner.delta())
        unseen |= dict.fromkeys(fold, TextEncoder(encoder.spec, deltas[-1]))
    return TextEncoder(encoder.spec, mean_delta(deltas)), unseen


def _episodes(sources: Sequence[_Source], seed: int) -> Callable[[], list[_Episode]]:
    random = np.random.default_rng(seed)
    reviews = [source.review for source in sources]
    chances = np.array([say(review.labels) for review in reviews]) / _crowding(reviews)

    def episode(source: _Source) -> _Episode:
        labels = source.review.labels
        includes = random.permutation(np.flatnonzero(labels))[:_INCLUDES]
        excludes = random.permutation(np.flatnonzero(~labels))[: _RECORDS - len(includes)]
        rows = np.concatenate([includes, excludes])
        texts = [*(source.records[row] for row in rows), source.questions[random.integers(2)]]
        terms = source.terms[rows]
        return _Episode(texts, len(includes), (terms @ terms.T).toarray())

    def draw() -> list[_Episode]:
        count = min(_REVIEWS_A_STEP, len(sources))
        chosen = random.choice(len(sources), count, replace=False, p=chances / chances.sum())
        return [episode(sources[number]) for number in chosen]

    return draw


def _crowding(reviews: Sequence[Review]) -> NDArray[np.float64]:
    """Reviews whose questions open with the same words tend to come from one programme and one
    protocol, so together they get less say than their number would give them."""
    openings = [review.question.text.lower().split()[:5] for review in reviews]
    return np.array([openings.count(opening) for opening in openings]) ** 0.3


class _Run:
    def __init__(self, model: Any, dimensions: int, seed: int) -> None:
        import torch

        torch.manual_seed(seed)
        self._model = model
        self._factors = {
            f"{name}.weight": (
                self._trainable(torch.zeros(layer.out_features, _RANK)),
                self._trainable(torch.randn(_RANK, layer.in_features) / layer.in_features**0.5),
            )
            for name, layer in model.named_modules()
            if isinstance(layer, torch.nn.Linear) and "pooler" not in name
        }
        self._head = self._trainable(torch.zeros(dimensions))
        self._log_scales = self._trainable(torch.tensor([2.0, 1.7]))
        self._optimiser = torch.optim.Adam(
            [
                {"params": [factor for pair in self._factors.values() for factor in pair]},
                {"params": [self._head, self._log_scales], "lr": _HEAD_RATE},
            ],
            _DELTA_RATE,
            fused=True,
        )

    def step(self, episodes: Sequence[_Episode]) -> None:
        import torch

        texts = [text for episode in episodes for text in episode.texts]
        tokens, mask = padded(texts, self._model.device)
        mask[:, 1:] &= torch.rand(mask[:, 1:].shape, device=mask.device) > _TOKENS_DROPPED
        weights = {
            name: self._model.get_parameter(name) + (up @ down).to(self._model.dtype)
            for name, (up, down) in self._factors.items()
        }
        with steady_attention():
            inputs = {"input_ids": tokens, "attention_mask": mask}
            states = torch.func.functional_call(self._model, weights, (), inputs).last_hidden_state
        vectors = torch.nn.functional.normalize(mean_states(states, mask))
        parts = vectors.split([len(episode.texts) for episode in episodes])
        self._optimiser.zero_grad()
        torch.stack(list(map(self._loss, episodes, parts))).mean().backward()
        self._optimiser.step()

    def delta(self) -> Delta:
        return {
            f"{name}.{side}": factor.detach().half().cpu().numpy()
            for name, pair in self._factors.items()
            for side, factor in zip(("up", "down"), pair, strict=True)
        }

    def _trainable(self, values: Any) -> Any:
        return values.to(self._model.device).requires_grad_()

    def _loss(self, episode: _Episode, vectors: Any) -> Any:
        import torch

        def misordered(scores: Any) -> Any:
            margins = scores[: episode.includes, None] - scores[episode.includes :]
            return torch.nn.functional.softplus(-margins).mean()

        records, question = vectors[:-1], vectors[-1]
        question_scale, decision_scale = self._log_scales.exp()
        prior = records @ (question_scale * question + self._head)
        centred = torch.nn.functional.normalize(records - records.mean(dim=0))
        cosines = centred @ centred.T
        kernel = records.new_tensor(episode.word_kernel + 1 + np.eye(len(records)))
        kernel = kernel + 0.3 * cosines + 0.6 * torch.exp(2 * (cosines - 1))
        labels = (torch.arange(len(records), device=records.device) < episode.includes).float()
        inverse = torch.linalg.inv_ex(kernel).inverse
        residuals = labels - 0.05 * (prior - prior.mean()).detach()
        left_out = labels - inverse @ residuals / inverse.diagonal()
        return misordered(decision_scale * left_out) + _QUESTION_LOSS_SHARE * misordered(prior)
