"""The adapter screener: a backbone whose top learns one review's decisions."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from screeners.adapters.backbone import Backbone
from screeners.adapters.fusion import BottleneckFusion, fuse, value_penalty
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
from screeners.interface import Document, Progress, Scores

LEARNING_RATES = {"fusion": 1e-3, "adapter": 1e-3, "full": 3e-5}
BATCH_SIZE = 16
HEAD_INVERSE_PENALTY = 0.5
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
        self._untrained = {name: w.detach().clone() for name, w in backbone.trainable().items()}

    @property
    def trained_parameters(self) -> int:
        return sum(weight.numel() for weight in self.weights().values())

    def weights(self) -> dict[str, Tensor]:
        """Everything that `fit` changes."""
        return self.backbone.trainable() | dict(self.head.named_parameters(prefix="head"))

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
            for name, weight in screener.weights().items():
                weight.data.copy_(stored.get_tensor(name))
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
        self, frozen: Sequence[Tensor], labels: Sequence[bool], progress: Progress | None = None
    ) -> None:
        """Train from the start, with includes and excludes weighing the same in all."""
        with torch.no_grad():
            for name, weight in self.backbone.trainable().items():
                weight.copy_(self._untrained[name])
        self._fit_head(frozen, labels)
        targets = torch.tensor(labels, dtype=torch.float32, device=self.backbone.device)
        balance = 0.5 / torch.where(targets > 0, targets.mean(), 1 - targets.mean())

        def loss_of(batch: Batch) -> Tensor:
            vectors = self.backbone.pooled([frozen[p] for p in batch], self.first_layer)
            logits = self.head(vectors)[:, 0]
            loss = binary_cross_entropy_with_logits(logits, targets[batch], balance[batch])
            return loss + value_penalty(self._fusions)

        settings = self.settings
        batches = shuffled_batches(frozen, BATCH_SIZE, settings.epochs, settings.seed)
        learning_rate = settings.learning_rate or LEARNING_RATES[settings.method]
        optimise(self.backbone, self.head.parameters(), batches, loss_of, learning_rate, progress)

    @torch.no_grad()
    def score(self, frozen: Sequence[Tensor]) -> Scores:
        """Log-odds of inclusion, were includes as common as excludes."""
        logits = self.head(pooled_vectors(self.backbone, frozen, self.first_layer))
        return logits[:, 0].double().cpu().numpy()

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

    def _fit_head(self, frozen: Sequence[Tensor], labels: Sequence[bool]) -> None:
        """Start from the best linear head: a random one would spend a few labels on noise."""
        vectors = pooled_vectors(self.backbone, frozen, self.first_layer).cpu().numpy()
        # Backbones differ widely in how far apart they put two texts.
        spread = float(np.sqrt(vectors.var(axis=0).sum())) or 1.0
        linear = LogisticRegression(C=HEAD_INVERSE_PENALTY, class_weight="balanced", max_iter=500)
        linear.fit(vectors / spread, labels)
        self.head.load_state_dict(
            {"weight": torch.tensor(linear.coef_ / spread), "bias": torch.tensor(linear.intercept_)}
        )
