"""Fine-tune a cross-encoder across reviews, and refuse a run that learnt nothing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from screeners.encoders.checkpoint import Checkpoint, bare_name, find_checkpoint
from screeners.encoders.tokens import DocumentTokenizer, Segmented
from screeners.encoders.torch_runner import (
    best_device,
    padded_pairs,
    steady_attention,
    training_precision,
)
from screeners.errors import ScreeningError
from screeners.interface import Progress
from screeners.metrics import auc
from screeners.prior.cross_encoder import CrossEncoder
from screeners.prior.strategy import Arrays, quantiles_of
from screeners.reviews import Review
from screeners.training.recipe import Recipe
from screeners.training.samples import drawn_rows

LEAST_AUC = 0.6
"""On records kept back from the training reviews. Below it the run has collapsed."""
_INCLUDES, _EXCLUDES = 200, 400
_KEPT_BACK = 10
"""One record in so many."""
_MAX_TOKENS = 256
_PAIRS_A_STEP = 8

Pair = tuple[Segmented, Segmented]
"""An include and an exclude of one review."""


def train_cross_encoder(
    recipe: Recipe, samples: Sequence[Review], progress: Progress | None = None
) -> CrossEncoder:
    checkpoint = find_checkpoint(recipe.backbone)
    if not checkpoint.is_plain_bert:
        raise ScreeningError(f"The cross-encoder needs a BERT, and {recipe.backbone} is none.")
    tokenizer = checkpoint.tokenizer()
    max_tokens = min(_MAX_TOKENS, checkpoint.config["max_position_embeddings"])
    tokenize = DocumentTokenizer(tokenizer, max_tokens)
    splits = [_split(sample) for sample in samples]
    pairs = [
        pair
        for sample, (training, _) in zip(samples, splits, strict=True)
        for pair in _pairs(sample, training, tokenize)
    ]
    weights = _fine_tune(checkpoint, pairs, recipe, progress)
    model = CrossEncoder(checkpoint.config, tokenizer.to_str(), max_tokens, weights, np.empty(0))
    logits, aucs = [], []
    for sample, (_, rows) in zip(samples, splits, strict=True):
        logits.append(model.logits(sample.question, [sample.documents[row] for row in rows]))
        aucs.append(auc(sample.labels[rows], logits[-1]))
    mean_auc = float(np.mean(aucs)) if np.isfinite(np.concatenate(logits)).all() else 0.5
    if mean_auc < LEAST_AUC:
        raise ScreeningError(
            f"The cross-encoder collapsed: its AUC on records kept back from training is "
            f"{mean_auc:.2f}, where 0.5 is chance. It was not kept. Try a lower learning rate."
        )
    return replace(model, quantiles=quantiles_of(np.concatenate(logits)))


def _split(sample: Review) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Rows to train on and rows to keep back, each with includes and excludes."""
    rows = drawn_rows(sample, _INCLUDES, _EXCLUDES)
    kinds = rows[sample.labels[rows]], rows[~sample.labels[rows]]
    if min(map(len, kinds)) < 2:
        raise ScreeningError(
            f"The cross-encoder needs two includes and two excludes in {sample.name}."
        )
    kept_back = np.concatenate([kind[::_KEPT_BACK] for kind in kinds])
    return np.setdiff1d(rows, kept_back), kept_back


def _pairs(sample: Review, rows: NDArray[np.intp], tokenize: DocumentTokenizer) -> list[Pair]:
    """Every record once, and those of the rarer kind as often as it takes."""
    includes, excludes = (
        tokenize.pairs(sample.question.text, [sample.documents[row] for row in rows[kind]])
        for kind in (sample.labels[rows], ~sample.labels[rows])
    )
    count = max(len(includes), len(excludes))
    return [(includes[n % len(includes)], excludes[n % len(excludes)]) for n in range(count)]


def _fine_tune(
    checkpoint: Checkpoint, pairs: Sequence[Pair], recipe: Recipe, progress: Progress | None
) -> Arrays:
    import torch

    torch.manual_seed(0)
    device = best_device()
    model = checkpoint.from_transformers("AutoModelForSequenceClassification", num_labels=1)
    model.float().to(device).train()
    halved = training_precision(device) == torch.bfloat16
    random = np.random.default_rng(0)
    order = np.concatenate([random.permutation(len(pairs)) for _ in range(recipe.epochs)])
    batches = np.array_split(order, max(1, len(order) // _PAIRS_A_STEP))
    optimiser = torch.optim.AdamW(model.parameters(), recipe.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(10 * (step + 1) / len(batches), 1 - step / len(batches))
    )
    for step, batch in enumerate(batches, 1):
        inputs = padded_pairs([side for row in batch for side in pairs[row]], device)
        with steady_attention(), torch.autocast(device, torch.bfloat16, enabled=halved):
            logits = model(*inputs).logits.float().view(-1, 2)
        # Comparing within a review keeps the model from learning each review's inclusion rate.
        loss = torch.nn.functional.softplus(logits[:, 1] - logits[:, 0]).mean()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        if progress:
            progress(step, len(batches))
    return {
        bare_name(name): value.half().cpu().numpy() for name, value in model.state_dict().items()
    }
