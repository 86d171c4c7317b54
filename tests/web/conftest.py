import pytest

from litscreen.config import Config
from litscreen.engine import open_engine
from litscreen.gateway.gateway import Gateway
from litscreen.web.app import create_app


@pytest.fixture
def gateway(tmp_path):
    """With no token, and no supervisor: the tests run its rounds themselves."""
    return Gateway(open_engine(Config(data_dir=tmp_path)))


@pytest.fixture
def client(gateway):
    return create_app(gateway, "127.0.0.1").test_client()
