import pytest

from litscreen.labelstudio.client import LabelStudio, LabelStudioError
from tests.support.proxy import Proxy


@pytest.fixture
def failing_once(label_studio):
    """A client whose first call is carried out and answered with 500, and the calls made."""
    calls = []

    def handle(call):
        calls.append(call.method)
        reply = proxy.forward(call)
        if len(calls) == 1:
            reply.status_code = 500
        return reply

    with Proxy(label_studio.url) as proxy:
        proxy.handle = handle
        yield LabelStudio(proxy.url, label_studio.token), calls


def test_a_reading_that_fails_is_made_again(failing_once):
    client, calls = failing_once
    assert client.people_count() >= 1
    assert calls == ["GET", "GET"]


def test_a_change_that_fails_is_not_made_twice(failing_once):
    client, calls = failing_once
    with pytest.raises(LabelStudioError) as raised:
        client.post("/api/projects/", {"title": "Made once"})
    assert (raised.value.status, calls) == (500, ["POST"])
