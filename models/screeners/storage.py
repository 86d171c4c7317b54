"""A screener on disk: a folder with its settings as JSON and its weights as safetensors."""

import hashlib
import json
import shutil
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from screeners.encoders.text_encoder import EncoderSpec, TextEncoder
from screeners.errors import ScreeningError
from screeners.features.experience import Experience
from screeners.interface import DEFAULT, WORDS
from screeners.prior.prior import Mix, Prior, Spread
from screeners.prior.strategy import Arrays, Strategy
from screeners.screener import TrainedScreener

FORMAT = 1
SETTINGS = "screener.json"
WEIGHTS = "weights.safetensors"
SHIPPED = Path(__file__).parent / "weights" / "default"


def load_screener(name_or_folder: str | None = None) -> TrainedScreener:
    """The shipped `default`, its word-based half `words`, or a folder made by `litscreen train`."""
    name = name_or_folder or DEFAULT
    if name == WORDS:
        return _read(SHIPPED).without_encoder(WORDS)
    folder = SHIPPED if name == DEFAULT else Path(name).expanduser()
    if not (folder / SETTINGS).is_file():
        raise ScreeningError(
            f"There is no screener {name!r}. Name {DEFAULT}, {WORDS}, "
            "or a folder that `litscreen train screener` wrote."
        )
    try:
        return _read(folder)
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise ScreeningError(
            f"The screener in {folder} is damaged ({error!r}). Copy or train it again."
        ) from error


def check_target(folder: Path) -> None:
    """Refuse a folder that holds something other than a screener. Call it before training."""
    if folder.exists() and not (folder / SETTINGS).exists() and any(folder.iterdir()):
        raise ScreeningError(f"{folder} holds other files. Name a new or an empty folder.")


def save_screener(screener: TrainedScreener, folder: Path) -> None:
    check_target(folder)
    strategy, strategy_arrays = screener.strategy.stored() if screener.strategy else (None, {})
    experience = asdict(screener.experience)
    experience["term_models"] = experience["term_models"].astype(np.float16)
    groups = {
        "experience": experience,
        "delta": screener.encoder.delta if screener.encoder else {},
        "strategy": strategy_arrays,
    }
    weights = save(
        {
            f"{group}/{name}": np.ascontiguousarray(array)
            for group, arrays in groups.items()
            for name, array in arrays.items()
        }
    )
    settings = {
        "format": FORMAT,
        "name": screener.name,
        "weights_sha256": hashlib.sha256(weights).hexdigest(),
        "encoder": screener.encoder and asdict(screener.encoder.spec),
        "trained_on": screener.trained_on,
        "strategy": strategy,
        "word_prior": asdict(screener.word_prior),
        "vector_prior": screener.vector_prior and asdict(screener.vector_prior),
    }
    folder.mkdir(parents=True, exist_ok=True)
    # Both files are complete before either replaces an older screener's.
    with tempfile.TemporaryDirectory(dir=folder.parent) as staging:
        Path(staging, WEIGHTS).write_bytes(weights)
        Path(staging, SETTINGS).write_text(json.dumps(settings, indent=1) + "\n")
        for name in (WEIGHTS, SETTINGS):
            shutil.move(Path(staging, name), folder / name)


def _read(folder: Path) -> TrainedScreener:
    settings = json.loads((folder / SETTINGS).read_bytes())
    if settings["format"] != FORMAT:
        raise ScreeningError(
            f"The screener in {folder} has format {settings['format']}, and this version of "
            f"litscreen reads format {FORMAT}. Train it again."
        )
    weights = (folder / WEIGHTS).read_bytes()
    if hashlib.sha256(weights).hexdigest() != settings["weights_sha256"]:
        raise ValueError(f"{WEIGHTS} does not belong to {SETTINGS}")
    groups: dict[str, Arrays] = {"experience": {}, "delta": {}, "strategy": {}}
    for key, array in load(weights).items():
        group, name = key.split("/", 1)
        groups[group][name] = array
    experience = groups["experience"]
    experience["term_models"] = experience["term_models"].astype(np.float32)
    encoder = settings["encoder"]
    return TrainedScreener(
        settings["name"],
        tuple(settings["trained_on"]),
        encoder and TextEncoder(EncoderSpec(**encoder), groups["delta"]),
        Experience(**experience),
        _prior(settings["word_prior"]),
        settings["vector_prior"] and _prior(settings["vector_prior"]),
        settings["strategy"] and _strategy(settings["strategy"], groups["strategy"]),
    )


def _prior(stored: dict[str, Any]) -> Prior:
    def mix(part: dict[str, Any]) -> Mix:
        spreads = {name: Spread(**spread) for name, spread in part["spreads"].items()}
        return Mix(part["weights"], spreads, Spread(**part["spread"]))

    return Prior(mix(stored["first"]), mix(stored["feedback"]))


def _strategy(settings: dict[str, Any], arrays: Arrays) -> Strategy:
    # The default needs neither, nor the libraries that they import.
    from screeners.prior.cross_encoder import CrossEncoder
    from screeners.prior.matching import Matcher

    if settings["kind"] == CrossEncoder.kind:
        return CrossEncoder.restore(settings, arrays)
    return Matcher.restore(settings, arrays)
