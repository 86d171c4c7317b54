"""A BERT-like encoder that takes adapters and can be run a few layers at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import adapters
import torch
from adapters.context import ForwardContext
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from screeners.encoders.checkpoint import NAMED_ENCODERS, find_checkpoint
from screeners.encoders.content_words import CONTENT_TOKENS, condensed
from screeners.encoders.torch_runner import (
    best_device,
    mean_states,
    steady_attention,
    training_precision,
)
from screeners.errors import ScreeningError
from screeners.interface import Document

ARCHITECTURES = ("bert", "distilbert", "roberta", "xlm-roberta")
RUNNING_TEXT_TOKENS = 256
# Far more than those tokens can hold, so a huge record is not tokenised only to be cut.
RECORD_CHARACTERS = 20 * RUNNING_TEXT_TOKENS
ADAPTER_CONFIGS = {
    "houlsby": adapters.DoubleSeqBnConfig,
    "pfeiffer": adapters.SeqBnConfig,
    "compacter": adapters.CompacterConfig,
}


def adapter_config(configuration: str, leave_out: Sequence[int] = ()) -> adapters.BnConfig:
    return ADAPTER_CONFIGS[configuration](non_linearity="leakyrelu", leave_out=list(leave_out))


class Backbone:
    def __init__(self, name: str) -> None:
        """`name` is a Hugging Face name, one of `NAMED_ENCODERS` or a folder."""
        is_folder = Path(name).is_dir()
        self.name = str(Path(name).resolve()) if is_folder else NAMED_ENCODERS.get(name, name)
        checkpoint = find_checkpoint(name)
        if (architecture := checkpoint.config.get("model_type")) not in ARCHITECTURES:
            raise ScreeningError(
                f"The backbone {name} is a {architecture} model. "
                f"Adapters need one of: {', '.join(ARCHITECTURES)}."
            )
        # Byte-level tokenisers take text that is split into words only with a prefix space.
        self.tokenizer = checkpoint.from_transformers("AutoTokenizer", add_prefix_space=True)
        self.model = checkpoint.from_transformers(
            "AutoModel", attn_implementation="sdpa", dtype=torch.float32
        )
        config = self.model.config
        adapters.init(self.model)
        self.device = torch.device(best_device())
        self.precision = training_precision(self.device.type, scales_gradients=True)
        self.model.to(self.device).requires_grad_(False)
        self.layers = [layer for _, layer in self.model.iter_layers()]
        self.width: int = config.hidden_size
        # RoBERTa keeps two positions for itself.
        self.max_tokens: int = config.max_position_embeddings - 2

    @property
    def shape(self) -> str:
        return f"{len(self.layers)} layers of width {self.width}"

    def add_adapter(self, name: str, configuration: str, leave_out: Sequence[int] = ()) -> None:
        """Add an untrained adapter, and make it the only part that runs and learns."""
        self.model.add_adapter(name, adapter_config(configuration, leave_out))
        # Set first, or the library warns that no adapter is active while it activates this one.
        self.model.adapters_config.active_setup = adapters.Stack(name)
        self.model.train_adapter(name)
        self.model.to(self.device)

    def trainable(self) -> dict[str, Tensor]:
        return {
            name: weight for name, weight in self.model.named_parameters() if weight.requires_grad
        }

    def tokenize(self, documents: Sequence[Document], content_words: bool = False) -> list[Tensor]:
        """The title, then the abstract's content words or its running text."""
        if content_words:
            documents = [condensed(document) for document in documents]
        texts = [f"{d.title} {d.abstract}"[:RECORD_CHARACTERS] for d in documents]
        limit = min(CONTENT_TOKENS if content_words else RUNNING_TEXT_TOKENS, self.max_tokens)
        encoded = self.tokenizer(texts, truncation=True, max_length=limit)
        return [torch.tensor(ids) for ids in encoded["input_ids"]]

    def pad(self, rows: Sequence[Tensor], value: float = 0) -> Tensor:
        return pad_sequence(list(rows), batch_first=True, padding_value=value).to(self.device)

    def run(
        self, rows: Sequence[Tensor], start: int = 0, stop: int | None = None
    ) -> tuple[Tensor, Tensor]:
        """The padded states after layers `start` to `stop`, and the mask of real tokens.

        A row is token ids if `start` is 0, and otherwise the states that enter that layer.
        """
        lengths = torch.tensor([len(row) for row in rows])
        mask = (torch.arange(int(lengths.max())) < lengths[:, None]).to(self.device)
        attend = mask[:, None, None, :]
        with self._running():
            states = self.pad(rows).float() if start else self.model.embeddings(self.pad(rows))
            for layer in self.layers[start:stop]:
                states = layer(states, attend)[0]
        return states.float(), mask

    def pooled(self, rows: Sequence[Tensor], start: int = 0) -> Tensor:
        """One unit vector a row: the mean of its tokens in the last layer."""
        return torch.nn.functional.normalize(mean_states(*self.run(rows, start)))

    def adapter_context(self) -> ForwardContext:
        """What a Compacter needs in order to find the factor that its layers share."""
        context = ForwardContext(None)
        context.shared_parameters = self.model.shared_parameters
        return context

    @contextmanager
    def _running(self) -> Iterator[None]:
        mixed = self.precision != torch.float32
        with (
            self.adapter_context(),
            steady_attention(),
            torch.autocast(self.device.type, self.precision, enabled=mixed),
        ):
            yield
