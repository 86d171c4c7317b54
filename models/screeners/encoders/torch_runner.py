"""Run a model through torch: on a GPU, or when it is no plain BERT."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from screeners.encoders.checkpoint import Checkpoint
from screeners.encoders.delta import Delta, weight_changes
from screeners.encoders.tokens import DocumentTokenizer
from screeners.interface import Document, Vectors


def padded(sequences: Sequence[Sequence[int]], device: Any) -> tuple[Any, Any]:
    """Token ids as one tensor, and the mask of those that are no padding."""
    import torch

    lengths = np.array([len(ids) for ids in sequences])
    mask = np.arange(lengths.max()) < lengths[:, None]
    tokens = np.zeros(mask.shape, dtype=np.int64)
    tokens[mask] = np.concatenate(sequences)
    return torch.from_numpy(tokens).to(device), torch.from_numpy(mask).to(device)


@contextmanager
def fast_arithmetic(device: str) -> Iterator[None]:
    """Half precision on a GPU. cuDNN's attention is left out: it compiles anew for each length."""
    import torch
    from torch.nn.attention import SDPBackend, sdpa_kernel

    kernels = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    halved = device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    with sdpa_kernel(kernels), torch.autocast(device, torch.bfloat16, enabled=halved):
        yield


def mean_states(model: Any, tokens: Any, mask: Any) -> Any:
    states = model(input_ids=tokens, attention_mask=mask).last_hidden_state
    return (states.float() * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


class TorchRunner:
    def __init__(
        self, checkpoint: Checkpoint, delta: Delta, tokenize: DocumentTokenizer, device: str
    ) -> None:
        model = checkpoint.from_transformers("AutoModel").float().eval().requires_grad_(False)
        for name, change in weight_changes(delta):
            weight = model.get_parameter(name)
            weight += weight.new_tensor(change)
        self._model = model.to(device)
        self._device = device
        self._batch = 16 if device == "cpu" else 256
        self._tokenize = tokenize

    def __call__(self, documents: Sequence[Document]) -> Vectors:
        sequences = [self._tokenize(document) for document in documents]
        by_length = np.argsort([len(ids) for ids in sequences])
        means = []
        for start in range(0, len(sequences), self._batch):
            batch = [sequences[row] for row in by_length[start : start + self._batch]]
            with fast_arithmetic(self._device):
                means.append(mean_states(self._model, *padded(batch, self._device)).cpu().numpy())
        return np.concatenate(means)[np.argsort(by_length)]
