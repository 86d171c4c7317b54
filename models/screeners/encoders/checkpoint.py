"""Find a pretrained model's files, by Hugging Face name or in a folder."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from screeners.errors import ScreeningError

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
"""The shipped screener refuses other weights, so a change on the hub must not reach it."""
_DEFAULT_DIGEST = "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"
NAMED_ENCODERS = {
    "minilm": DEFAULT_ENCODER,
    "scibert": "allenai/scibert_scivocab_uncased",
    "biobert": "dmis-lab/biobert-base-cased-v1.2",
    "pubmedbert": "microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract",
    "bluebert": "bionlp/bluebert_pubmed_uncased_L-12_H-768_A-12",
    "clinicalbert": "emilyalsentzer/Bio_ClinicalBERT",
}
_SAFE_WEIGHTS = "model.safetensors"
_TORCH_WEIGHTS = "pytorch_model.bin"
_TOKENIZER = "tokenizer.json"
_SMALL_FILES = ["config.json", "tokenizer*", "special_tokens_map.json", "vocab.*", "merges.txt"]
_CONNECTION_ADVICE = (
    "The download needs huggingface.co and every host under hf.co, such as "
    "cas-server.xethub.hf.co and us.aws.cdn.hf.co. On a machine without internet, point HF_HOME "
    "at a copy of another machine's Hugging Face cache."
)


@dataclass(frozen=True)
class Checkpoint:
    folder: Path

    @cached_property
    def config(self) -> dict[str, Any]:
        return json.loads((self.folder / "config.json").read_bytes())

    @cached_property
    def digest(self) -> str:
        """Tells these weights from any others, wherever they are kept."""
        safe = self.folder / _SAFE_WEIGHTS
        with (safe if safe.exists() else self.folder / _TORCH_WEIGHTS).open("rb") as weights:
            return hashlib.file_digest(weights, "sha256").hexdigest()

    @property
    def is_plain_bert(self) -> bool:
        return (
            self.config.get("model_type") == "bert"
            and self.config.get("hidden_act") == "gelu"
            and self.config.get("position_embedding_type", "absolute") == "absolute"
        )

    def tokenizer(self) -> Tokenizer:
        if (self.folder / _TOKENIZER).exists():
            tokenizer = Tokenizer.from_file(str(self.folder / _TOKENIZER))
        else:
            tokenizer = self.from_transformers("AutoTokenizer").backend_tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    def bert_weights(self) -> dict[str, NDArray[np.float32]]:
        """Under the names that a bare BERT gives them."""
        if (self.folder / _SAFE_WEIGHTS).exists():
            stored = load_file(self.folder / _SAFE_WEIGHTS)
        else:
            stored = self.from_transformers("AutoModel").state_dict()
        return {bare_name(name): np.asarray(value, np.float32) for name, value in stored.items()}

    def from_transformers(self, loader: str, **options: Any) -> Any:
        try:
            import transformers

            return getattr(transformers, loader).from_pretrained(self.folder, **options)
        except ImportError as error:
            raise ScreeningError(
                f"The model in {self.folder} needs torch and transformers for this. "
                "Install litscreen with its `train` extra."
            ) from error


def bare_name(name: str) -> str:
    return name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")


def find_checkpoint(name: str) -> Checkpoint:
    """A model that was downloaded before is found without the network."""
    if Path(name).is_dir():
        if not _is_complete(Path(name)):
            raise ScreeningError(f"{name} is no model: it needs config.json and {_SAFE_WEIGHTS}.")
        return Checkpoint(Path(name))
    from huggingface_hub import snapshot_download

    repository = NAMED_ENCODERS.get(name.lower(), name)
    revision = DEFAULT_REVISION if repository == DEFAULT_ENCODER else None
    try:
        if cached := _cached(repository, revision):
            return cached
        # Another revision may hold the same weights, and this machine may be offline.
        if revision and (cached := _cached(repository)) and cached.digest == _DEFAULT_DIGEST:
            return cached
        for weights in (_SAFE_WEIGHTS, _TORCH_WEIGHTS):
            files = [*_SMALL_FILES, weights]
            folder = Path(snapshot_download(repository, revision=revision, allow_patterns=files))
            if _is_complete(folder):
                return Checkpoint(folder)
    except (OSError, ValueError) as error:
        raise ScreeningError(
            f"Cannot get the model {repository}, and no folder has that name. Check the name. "
            f"{_CONNECTION_ADVICE} ({type(error).__name__})"
        ) from error
    raise ScreeningError(f"Cannot get the weights of {repository}. {_CONNECTION_ADVICE}")


def _cached(repository: str, revision: str | None = None) -> Checkpoint | None:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(repository, "config.json", revision=revision)
    if isinstance(config, str) and _is_complete(Path(config).parent):
        return Checkpoint(Path(config).parent)
    return None


def _is_complete(folder: Path) -> bool:
    choices = (
        ["config.json"],
        [_SAFE_WEIGHTS, _TORCH_WEIGHTS],
        [_TOKENIZER, "vocab.txt", "vocab.json"],
    )
    return all(any((folder / name).exists() for name in names) for names in choices)
