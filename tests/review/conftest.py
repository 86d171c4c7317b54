import pytest

from tests.support.browser import Screen


@pytest.fixture(scope="module")
def backend(start_module_backend, label_studio):
    return start_module_backend(label_studio, reconcile_seconds=3600)


@pytest.fixture(scope="module")
def people(label_studio):
    return [label_studio.new_reviewer() for _ in range(3)]


@pytest.fixture
def screen(browser):
    """Signs a reviewer in."""
    screens = []

    def start(user):
        screens.append(Screen(browser, user))
        return screens[-1]

    yield start
    for each in screens:
        each.page.context.close()
