"""A table as people save it reads like a clean one."""

import pytest

from litscreen.records.record import BIBLIOGRAPHIC
from tests.records.samples import HEADER, ROWS, WOS_TAB, delimited, workbook

UNTIDY = {
    "title rows": [["My review"], ["Search", "title, abstract"], [], HEADER, *ROWS],
    "empty rows": [[], HEADER, [""] * 9, ROWS[0], [" "], ROWS[1], []],
    "header case": [[f" {name.upper()} " for name in HEADER], *ROWS],
    "empty first column": [["", *row] for row in (HEADER, *ROWS)],
    "other order": [row[::-1] for row in (HEADER, *ROWS)],
    "padded cells": [HEADER, *([f" {cell} " for cell in row] for row in ROWS)],
    "short rows": [HEADER, ROWS[0], ROWS[1][:1]],
    "repeated header": [HEADER, ROWS[0], HEADER, ROWS[1]],
    "rule and total": [HEADER, ["---"] * 9, *ROWS, ["Total", "", "", 2]],
    "one field a row": [
        ["SEARCH QUERY", "ginger"],
        *zip(HEADER, ROWS[0], strict=True),
        [],
        *zip(HEADER, ROWS[1], strict=True),
    ],
}


def texts(reading):
    return [[getattr(record, name) for name in BIBLIOGRAPHIC] for record in reading.records]


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|", ", ", "xlsx"])
@pytest.mark.parametrize("form", UNTIDY)
def test_an_untidy_table_reads_like_a_clean_one(read, form, delimiter):
    rows = UNTIDY[form]
    content = workbook(Sheet=rows) if delimiter == "xlsx" else delimited(delimiter, rows)
    assert texts(read(content)) == texts(read(delimited()))


def test_skipped_rows_are_reported_by_line_even_after_a_cell_of_several_lines(read):
    summary = read('sep=;\ntitle;abstract\nOne;"a\nb\nc"\nTotal;1\n').summaries[0]
    assert [(n.place, n.text) for n in summary.notices] == [
        ("line 1", "sep="),
        ("line 6", "Total 1"),
    ]


def test_an_empty_record_with_an_id_is_kept(read):
    reading = read("id,title,abstract,label\n1,One,,1\n2,,,0\n")
    assert [record.id for record in reading.records] == ["1", "2"]
    assert "line 3: read a record with neither title nor abstract" in str(reading.summaries[0])


def test_cells_beyond_the_header_and_repeated_columns_are_kept(read):
    reading = read("title,abstract,Title\nOne,Text,Other,more\n")
    assert reading.records[0].fields == {"Title (2)": "Other", "column 4": "more"}
    assert "line 2: read a row with more cells" in str(reading.summaries[0])


def test_a_list_of_titles_keeps_its_commas(read):
    assert read("Title\nGinger, mint and tea\n").records[0].title == "Ginger, mint and tea"


@pytest.mark.parametrize(
    ("table", "title"),
    [
        ('"title","abstract"\n"The "best" tea","A"\n"Two","B"\n', 'The "best" tea'),
        ('title\tabstract\n"Best" tea\tA\nTwo\tB\n', '"Best" tea'),
        ('title\tabstract\n"Best tea\tA\nTwo\tB\n', '"Best tea'),
    ],
)
def test_stray_quotation_marks_swallow_no_record(read, table, title):
    assert [(r.title, r.abstract) for r in read(table).records] == [(title, "A"), ("Two", "B")]


def test_web_of_science_quotes_are_text_and_its_id_column_is_keywords(read):
    record = read(WOS_TAB.replace("\tGinger for", '\t"Ginger for')).records[0]
    assert (record.title[:7], record.id, record.fields["keywords"]) == (
        '"Ginger',
        "WOS:1",
        "GINGER",
    )


def test_web_of_science_text_that_a_spreadsheet_saved_again(read):
    rows = (line.split("\t") for line in WOS_TAB.splitlines())
    assert texts(read(delimited("\t", rows))) == texts(read(WOS_TAB))


def test_whole_numbers_that_a_script_gave_a_point(read):
    (record,) = read("title,volume,issue,start page,end page\nOne,12.0,3.0,101.0,109.0\n").records
    assert (record.volume, record.issue, record.pages) == ("12", "3", "101-109")


def test_a_cell_that_quotes_another_format_does_not_change_the_format(read):
    reading = read('title,abstract\nOne,"See\nTY  - JOUR\nPMID- 1\n@article{x,"\n')
    assert (reading.summaries[0].format, len(reading.records)) == ("csv", 1)


def test_a_source_column_that_names_the_database_is_no_journal(read):
    first, second = read("Title,Source\nOne,PubMed\nTwo,Trials\n").records
    assert (first.journal, first.fields, second.journal) == ("", {"Source": "PubMed"}, "Trials")


def test_every_sheet_is_read_or_reported(read):
    reading = read(workbook(About=[["Searched in May"]], A=[HEADER, ROWS[0]], B=[HEADER, ROWS[1]]))
    assert texts(reading) == texts(read(delimited()))
    assert [n.place for n in reading.summaries[0].notices] == ["sheet About", "sheet A", "sheet B"]


def test_text_that_a_program_stored_as_a_formula_is_not_lost(read):
    (record,) = read(workbook(Sheet=[["id", "title"], [3.0, "=Equal to placebo"]])).records
    assert (record.id, record.title) == (3, "=Equal to placebo")
