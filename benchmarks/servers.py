"""Label Studio and a backend, for as long as a benchmark needs them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.backend import Backend
from tests.support.label_studio import LabelStudio


@contextmanager
def running_servers() -> Iterator[tuple[LabelStudio, Backend]]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        label_studio = LabelStudio(folder / "label-studio")
        backend = Backend(folder / "backend", label_studio)
        for service in (label_studio, backend):
            stack.callback(service.kill)
            service.start()
        yield label_studio, backend
