"""Archives and workbooks: what is in them is read, within the limits."""

import gzip
import hashlib
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from litscreen.records import reading
from litscreen.records.formats import packing
from litscreen.records.reading import read_files
from screeners.errors import ScreeningError
from tests.records import samples
from tests.records.samples import SECOND, TITLE, workbook, zipped
from tests.records.test_cases import FOLDER

OLD_WORKBOOK = (FOLDER / "wos.xls").read_bytes()


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def test_each_export_in_an_archive_is_a_file_with_its_own_name_and_digest(save):
    members = {"a/pubmed.txt": samples.MEDLINE, "embase.ris": samples.RIS}
    result = read_files([save(zipped(members), "all.zip"), save(samples.RIS, "alone.ris")])
    assert [(s.file, s.format) for s in result.summaries] == [
        ("all.zip/a/pubmed.txt", "medline"),
        ("all.zip/embase.ris", "ris"),
        ("alone.ris", "ris"),
    ]
    assert [record.sources[0].digest for record in result.records[::2]] == [
        digest(text) for text in (samples.MEDLINE, samples.RIS, samples.RIS)
    ]


def test_other_files_in_an_archive_are_named_and_skipped(read):
    members = {
        "log.csv": "created_at,key\n2020,x\n",
        "book.xlsx": workbook(A=[samples.HEADER, *samples.ROWS]),
        "__MACOSX/._book.xlsx": b"\0\5\x16\7",
        "old.xls": OLD_WORKBOOK,
        "paper.pdf": b"%PDF-1.7\n" + bytes(range(256)),
        "protocol.docx": zipped({"[Content_Types].xml": "<Types/>"}),
    }
    result = read(zipped(members))
    assert [summary.records for summary in result.summaries] == [2, 2]
    assert [record.title for record in result.records[:2]] == [TITLE, SECOND]
    assert [notice.place for notice in result.summaries[-1].notices] == [
        f"export.dat/{name}" for name in ("log.csv", "paper.pdf", "protocol.docx")
    ]


@pytest.mark.parametrize(
    ("member", "cause"),
    [
        (samples.PUBMED_XML[:-200], r", line \d+, column \d+: this is not well-formed"),
        (zipped({"a.ris": samples.RIS}), ": it is an archive inside another"),
    ],
)
def test_an_export_that_cannot_be_read_is_never_skipped(read, member, cause):
    with pytest.raises(ScreeningError, match=f"export.dat/second{cause}"):
        read(zipped({"first": samples.RIS, "second": member}))


def test_compression_that_knows_no_limit_is_refused(read):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.ris", samples.RIS)
    with pytest.raises(ScreeningError, match="Unpack the archive first"):
        read(packed.getvalue())


HALF = samples.RIS + " " * 600_000
TOO_LARGE = {
    "gzip": lambda: gzip.compress(b" " * 2**21),
    "workbook": lambda: zipped({"xl/worksheets/1.xml": b" " * 2**21}),
    "archive": lambda: zipped({"a": HALF, "b": HALF}),
    "gzip in an archive": lambda: zipped(dict.fromkeys("ab", gzip.compress(HALF.encode()))),
    "one text in many cells": lambda: samples.shared_text_workbook("x" * 30_000, rows=40),
}


@pytest.mark.parametrize("kind", TOO_LARGE)
def test_the_limit_holds_after_unpacking(read, monkeypatch, kind):
    monkeypatch.setattr(packing, "MAX_FILE_BYTES", 2**20)
    with pytest.raises(ScreeningError, match="more than 1 MB"):
        read(TOO_LARGE[kind]())


def test_an_old_workbook_counts_its_cells_with_the_rest_of_its_archive(read, monkeypatch):
    monkeypatch.setattr(packing, "MAX_FILE_BYTES", len(OLD_WORKBOOK) + 100)
    assert len(read(OLD_WORKBOOK).records) == 2
    with pytest.raises(ScreeningError, match=r"old\.xls: it holds more than"):
        read(zipped({"old.xls": OLD_WORKBOOK}))


def test_an_archive_has_one_limit_on_records_and_one_on_files(read, monkeypatch):
    archive = zipped(dict.fromkeys("abc", samples.RIS))
    monkeypatch.setattr(reading, "MAX_RECORDS_PER_FILE", 5)
    with pytest.raises(ScreeningError, match="more than 5 records"):
        read(archive)
    monkeypatch.setattr(packing, "MAX_FILES_PER_ARCHIVE", 2)
    with pytest.raises(ScreeningError, match="more than 2 files"):
        read(archive)


@pytest.mark.parametrize("data", [OLD_WORKBOOK, zipped({"a.ris": samples.RIS})], ids=["xls", "zip"])
@settings(max_examples=200)
@given(edits=st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), max_size=4))
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path_factory, data, edits):
    damaged = bytearray(data)
    for where, byte in edits:
        damaged[int(where * len(data))] = byte
    (path := tmp_path_factory.getbasetemp() / "damaged.dat").write_bytes(damaged)
    try:
        assert read_files([path]).records
    except ScreeningError as error:
        assert "damaged.dat" in str(error)
