"""The adapter screener: a backbone whose top learns what given log-odds get wrong."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.torch import save
from scipy.special import logit
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from screeners.adapters.backbone import Backbone
from screeners.adapters.fusion import BottleneckFusion, fuse, value_penalty
from screeners.adapters.head import fit_head
from screeners.adapters.knowledge import load_adapters
from screeners.adapters.settings import KNOWLEDGE, FineTuneSettings
from screeners.adapters.training import (
    Batch,
    batches_by_length,
    optimise,
    pooled_vectors,
    shuffled_batches,
)
from screeners.errors import ScreeningError
from screeners.interface import Document, Progress, Scores, as_includes

LEARNING_RATES = {"fusion": 1e-3, "adapter": 1e-3, "full": 3e-5}
BATCH_SIZE = 16
FROZEN_SHARE = 0.75
"""Of the head's variance. The active learner already reads the last layer, and not those below."""
RECORDS_AT_ONCE = 128
WEIGHTS_FILE = "screener.safetensors"
# The first files name neither. They fused every adapter at hand, and read running text.
_UNLESS_STATED = {"kinds": json.dumps(KNOWLEDGE), "content_words": "false"}


class AdapterScreener:
    """`freeze` runs the layers that never change; `fit` and `score` start from its output."""

    def __init__(self, settings: FineTuneSettings, kinds: Sequence[str] | None = None) -> None:
        """`kinds` of knowledge to fuse are given when a saved screener is made again."""
        configuration = settings.configuration or "pfeiffer"
        torch.manual_seed(settings.seed)
        self.settings = settings
        self.backbone = backbone = Backbone(settings.backbone)
        self.first_layer = max(len(backbone.layers) - settings.layers, 0)
        self.knowledge: tuple[str, ...] = ()
        self.knowledge_digest = ""
        self.content_words = True
        self._fusions: list[BottleneckFusion] = []
        if settings.method == "fusion":
            adapters = load_adapters(settings.adapters, configuration, kinds)
            if settings.adapters:
                # A user's adapters go on reading what they were trained on.
                self.content_words = any(adapter.content_words for adapter in adapters)
            self.knowledge = tuple(adapter.knowledge for adapter in adapters)
            self.knowledge_digest = "".join(adapter.digest for adapter in adapters)
            self._fusions = fuse(backbone, adapters, self.first_layer)
        elif settings.method == "adapter":
            backbone.add_adapter("review", configuration, leave_out=range(self.first_layer))
        else:
            self.first_layer = 0
            backbone.model.requires_grad_(True)
        # No dropout: cached states cannot have any.
        backbone.model.eval()
        self.head = torch.nn.Linear(backbone.width, 1, device=backbone.device)
        self.frozen_head = torch.zeros(backbone.width, device=backbone.device)
        """Weights on the mean of the states that `freeze` gives."""
        self._untrained = {name: w.detach().clone() for name, w in backbone.trainable().items()}

    @property
    def trained_parameters(self) -> int:
        return sum(weight.numel() for weight in self.weights().values())

    def weights(self) -> dict[str, Tensor]:
        """Everything that `fit` changes."""
        weights = self.backbone.trainable() | dict(self.head.named_parameters(prefix="head"))
        return weights | ({"frozen_head": self.frozen_head} if self.first_layer else {})

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        weights = {name: weight.detach().cpu() for name, weight in self.weights().items()}
        about = {
            "settings": json.dumps(asdict(self.settings)),
            "knowledge": self.knowledge_digest,
            "kinds": json.dumps(self.knowledge),
            "content_words": json.dumps(self.content_words),
        }
        (folder / WEIGHTS_FILE).write_bytes(save(weights, metadata=about))

    @classmethod
    def load(cls, folder: Path) -> "AdapterScreener":
        with safe_open(folder / WEIGHTS_FILE, framework="pt") as stored:
            about = _UNLESS_STATED | stored.metadata()
            settings = FineTuneSettings(**json.loads(about["settings"]))
            screener = cls(settings, json.loads(about["kinds"]))
            screener.content_words = json.loads(about["content_words"])
            if screener.knowledge_digest != about["knowledge"]:
                raise ScreeningError(f"{folder} was trained with other knowledge adapters.")
            weights = screener.weights()
            for name in stored.keys():  # noqa: SIM118
                weights[name].data.copy_(stored.get_tensor(name))
        return screener

    @torch.no_grad()
    def freeze(
        self, documents: Sequence[Document], progress: Progress | None = None
    ) -> list[Tensor]:
        """Each document as it enters the first layer that learns."""
        rows = self.backbone.tokenize(documents, self.content_words)
        if not self.first_layer:
            return rows
        batches = batches_by_length(rows, self.backbone)
        for done, batch in enumerate(batches, start=1):
            states, _ = self.backbone.run([rows[p] for p in batch], stop=self.first_layer)
            for position, padded in zip(batch, states.half(), strict=True):
                rows[position] = padded[: len(rows[position])]
            if progress:
                progress(done, len(batches))
        return rows

    def fit(
        self,
        frozen: Sequence[Tensor],
        labels: Sequence[bool],
        progress: Progress | None = None,
        *,
        offsets: Scores | None = None,
    ) -> None:
        """Train from the start, so that offset plus score is the log-odds of inclusion.

        Without `offsets`, each record's is the log-odds among all.
        """
        included = as_includes(labels)
        if offsets is None:
            offsets = np.full(len(included), logit(included.mean()))
        with torch.no_grad():
            for name, weight in self.backbone.trainable().items():
                weight.copy_(self._untrained[name])
        self._fit_head(frozen, included, offsets)
        device = self.backbone.device
        targets = torch.tensor(included, dtype=torch.float32, device=device)
        given = torch.tensor(offsets, dtype=torch.float32, device=device)
        given += self._frozen_means(frozen) @ self.frozen_head

        def loss_of(batch: Batch) -> Tensor:
            vectors = self.backbone.pooled([frozen[p] for p in batch], self.first_layer)
            logits = given[batch] + self.head(vectors)[:, 0]
            loss = binary_cross_entropy_with_logits(logits, targets[batch])
            return loss + value_penalty(self._fusions)

        settings = self.settings
        batches = shuffled_batches(frozen, BATCH_SIZE, settings.epochs, settings.seed)
        learning_rate = settings.learning_rate or LEARNING_RATES[settings.method]
        optimise(self.backbone, self.head.parameters(), batches, loss_of, learning_rate, progress)

    @torch.no_grad()
    def score(self, frozen: Sequence[Tensor]) -> Scores:
        """What to add to each record's offset."""
        top = self.head(pooled_vectors(self.backbone, frozen, self.first_layer))[:, 0]
        return (top + self._frozen_means(frozen) @ self.frozen_head).double().cpu().numpy()

    def score_documents(
        self, documents: Sequence[Document], progress: Progress | None = None
    ) -> Scores:
        """As `score`, for any number of documents in constant memory."""
        scores = np.empty(len(documents))
        for start in range(0, len(documents), RECORDS_AT_ONCE):
            stop = min(start + RECORDS_AT_ONCE, len(documents))
            scores[start:stop] = self.score(self.freeze(documents[start:stop]))
            if progress:
                progress(stop, len(documents))
        return scores

    def _frozen_means(self, frozen: Sequence[Tensor]) -> Tensor:
        """Zeros if every layer learns, since the rows are then token ids."""
        if not self.first_layer:
            return self.frozen_head.new_zeros(len(frozen), self.backbone.width)
        return torch.stack([states.float().mean(dim=0) for states in frozen])

    def _fit_head(
        self, frozen: Sequence[Tensor], labels: NDArray[np.bool_], offsets: Scores
    ) -> None:
        """Start from the best linear head: a random one would spend a few labels on noise."""
        top = pooled_vectors(self.backbone, frozen, self.first_layer)
        blocks = [vectors.cpu().numpy() for vectors in (self._frozen_means(frozen), top)]
        share = FROZEN_SHARE if self.first_layer else 0.0
        (on_frozen, on_top), bias = fit_head(blocks, [share, 1 - share], labels, offsets)
        self.frozen_head.copy_(torch.tensor(on_frozen))
        self.head.load_state_dict(
            {"weight": torch.tensor(on_top[None]), "bias": torch.tensor([bias])}
        )
