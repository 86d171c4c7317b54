"""Replace a file in one step, so that a failure leaves the earlier one as it was."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from screeners.errors import ScreeningError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    target = path.resolve()
    draft = target.with_name(f".litscreen-{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        draft.replace(target)
    except OSError as error:
        raise ScreeningError(
            f"Cannot write {path}: {error.strerror}. If it is open in another program, close it."
        ) from error
    finally:
        draft.unlink(missing_ok=True)
