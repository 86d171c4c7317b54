import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.proxy import Proxy


@dataclass
class Site:
    """A backend whose calls to Label Studio pass through `proxy`, and all that can be killed."""

    backend: object
    proxy: Proxy
    parts: dict


@pytest.fixture
def start_site(request, start_backend, label_studio):
    def start(on_redis, queues=("rounds encoding",)):
        settings = {"label_studio_url": proxy.url, "reconcile_seconds": 3}
        parts = {"label-studio": label_studio}
        if on_redis:
            parts["redis"] = request.getfixturevalue("redis_server")
            backend = start_backend(label_studio, queues, redis_url=parts["redis"].url, **settings)
            parts["worker"] = backend.workers[-1]
        else:
            backend = start_backend(label_studio, **settings)
        return Site(backend, proxy, parts | {"backend": backend})

    with Proxy(label_studio.url) as proxy:
        yield start
    label_studio.start()


@dataclass
class Disk:
    folder: Path

    @contextmanager
    def full(self, but_for=0):
        """`but_for` bytes stay free."""
        filler = self.folder / "filler"
        with filler.open("wb", buffering=0) as file:
            with pytest.raises(OSError, match="No space left"):
                while True:
                    file.write(bytes(1 << 20))
            file.truncate(file.tell() - but_for)
        yield
        filler.unlink()


@pytest.fixture
def small_disk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("disk")
    mount = ["mount", "-t", "tmpfs", "-o", "size=256m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small tmpfs, which root has on Linux")
    yield Disk(folder)
    subprocess.run(["umount", "--lazy", folder], check=True)
