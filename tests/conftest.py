"""Fixtures that start real servers. Each has its own port and folder, so runs can coexist."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from litscreen.demo.label_studio import find_label_studio
from screeners.errors import ScreeningError
from tests.support import browser as chromium
from tests.support.backend import Backend
from tests.support.databases import Redis, postgres_programs, running_postgres
from tests.support.label_studio import LabelStudio
from tests.support.requirements import require

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def no_inherited_settings(tmp_path_factory):
    """No test, nor a fixture of wider scope, may reach the developer's own store or servers."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("LITSCREEN_")]:
            patch.delenv(name)
        patch.setenv("LITSCREEN_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(autouse=True)
def own_data_folder(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("LITSCREEN_DATA_DIR", str(tmp_path_factory.mktemp("data")))


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the labelled reviews and exports in ../shared")
    return folder


@pytest.fixture(scope="session")
def label_studio_installed():
    try:
        program = find_label_studio()
    except ScreeningError:
        program = None
    require(program, "Label Studio (run `make install`)")


@pytest.fixture(scope="session")
def session_label_studio(label_studio_installed, tmp_path_factory):
    server = LabelStudio(tmp_path_factory.mktemp("label-studio"))
    try:
        server.start()
        yield server
    finally:
        server.kill()


@pytest.fixture(scope="module")
def label_studio(session_label_studio):
    """One Label Studio for the whole run. A test that kills it starts it again."""
    session_label_studio.start()
    return session_label_studio


@pytest.fixture
def redis_server(tmp_path_factory):
    require(shutil.which("redis-server"), "redis-server")
    server = Redis(tmp_path_factory.mktemp("redis"))
    try:
        server.start()
        yield server
    finally:
        server.kill()


@pytest.fixture
def redis_url(redis_server):
    return redis_server.url


@pytest.fixture(scope="session")
def postgres():
    require(postgres_programs(), "PostgreSQL")
    with running_postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()


def backends(tmp_path_factory):
    with ExitStack() as stack:

        def start(label_studio=None, workers=(), **settings):
            backend = Backend(tmp_path_factory.mktemp("backend"), label_studio, **settings)
            # Pytest shows what is printed here when the test has failed.
            stack.callback(lambda: print(backend.logs()[-20_000:]))  # noqa: T201
            stack.callback(backend.close)
            backend.start()
            for queues in workers:
                backend.add_worker(*queues.split())
            return backend

        yield start


start_backend = pytest.fixture(backends, name="start_backend")
start_module_backend = pytest.fixture(backends, name="start_module_backend", scope="module")


@pytest.fixture
def backend(start_backend, label_studio):
    """`litscreen serve` with a token for `label_studio`, running its own jobs."""
    return start_backend(label_studio)


@pytest.fixture(scope="session")
def undisturbed(session_label_studio, tmp_path_factory):
    """How the scripted review of `tests.support.screening` ends when nothing goes wrong."""
    from litscreen.rounds.round import run_round_now
    from tests.support.screening import Screening

    session_label_studio.start()
    backend = Backend(tmp_path_factory.mktemp("undisturbed"), session_label_studio)
    try:
        backend.start()
        screening = Screening(backend, session_label_studio.admin)
        screening.decide_all()
        run_round_now(backend.engine, screening.key)
        screening.assert_whole()
        outcome = screening.outcome()
    finally:
        backend.close()
    assert len(outcome.decisions) == 10
    return outcome


@pytest.fixture(scope="module")
def browser():
    # Module scope: Playwright's event loop should not outlive the tests that use it.
    from playwright.sync_api import sync_playwright

    require(chromium.find_chromium(), "Chromium")
    with sync_playwright() as playwright:
        yield chromium.launch(playwright)


@pytest.fixture
def page(browser):
    page = chromium.new_page(browser)
    yield page
    page.context.close()
