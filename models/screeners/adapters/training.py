"""Batching and the one training loop."""

from collections.abc import Callable, Iterable, Sequence, Sized

import numpy as np
import torch
from torch import Tensor

from screeners.adapters.backbone import Backbone
from screeners.encoders.torch_runner import by_length
from screeners.errors import ScreeningError
from screeners.interface import Progress

Batch = list[int]
"""Positions of the examples that are run together."""
WARM_UP_SHARE = 0.1
LENGTH_JITTER = 0.15


def batches_by_length(rows: Sequence[Sized], backbone: Backbone) -> list[Batch]:
    """For inference. Small batches stay in a CPU's cache."""
    return by_length(rows, 128 if backbone.device.type == "cuda" else 4)


def shuffled_batches(rows: Sequence[Sized], size: int, epochs: int, seed: int) -> list[Batch]:
    """For training. Rows of roughly like length, grouped and ordered anew in each epoch."""
    random = np.random.default_rng(seed)
    lengths = np.array([len(row) for row in rows])
    batches: list[Batch] = []
    for _ in range(epochs):
        order = np.argsort(lengths * random.lognormal(0, LENGTH_JITTER, len(rows)))
        groups = np.array_split(order, -(-len(rows) // size))
        batches += [groups[index].tolist() for index in random.permutation(len(groups))]
    return batches


@torch.no_grad()
def pooled_vectors(backbone: Backbone, rows: Sequence[Tensor], start: int = 0) -> Tensor:
    vectors = torch.empty(len(rows), backbone.width, device=backbone.device)
    for batch in batches_by_length(rows, backbone):
        vectors[batch] = backbone.pooled([rows[position] for position in batch], start)
    return vectors


def optimise(
    backbone: Backbone,
    head: Iterable[Tensor],
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], Tensor],
    learning_rate: float,
    progress: Progress | None = None,
) -> None:
    """Train the head and what is trainable in the backbone: AdamW, warm-up, then linear decay."""
    weights = [*backbone.trainable().values(), *head]
    optimiser = torch.optim.AdamW(weights, lr=learning_rate, weight_decay=0.0, fused=True)
    scaler = torch.amp.GradScaler(backbone.device.type, enabled=backbone.precision == torch.float16)
    steps = len(batches)
    for step, batch in enumerate(batches):
        share = min((step + 1) / (WARM_UP_SHARE * steps), 1 - step / steps)
        optimiser.param_groups[0]["lr"] = learning_rate * share
        scaler.scale(loss_of(batch)).backward()
        scaler.unscale_(optimiser)
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        scaler.step(optimiser)
        scaler.update()
        optimiser.zero_grad()
        if progress:
            progress(step + 1, steps)
    if not all(weight.isfinite().all() for weight in weights):
        raise ScreeningError("Training diverged, so nothing was kept. Lower the learning rate.")
