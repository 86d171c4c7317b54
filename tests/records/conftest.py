import pytest

from litscreen.records.reading import read_files


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file whose name says nothing about its format."""

    def write(content, name="export.dat"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(save):
    return lambda content, **options: read_files([save(content)], **options)
