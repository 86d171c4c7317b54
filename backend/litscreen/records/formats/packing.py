"""The files inside a ZIP archive or a gzip file, within one limit on all that is unpacked."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from litscreen.records.formats.raw import FormatError
from litscreen.records.limits import MAX_FILE_BYTES, MAX_FILES_PER_ARCHIVE

ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_GZIP = b"\x1f\x8b"
_ENCRYPTED = 1


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise FormatError(
            f"it holds more than {MAX_FILE_BYTES // 2**20} MB. Export the search in several parts."
        )


@dataclass
class Unpacked:
    """What one file that the user named has grown to, so that packing cannot outwit the limit."""

    size: int = 0
    cell_characters: int = 0
    """Counted apart, since a workbook stores a text once, however many cells show it."""

    def add(self, size: int = 0, cell_characters: int = 0) -> None:
        self.size += size
        self.cell_characters += cell_characters
        check_file_size(max(self.size, self.cell_characters))


@dataclass(frozen=True)
class File:
    member: str
    """Its name inside an archive. Empty for a file that is not in one."""
    read: Callable[[], bytes]
    unpacked: Unpacked


def files_in(path: Path) -> Iterator[File]:
    """The file itself, or the files of an archive. Read each before asking for the next."""
    unpacked = Unpacked()
    check_file_size(path.stat().st_size)
    with path.open("rb") as file:
        if file.peek(len(ZIP)).startswith(ZIP) and file.seekable():
            with opened_zip(file) as archive:
                if not is_office_document(archive):
                    yield from _members(archive, unpacked)
                    return
            file.seek(0)
        yield File("", partial(_read_whole, file), unpacked)


def _read_whole(file: io.BufferedReader) -> bytes:
    # A pipe states no size.
    data = file.read(MAX_FILE_BYTES + 1)
    check_file_size(len(data))
    return data


def gunzipped(data: bytes, unpacked: Unpacked) -> bytes:
    if not data.startswith(_GZIP):
        return data
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES - unpacked.size + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FormatError(f"it is a damaged gzip file ({error}). Copy it again.") from error
    unpacked.add(len(data))
    return data


def opened_zip(file: io.BufferedIOBase) -> zipfile.ZipFile:
    with _damage_reported():
        return zipfile.ZipFile(file)


def is_office_document(archive: zipfile.ZipFile) -> bool:
    return any(
        name.startswith(("xl/worksheets/", "[Content_Types]")) for name in archive.namelist()
    )


def _members(archive: zipfile.ZipFile, unpacked: Unpacked) -> Iterator[File]:
    members = [member for member in archive.infolist() if not _is_clutter(member)]
    if len(members) > MAX_FILES_PER_ARCHIVE:
        raise FormatError(
            f"it holds more than {MAX_FILES_PER_ARCHIVE:,} files. Pack only the exports."
        )
    unpacked.add(sum(member.file_size for member in members))
    for member in members:
        yield File(member.filename, partial(_read_member, archive, member), unpacked)


def _is_clutter(member: zipfile.ZipInfo) -> bool:
    """A folder, or what macOS adds to an archive."""
    name = PurePosixPath(member.filename).name
    return member.filename.endswith("/") or name.startswith("._") or name == ".DS_Store"


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # Only these two methods stop unpacking at the size that the archive states.
    plain = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if member.flag_bits & _ENCRYPTED or not plain:
        raise FormatError("it has a password or an unusual compression. Unpack the archive first.")
    with _damage_reported(), archive.open(member) as file:
        return file.read(member.file_size + 1)


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise FormatError(
            f"it is a damaged workbook or ZIP archive ({error}). Download or save it again."
        ) from error
