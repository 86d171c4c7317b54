"""A trained knowledge adapter: one safetensors file that says what it fits."""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from screeners.adapters.backbone import Backbone
from screeners.adapters.settings import FUSED_BY_DEFAULT, KNOWLEDGE, SHIPPED_ADAPTERS
from screeners.errors import ScreeningError

logger = logging.getLogger(__name__)
HEAD = "head."


@dataclass(frozen=True)
class KnowledgeAdapter:
    knowledge: str
    configuration: str
    backbone: str
    shape: str
    weights: dict[str, Tensor] = field(repr=False)
    """The adapter's, and under `head.` those of the task's head."""
    content_words: bool = False
    """It was trained on abstracts without their stop words, not on running text."""

    @classmethod
    def trained_in(
        cls, backbone: Backbone, knowledge: str, configuration: str, head: dict[str, Tensor]
    ) -> "KnowledgeAdapter":
        named = {_portable(name): weight for name, weight in backbone.trainable().items()}
        named |= {HEAD + name: weight for name, weight in head.items()}
        weights = {name: weight.detach().cpu().half() for name, weight in named.items()}
        return cls(knowledge, configuration, backbone.name, backbone.shape, weights)

    @classmethod
    def load(cls, path: Path) -> "KnowledgeAdapter":
        try:
            with safe_open(path, framework="pt") as stored:
                description = json.loads((stored.metadata() or {})["adapter"])
                weights = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
            return cls(**description, weights=weights)
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise ScreeningError(
                f"{path} is not an adapter made by `litscreen train adapter` ({error})."
            ) from error

    @property
    def digest(self) -> str:
        return hashlib.sha256(save(self.weights)).hexdigest()[:12]

    def save(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        path = adapter_path(folder, self.knowledge, self.configuration)
        description = {key: value for key, value in vars(self).items() if key != "weights"}
        path.write_bytes(save(self.weights, metadata={"adapter": json.dumps(description)}))
        return path

    def insert(self, backbone: Backbone) -> None:
        """Add this adapter to the backbone, frozen and as the only active one."""
        if backbone.shape != self.shape:
            raise ScreeningError(
                f"The {self.knowledge} adapter was trained on {self.backbone} ({self.shape}) and "
                f"does not fit {backbone.name} ({backbone.shape}). Train adapters for that "
                "backbone with `litscreen train adapter`, and name their folder with --adapters."
            )
        if backbone.name != self.backbone:
            logger.warning(
                "The %s adapter was trained on %s and is now used in %s.",
                *(self.knowledge, self.backbone, backbone.name),
            )
        backbone.add_adapter(self.knowledge, self.configuration)
        for name, weight in backbone.trainable().items():
            weight.requires_grad_(False).copy_(self.weights[_portable(name)])

    def head(self, backbone: Backbone) -> torch.nn.Linear:
        state = {name: self.weights[HEAD + name] for name in ("weight", "bias")}
        head = torch.nn.Linear(backbone.width, len(state["bias"]), device=backbone.device)
        head.load_state_dict(state)
        return head


def adapter_path(folder: Path, knowledge: str, configuration: str) -> Path:
    return folder / f"{knowledge}-{configuration}.safetensors"


def load_adapters(
    folder: str | None, configuration: str, kinds: Sequence[str] | None = None
) -> list[KnowledgeAdapter]:
    """Of one configuration. Without `kinds`: all in the folder, or the default shipped ones."""
    kinds = kinds or (KNOWLEDGE if folder else FUSED_BY_DEFAULT)
    source = Path(folder) if folder else SHIPPED_ADAPTERS
    paths = [adapter_path(source, knowledge, configuration) for knowledge in kinds]
    found = [KnowledgeAdapter.load(path) for path in paths if path.is_file()]
    if not found:
        raise ScreeningError(
            f"{source} holds no {configuration} adapter. "
            f"Make one with `litscreen train adapter --configuration {configuration}`."
        )
    return found


def _portable(name: str) -> str:
    """DistilBERT's name for a weight as BERT has it, so that adapters move between the two."""
    return (
        name.replace("transformer.layer.", "encoder.layer.")
        .replace(".attention_adapters.", ".attention.output.")
        .replace(".output_adapters.", ".output.")
    )
