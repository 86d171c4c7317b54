import pytest

from litscreen.config import Config
from litscreen.store import open_store
from litscreen.store.projects import ensure_project


@pytest.fixture(params=["sqlite", "postgresql"])
def config(request, tmp_path):
    url = request.getfixturevalue("postgres_url") if request.param == "postgresql" else ""
    return Config(data_dir=tmp_path / "data", database_url=url)


@pytest.fixture
def store(config):
    store = open_store(config)
    yield store
    store.database.dispose()


@pytest.fixture
def key(store):
    return ensure_project(store, "4.1798879627", "<View/>").key
