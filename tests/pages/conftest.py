import pytest

from litscreen.records.writing import write_records
from tests.support.site import signed_in


@pytest.fixture(scope="module")
def backend(start_module_backend, label_studio):
    return start_module_backend(label_studio)


@pytest.fixture(scope="module")
def lead(label_studio):
    return label_studio.new_reviewer()


@pytest.fixture(scope="module")
def colleague(label_studio):
    return label_studio.new_reviewer()


@pytest.fixture
def visit(browser, backend):
    pages = []

    def start(user, path=""):
        pages.append(signed_in(browser, backend, user))
        if path:
            pages[-1].goto(backend.url + path)
        return pages[-1]

    yield start
    for page in pages:
        page.context.close()
    assert [fault for page in pages for fault in page.faults] == []


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    def write(name, records):
        path = tmp_path_factory.mktemp("export") / name
        write_records(path, records)
        return path

    return write
