import io
import re
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litscreen.config import Config
from litscreen.engine import open_engine
from litscreen.gateway.gateway import Gateway
from litscreen.projects.submissions import uploads
from litscreen.projects.submissions.uploads import MOST_BYTES, Uploads
from litscreen.web.app import create_app
from litscreen.web.throttle import Throttle
from screeners.errors import ScreeningError

FORM = f"/new/{'a' * 32}"


@pytest.fixture
def post(tmp_path):
    """Nothing here gets as far as Label Studio."""
    config = Config(tmp_path, label_studio_url="http://127.0.0.1:1", label_studio_token="unused")
    engine = open_engine(config)
    client = create_app(Gateway(engine), "127.0.0.1").test_client()
    headers = {"Authorization": f"Bearer {engine.credentials.admin_token}", "Accept": "text/html"}
    return lambda **options: client.post(FORM, headers=headers, **options)


@given(
    st.lists(st.text() | st.sampled_from(["../../up", "..", "C:\\a.ris", "é" * 300]), max_size=4)
)
def test_any_name_is_kept_inside_the_folder_and_replaces_no_other(tmp_path_factory, names):
    kept = Uploads(Config(tmp_path_factory.mktemp("data")), "form")
    for number, name in enumerate(names * 2):
        kept.add(name, io.BytesIO(b"%d" % number))
        kept.add("the same again", io.BytesIO(b"%d" % number))
    assert sorted(int(path.read_bytes()) for path in kept.paths) == [*range(2 * len(names))]
    assert {path.parent for path in kept.folder.parents[1].rglob("*") if path.is_file()} <= {
        kept.folder
    }


def test_the_limit_covers_all_the_files_of_a_form(tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "MOST_BYTES", 10)
    kept = Uploads(Config(tmp_path), "form")
    kept.add("a.ris", io.BytesIO(b"123456"))
    with pytest.raises(ScreeningError, match=r"b\.ris was left out"):
        kept.add("b.ris", io.BytesIO(b"abcdef"))
    assert [path.name for path in kept.paths] == ["a.ris"]


def test_a_large_upload_goes_to_disk_and_not_to_memory(post, tmp_path):
    size = 48 * 2**20
    with (large := tmp_path / "large.ris").open("wb") as file:
        file.truncate(size)
    tracemalloc.start()
    reply = post(data={"files": large.open("rb")})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    [kept] = tmp_path.glob("uploads/*/*")
    assert (reply.status_code, kept.stat().st_size, peak < size / 4) == (303, size, True)


def test_too_large_an_upload_is_told_the_limit_on_a_page(post):
    stated = {"CONTENT_LENGTH": str(2 * MOST_BYTES)}
    reply = post(data={"files": (io.BytesIO(b"x"), "a.ris")}, environ_overrides=stated)
    assert reply.status_code == 413
    assert re.search("<p>.*100 files and 500 MB", reply.text)


def test_failures_are_slowed_ever_more_and_a_success_clears_them():
    clock = [0.0]
    throttle = Throttle(2, 30, lambda: clock[0])
    waits = []
    for _ in range(6):
        assert throttle.attempt("a") == 0
        waits.append(throttle.attempt("a") if len(waits) else 0)
        clock[0] += waits[-1]
    assert (waits, throttle.attempt("b")) == ([0, 5, 10, 20, 30, 30], 0)
    throttle.forgive("a", everything=True)
    assert [throttle.attempt("a"), throttle.attempt("a")] == [0, 0]
