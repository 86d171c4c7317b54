"""A file that cannot be read is refused with its name, the place and the cause."""

import gzip

import pytest

from litscreen.records import reading
from litscreen.records.limits import MAX_COLUMNS, MAX_FILE_BYTES, MAX_RECORD_CHARACTERS
from litscreen.records.reading import read_files
from screeners.errors import ScreeningError
from tests.records import samples


def with_entity(declaration):
    doctype = f"<!DOCTYPE xml [\n<!ENTITY e {declaration}>]>"
    return f"{doctype}<xml><records><record><abstract>&e;</abstract></record></records></xml>"


UNREADABLE = {
    "empty": ("", ": it is empty"),
    "header alone": ("title,abstract\n", ": it holds no records"),
    "other columns": ("name,text\nA,B\n", "line 1: .*name the columns Title and Abstract"),
    "other keys": ('{"name": "A study"}', "text is in name"),
    "prose": ("1. J Rec. 2020.\n\nGinger\n\nAbstract\n\nText.\n", "line 1: it starts with '1. J"),
    "open quote": ('title,abstract\nA,B\nC,"D\nE,F\n', "line 3: a quotation mark"),
    "open quote, then another": ('title,abstract\nA,"B\nC,"D"\n', "line 2: a quotation mark"),
    "cut JSON": ('{"title": "A"}\n\n{"title": "B', "line 3: this is not valid JSON"),
    "JSON value": ('{"title": "A"}\n7', "line 2: a record must be a JSON object"),
    "deep JSON": ('{"a":' * 100 + "1" + "}" * 100, "line 1: values are nested"),
    "deeper JSON": ('{"a":' * 100_000, "line 1: this is not valid JSON"),
    "cut XML": (samples.PUBMED_XML[:-200], r"line \d+, column \d+: this is not well-formed"),
    "inner entity": (with_entity('"ha"'), "line 2: it declares XML entities"),
    "outer entity": (with_entity('SYSTEM "other.txt"'), "line 2: it declares XML entities"),
    "web page": ("<!DOCTYPE html><html>Sign in</html>", "it is a web page"),
    "picture": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "byte 1: it is not a text file"),
    "old Excel": (b"\xd0\xcf\x11\xe0" + bytes(100), "damaged workbook or has a password"),
    "zip": (samples.zipped({"notes.txt": "Searched in May"}), "no file in this archive is a known"),
    "PubMed's summaries": (
        "1: Alder B. One.\nJ Rec. 2020;1:2.\nPMID: 1.\n\n" * 2,
        "it starts with",
    ),
    "cut workbook": (samples.workbook(A=[["title"], ["One"]])[:-200], "damaged workbook"),
    "cut gzip": (gzip.compress(samples.RIS.encode())[:-20], "damaged gzip"),
    "wide": ("title" + ",x" * MAX_COLUMNS + "\nOne\n", "line 1: this row has more than 2,000"),
    "bad decision": ("title,asreview_label\nA,1\nB,7\n", "line 3: '7' in the column asreview_l"),
}


@pytest.mark.parametrize("kind", UNREADABLE)
def test_refusal_names_the_file_the_place_and_the_cause(save, kind):
    content, cause = UNREADABLE[kind]
    with pytest.raises(ScreeningError, match=f"Cannot read .*bad.txt.*{cause}"):
        read_files([save(samples.RIS), save(content, "bad.txt")])


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ScreeningError, match=r"gone\.ris: No such file"):
        read_files([tmp_path / "gone.ris"])


@pytest.mark.parametrize("kind", samples.TEXT_FORMATS)
def test_a_record_past_the_limit_is_refused(read, kind):
    text = samples.TEXT_FORMATS[kind].replace("placebo", "x" * (MAX_RECORD_CHARACTERS + 200_000))
    with pytest.raises(ScreeningError, match=r"(line|record) \d+: this record is longer than 5,0"):
        read(text)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge.ris").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(ScreeningError, match="more than 512 MB"):
        read_files([path])


def test_too_many_records_are_refused(read, monkeypatch):
    monkeypatch.setattr(reading, "MAX_RECORDS_PER_FILE", 2)
    with pytest.raises(ScreeningError, match="line 4: it holds more than 2 records"):
        read("title\nA\nB\nC\n")
