import pytest
import torch

from screeners.adapters.settings import CONFIGURATIONS
from tests.finetune import tiny


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """Tiny models gain nothing from threads, and lose much to them on a busy machine."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return tiny.build_backbone(tmp_path_factory.mktemp("tiny-bert"))


@pytest.fixture(scope="session")
def tiny_settings(tiny_bert, tmp_path_factory):
    """Fields of `FineTuneSettings` for the tiny backbone, with knowledge adapters that fit it."""
    folder = tmp_path_factory.mktemp("tiny-adapters")
    for configuration in CONFIGURATIONS:
        for knowledge in ("pico", "pubmedqa", "screening"):
            tiny.random_adapter(tiny_bert, knowledge, configuration).save(folder)
    return {"backbone": tiny_bert, "adapters": str(folder), "epochs": 2}
