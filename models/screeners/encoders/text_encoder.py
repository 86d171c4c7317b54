"""The encoder that screeners use: any pretrained model, with a trained delta on top."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from screeners.encoders.checkpoint import NAMED_ENCODERS, Checkpoint, find_checkpoint
from screeners.encoders.content_words import CONTENT_TOKENS
from screeners.encoders.delta import Delta
from screeners.encoders.tokens import DocumentTokenizer
from screeners.encoders.torch_runner import TorchRunner, best_device
from screeners.errors import ScreeningError
from screeners.interface import Document, Progress, Vectors

_LAYOUTS = {False: 1, True: 2}
"""By `content_words`. Take a new number when tokenising, rounding or pooling changes vectors."""


@dataclass(frozen=True)
class EncoderSpec:
    """What a screener records of the encoder that it was trained with."""

    name: str
    digest: str
    dimensions: int
    max_tokens: int
    content_words: bool = False
    """It reads an abstract's content words alone. Screeners saved without this read all."""


@dataclass(frozen=True)
class _Loaded:
    run: Callable[[Sequence[Document]], Vectors]
    step: int
    """Documents between two reports of progress."""


class TextEncoder:
    """Unit vectors: the mean of a model's last hidden states over title and abstract."""

    def __init__(self, spec: EncoderSpec, delta: Delta | None = None) -> None:
        self.spec = spec
        self.delta = delta or {}
        self._lock = threading.Lock()
        self._loaded: _Loaded | None = None

    @classmethod
    def pretrained(cls, name: str) -> "TextEncoder":
        """From a Hugging Face name, a key of `NAMED_ENCODERS` or a folder."""
        checkpoint = find_checkpoint(name)
        if Path(name).is_dir():
            name = str(checkpoint.folder.resolve())
        config = checkpoint.config
        dimensions = config.get("hidden_size") or config["dim"]
        max_tokens = min(CONTENT_TOKENS, config.get("max_position_embeddings", CONTENT_TOKENS))
        return cls(EncoderSpec(name, checkpoint.digest, dimensions, max_tokens, content_words=True))

    @property
    def name(self) -> str:
        name = self.spec.name
        return Path(name).name if Path(name).is_absolute() else NAMED_ENCODERS.get(name, name)

    @cached_property
    def fingerprint(self) -> str:
        spec = self.spec
        layout = _LAYOUTS[spec.content_words], spec.digest, spec.dimensions, spec.max_tokens
        digest = hashlib.sha256(repr(layout).encode())
        for name in sorted(self.delta):
            digest.update(name.encode() + self.delta[name].tobytes())
        return digest.hexdigest()[:32]

    def checkpoint(self) -> Checkpoint:
        checkpoint = find_checkpoint(self.spec.name)
        if checkpoint.digest != self.spec.digest:
            raise ScreeningError(
                f"The weights of {self.spec.name} in {checkpoint.folder} are not those that this "
                "screener was trained with. Restore them, or train the screener again."
            )
        return checkpoint

    def tokenizer(self, checkpoint: Checkpoint) -> DocumentTokenizer:
        spec = self.spec
        return DocumentTokenizer(checkpoint.tokenizer(), spec.max_tokens, spec.content_words)

    def encode(self, documents: Sequence[Document], progress: Progress | None = None) -> Vectors:
        vectors = np.empty((len(documents), self.spec.dimensions), np.float32)
        if not documents:
            return vectors
        loaded = self._load()
        for start in range(0, len(documents), loaded.step):
            end = min(start + loaded.step, len(documents))
            vectors[start:end] = loaded.run(documents[start:end])
            if progress:
                progress(end, len(documents))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _load(self) -> _Loaded:
        with self._lock:
            if self._loaded is None:
                checkpoint = self.checkpoint()
                tokenize = self.tokenizer(checkpoint)
                device = best_device()
                if device == "cpu" and checkpoint.is_plain_bert:
                    from screeners.encoders.onnx_runner import OnnxRunner

                    self._loaded = _Loaded(OnnxRunner(checkpoint, self.delta, tokenize), 256)
                else:
                    runner = TorchRunner(checkpoint, self.delta, tokenize, device)
                    self._loaded = _Loaded(runner, 256 if device == "cpu" else 4096)
            return self._loaded
