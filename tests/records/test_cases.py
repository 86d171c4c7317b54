"""Small invented files, one for each way in which an export was once read or merged wrongly."""

import gzip
import json
from pathlib import Path

import pytest

from litscreen.records.duplicates import deduplicate
from litscreen.records.reading import read_files
from litscreen.records.record import BIBLIOGRAPHIC
from litscreen.records.writing import write_records
from screeners.errors import ScreeningError
from tests.records.samples import zipped

FOLDER = Path(__file__).parent / "cases"
CASES = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
READABLE = [name for name, case in CASES.items() if not case.get("or_refused")]
TEXTS = [name for name in READABLE if not name.endswith((".xls", ".xlsx", ".zip"))]
SHOWN = {
    "ids": lambda record: record.id,
    "titles": lambda record: record.title,
    "authors": lambda record: record.authors,
    "years": lambda record: record.year,
    "journals": lambda record: record.journal,
    "pages": lambda record: record.pages,
    "dois": lambda record: record.doi,
    "pmids": lambda record: record.fields.get("pmid"),
    "decisions": lambda record: record.imported.choice if record.imported else "",
}
SAVED_AS = {
    "byte order mark and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "gb18030": lambda text: text.encode("gb18030" if "。" in text else "utf-8"),
    "no last line break": lambda text: text.rstrip().encode(),
    "more blank lines": lambda text: ("\n \n" + text.replace("\n\n", "\n\n \n\n")).encode(),
    "spaces at line ends": lambda text: text.replace("\n", " \n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zip": lambda text: zipped({"folder/export.txt": text}),
}


def records_of(name, path=None):
    column = CASES[name]["command"].partition("--label-column ")[2] or None
    return read_files([path or FOLDER / name], column).records


def contents(records):
    return [
        ([" ".join(getattr(r, name).split()) for name in BIBLIOGRAPHIC], SHOWN["decisions"](r))
        for r in records
    ]


@pytest.mark.parametrize("name", READABLE)
def test_each_case_gives_the_right_values(name):
    records = records_of(name)
    if CASES[name]["command"] == "dedupe":
        result = deduplicate(records)
        records = result.records
        assert len(result.doubtful) == (CASES[name]["fault"] == "wrong merge")
    for what, expected in CASES[name]["expected"].items():
        if what == "records":
            assert len(records) == expected
        elif what == "abstract_ends":
            assert [
                r.abstract[-len(e) :] for r, e in zip(records, expected, strict=True)
            ] == expected
        elif what == "abstract_contains":
            assert all(text in r.abstract for r, text in zip(records, expected, strict=True))
        else:
            assert list(map(SHOWN[what], records)) == expected


def test_mixed_encodings_are_refused_at_the_line_that_differs():
    path = FOLDER / "ris_mixed_encodings.txt"
    line = path.read_bytes().splitlines().index("AU  - Peña, José".encode("cp1252")) + 1
    with pytest.raises(ScreeningError, match=f"line {line}: .* not in the encoding of the rest"):
        read_files([path])


@pytest.mark.parametrize("saved", SAVED_AS)
def test_each_case_reads_the_same_however_it_was_saved(save, saved):
    for name in TEXTS:
        path = save(SAVED_AS[saved]((FOLDER / name).read_text(encoding="utf-8")))
        assert contents(records_of(name, path)) == contents(records_of(name)), name


@pytest.mark.parametrize("name", [n for n in TEXTS if not n.endswith((".xml", ".csv"))])
def test_two_exports_joined_end_to_end_keep_every_record(save, name):
    path = save(2 * (FOLDER / name).read_text(encoding="utf-8").encode("utf-8-sig"))
    assert contents(records_of(name, path)) == 2 * contents(records_of(name))


@pytest.mark.parametrize("extension", ["ris", "csv"])
def test_what_is_written_reads_and_merges_as_the_original_did(tmp_path, extension):
    for name in READABLE:
        records = records_of(name)
        write_records(path := tmp_path / f"out.{extension}", records)
        again = read_files([path]).records
        assert [(r.title, r.journal, r.year, r.imported) for r in again] == [
            (r.title, r.journal, r.year, r.imported) for r in records
        ], name
        if CASES[name]["fault"] == "wrong merge":
            assert len(deduplicate(again).records) == len(records), name
