"""The default encoder in Hugging Face's cache, as an earlier download may have left it."""

import os
import subprocess
import sys

import pytest

from screeners.encoders.checkpoint import DEFAULT_ENCODER, DEFAULT_REVISION, find_checkpoint

FIND = "from screeners.encoders.checkpoint import *; print(find_checkpoint('minilm').folder.name)"
OTHER_REVISION = "a" * 40


class Cache:
    def __init__(self, folder):
        self.folder = folder
        self.model = folder / f"models--{DEFAULT_ENCODER.replace('/', '--')}"

    def add_as_main(self, revision, weights=None):
        snapshot = self.model / "snapshots" / revision
        snapshot.mkdir(parents=True)
        for file in find_checkpoint(DEFAULT_ENCODER).folder.iterdir():
            if weights and file.suffix == ".safetensors":
                (snapshot / file.name).write_bytes(weights)
            else:
                (snapshot / file.name).symlink_to(file)
        (self.model / "refs").mkdir(exist_ok=True)
        (self.model / "refs/main").write_text(revision)

    def find(self, offline=True):
        """The revision, or the error. The hub's client reads its settings on import."""
        settings = {"HF_HUB_CACHE": str(self.folder), "HF_HUB_OFFLINE": str(int(offline))}
        result = subprocess.run(
            [sys.executable, "-c", FIND], env=os.environ | settings, capture_output=True, text=True
        )
        return (result.stdout or result.stderr).splitlines()[-1]


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path)


@pytest.mark.parametrize("revision", [DEFAULT_REVISION, OTHER_REVISION])
def test_a_cache_from_before_the_pin_works_offline(cache, revision):
    cache.add_as_main(revision)
    assert cache.find() == revision


def test_newer_weights_in_the_cache_are_passed_over(cache):
    cache.add_as_main(DEFAULT_REVISION)
    cache.add_as_main(OTHER_REVISION, b"other weights")
    assert cache.find() == DEFAULT_REVISION


def test_the_pinned_revision_is_downloaded_and_then_found_offline(cache):
    cache.add_as_main(OTHER_REVISION, b"other weights")
    assert cache.find(offline=False) == DEFAULT_REVISION
    assert cache.find() == DEFAULT_REVISION


def test_the_advice_names_the_hosts_that_hold_the_weights_too(cache):
    assert "needs huggingface.co and every host under hf.co" in cache.find()
