"""Run a model through torch: on a GPU, or when it is no plain BERT."""

import shutil
from collections.abc import Callable, Sequence, Sized
from contextlib import AbstractContextManager
from importlib.util import find_spec
from itertools import chain
from typing import Any

import numpy as np

from screeners.encoders.checkpoint import Checkpoint
from screeners.encoders.delta import Delta, weight_changes
from screeners.encoders.tokens import DocumentTokenizer, Segmented
from screeners.interface import Document, Vectors


def best_device() -> str:
    """A torch device name. Importing torch takes seconds, so look for a driver first."""
    if shutil.which("nvidia-smi") and find_spec("torch") and find_spec("transformers"):
        import torch

        if torch.cuda.is_available():
            return "cuda"
    return "cpu"


def padded(sequences: Sequence[Sequence[int]], device: Any) -> tuple[Any, Any]:
    """Token ids as one tensor, and the mask of those that are no padding."""
    import torch

    lengths = np.array([len(ids) for ids in sequences])
    mask = np.arange(lengths.max()) < lengths[:, None]
    tokens = np.zeros(mask.shape, dtype=np.int64)
    tokens[mask] = np.fromiter(chain.from_iterable(sequences), np.int64)
    return torch.from_numpy(tokens).to(device), torch.from_numpy(mask).to(device)


def padded_pairs(pairs: Sequence[Segmented], device: str) -> tuple[Any, Any, Any]:
    """Token ids, mask and segments, in the order that a BERT takes them."""
    sequences, segments = zip(*pairs, strict=True)
    return *padded(sequences, device), padded(segments, device)[0]


def steady_attention() -> AbstractContextManager[None]:
    """Leaves out cuDNN's attention, which compiles anew for each length of batch."""
    from torch.nn.attention import SDPBackend, sdpa_kernel

    return sdpa_kernel(
        [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    )


def training_precision(device: str, scales_gradients: bool = False) -> Any:
    """bfloat16 where the hardware has it, since emulated it is slower than float32.

    An older GPU can use float16, if the training loop scales its gradients.
    """
    import torch

    if device == "cuda":
        halved = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        halved = torch.cpu.get_capabilities().get("avx512_bf16", False)
    if halved:
        return torch.bfloat16
    return torch.float16 if device == "cuda" and scales_gradients else torch.float32


def for_inference(model: Any, device: str) -> Any:
    model.eval().requires_grad_(False)
    return model if device == "cpu" else model.half().to(device)


def mean_states(states: Any, mask: Any) -> Any:
    shares = (mask / mask.sum(dim=1, keepdim=True)).to(states.dtype)
    return (shares[:, None] @ states)[:, 0].float()


def by_length(rows: Sequence[Sized], size: int) -> list[list[int]]:
    """Positions in batches. Rows of like length go together, to save padding."""
    order = sorted(range(len(rows)), key=lambda position: len(rows[position]))
    return [order[start : start + size] for start in range(0, len(order), size)]


def in_batches(run: Callable[[list[int]], Any], rows: Sequence[Sized], device: str) -> Vectors:
    """`run` takes positions and gives a row for each."""
    batches = by_length(rows, 16 if device == "cpu" else 256)
    order = list(chain.from_iterable(batches))
    with steady_attention():
        parts = [run(batch) for batch in batches]
    return np.concatenate([part.float().cpu().numpy() for part in parts])[np.argsort(order)]


class TorchRunner:
    def __init__(
        self, checkpoint: Checkpoint, delta: Delta, tokenize: DocumentTokenizer, device: str
    ) -> None:
        model = checkpoint.from_transformers("AutoModel").float().requires_grad_(False)
        for name, change in weight_changes(delta):
            weight = model.get_parameter(name)
            weight += weight.new_tensor(change)
        self._model = for_inference(model, device)
        self._device = device
        self._tokenize = tokenize

    def __call__(self, documents: Sequence[Document]) -> Vectors:
        sequences = self._tokenize(documents)

        def run(rows: list[int]) -> Any:
            tokens, mask = padded([sequences[row] for row in rows], self._device)
            states = self._model(input_ids=tokens, attention_mask=mask).last_hidden_state
            return mean_states(states, mask)

        return in_batches(run, sequences, self._device)
