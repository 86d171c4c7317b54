"""The uploaded files of one form. They wait on disk, in a folder that is their only list."""

import filecmp
import re
import shutil
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from litscreen.config import Config
from screeners.errors import ScreeningError

MOST_BYTES, MOST_FILES = 500 * 2**20, 100
LIMIT = f"{MOST_FILES} files and {MOST_BYTES // 2**20} MB"
_UNSAFE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_LONGEST_NAME = 200
"""Bytes, which is what a file system counts."""


class Uploads:
    def __init__(self, config: Config, submission: str) -> None:
        self.folder = config.data_dir.absolute() / "uploads" / submission

    @property
    def paths(self) -> list[Path]:
        """In the order in which they came."""
        found = self.folder.iterdir() if self.folder.is_dir() else ()
        return sorted(found, key=lambda path: (path.stat().st_mtime_ns, path.name))

    def add(self, given_name: str, stream: IO[bytes]) -> None:
        """A file that is there already, under any name, is not kept twice."""
        name, others = _safe(given_name), self.paths
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self.folder.parent) as scratch:
                new = Path(scratch, name)
                with new.open("wb") as file:
                    shutil.copyfileobj(stream, file)
                if any(filecmp.cmp(new, other, shallow=False) for other in others):
                    return
                size = sum(path.stat().st_size for path in (new, *others))
                if size > MOST_BYTES or len(others) >= MOST_FILES:
                    raise ScreeningError(
                        f"{name} was left out: one upload takes {LIMIT} in all. Add the rest "
                        "afterwards, under Searches."
                    )
                new.rename(self._free_path(name))
        except OSError as error:
            raise ScreeningError(f"Cannot keep {name}: {error.strerror}.") from error

    def remove(self, name: str) -> None:
        for path in self.paths:
            if path.name == name:
                path.unlink(missing_ok=True)

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def without_folder(self, message: object) -> str:
        """People know their files by name, and not by where the server keeps them."""
        return str(message).replace(f"{self.folder}/", "")

    def _free_path(self, name: str) -> Path:
        path = self.folder / name
        numbered = (path.with_name(f"{path.stem} ({number}){path.suffix}") for number in count(2))
        return next(p for p in numbered if not p.exists()) if path.exists() else path


def _safe(given: str) -> str:
    name = " ".join(_UNSAFE.sub(" ", re.split(r"[/\\]", given)[-1]).split())
    name = name.encode()[-_LONGEST_NAME:].decode(errors="ignore").strip()
    return name if name.strip(".") else "export"
