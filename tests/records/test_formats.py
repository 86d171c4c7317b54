"""Each format is told by its content and read whole."""

import gzip
import json

import pytest

from litscreen.records.duplicates import deduplicate
from litscreen.records.reading import read_files
from litscreen.records.record import Record
from tests.records import samples
from tests.records.samples import ABSTRACT, DOI, SECOND, TEXT_FORMATS, TITLE, ris

SAVED_AS = {
    "utf-8": str.encode,
    "byte order mark and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "blank lines around": lambda text: f"\n \n{text}\n\n".encode(),
}


def assert_is_the_sample(reading):
    first, second = reading.records
    assert (first.title, first.abstract, first.year, first.doi) == (TITLE, ABSTRACT, "2021", DOI)
    assert (first.journal, first.volume, first.issue) == ("Journal of Recovery", "12", "3")
    assert first.pages == "101-109"
    assert first.authors.replace(",", "").startswith("Müller A") and "Okafor" in first.authors
    assert (second.title, second.abstract) == (SECOND, "")
    assert (reading.summaries[0].records, reading.summaries[0].missing_abstracts) == (2, 1)


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("kind", TEXT_FORMATS)
def test_every_format_reads_the_same_however_it_was_saved(read, kind, saved):
    reading = read(SAVED_AS[saved](TEXT_FORMATS[kind]))
    assert reading.summaries[0].format == kind
    assert_is_the_sample(reading)


@pytest.mark.parametrize("kind", ["medline", "ovid", "endnote_tagged", "refworks", "cochrane"])
def test_a_word_processors_spaces_and_dashes_lose_no_abstract(read, kind):
    text = TEXT_FORMATS[kind].replace(" BACKGROUND", "\xa0BACKGROUND").replace("AB  -", "AB  –")
    assert_is_the_sample(read(text))


def test_a_workbook_reads_the_same(read):
    assert_is_the_sample(read(samples.workbook(Records=[samples.HEADER, *samples.ROWS])))


def test_one_publication_in_every_format_is_merged_into_one(save):
    records = read_files([save(text, kind) for kind, text in TEXT_FORMATS.items()]).records
    merged = [record for record in deduplicate(records).records if record.title == TITLE]
    assert [[source.file for source in record.sources] for record in merged] == [[*TEXT_FORMATS]]


@pytest.mark.parametrize("kind", ["ris", "medline", "wos_plain", "bibtex", "jsonl", "csv"])
def test_files_joined_end_to_end_keep_every_record(read, kind):
    text = TEXT_FORMATS[kind]
    assert [record.title for record in read(text + text).records] == [TITLE, SECOND] * 2


def test_ris_files_joined_without_a_line_break(read):
    text = samples.RIS.rstrip() + "\ufeff" + samples.RIS
    assert [record.title for record in read(text).records] == [TITLE, SECOND] * 2


def test_text_between_records_is_reported_with_its_line(read):
    reading = read("Search: ginger\n1.\n" + ris("TI  - One") + "Lost words\n" + ris("TI  - Two"))
    assert [record.title for record in reading.records] == ["One", "Two"]
    assert [(n.place, n.text) for n in reading.summaries[0].notices] == [
        ("line 1", "Search: ginger"),
        ("line 2", ""),
        ("line 6", "Lost words"),
    ]
    assert "line 6: skipped text outside any record: 'Lost words'" in str(reading.summaries[0])


@pytest.mark.parametrize(
    "line",
    ["ER visits fell.", "ER - visits fell.", "ER  - visits fell.", "AIM - to see.", "BP - fell."],
)
def test_prose_that_looks_like_a_tag_stays_in_the_abstract(read, line):
    (record,) = read(ris("TI  - One", "AB  - Start.", line, "End.")).records
    assert record.abstract == f"Start. {line} End."


def test_repeated_abstract_tags_are_joined_and_other_tags_kept(read):
    (record,) = read(
        ris("TI  - One", "AB  - First.", "AB  - Second.", "ZZ  - a", "ZZ  - b")
    ).records
    assert (record.abstract, record.fields["ZZ"]) == ("First. Second.", ["a", "b"])


def test_tags_after_the_end_tag_join_their_record(read):
    first, second = read(ris("TI  - One") + "NL  - J Rec\n\n2.\n" + ris("TI  - Two")).records
    assert (first.fields["NL"], "NL" in second.fields) == ("J Rec", False)


def test_a_record_without_an_end_tag_is_read_and_reported(read):
    reading = read("TY  - JOUR\nTI  - One\n" + ris("TI  - Two") + "TY  - JOUR\nTI  - Three")
    assert [record.title for record in reading.records] == ["One", "Two", "Three"]
    assert [notice.place for notice in reading.summaries[0].notices] == ["line 1", "line 6"]


@pytest.mark.parametrize(
    "text",
    [
        "TI  - One\nAB  - Text\nER  - \nTI  - Two\nER  - \n",
        "ID  - 1\nTY  - JOUR\nTI  - One\nAB  - Text\nER  - \n\nTI  - Two\nTY  - JOUR\nER  - \n",
        "TY - JOUR\nTI - One\nAB - Text\nER -\nTY - JOUR\nTI - Two\nER -\n",
        "TY  - JOUR\nTI  -One\nAB - Text\nER -\nTY - JOUR\nTI\xa0 – Two\nER  -\n",
        "PMID- 1\nTI  - One\nAB  - Text\n\nOWN - NLM\nTI  - Two\n",
    ],
)
def test_irregular_tagging_loses_no_record(read, text):
    assert [(r.title, r.abstract) for r in read(text).records] == [("One", "Text"), ("Two", "")]


def test_a_lone_pubmed_record_and_a_very_long_first_record(read):
    (record,) = read("PMID- 7\nTI  - One\nAB  - " + "word " * 100_000).records
    assert (record.id, len(record.abstract)) == ("7", 499_999)


def test_bibtex_commands_become_text_and_bare_symbols_stay(read):
    title = r"{\'E}tude of $\beta$-blockers in 5\% \& 6% of \textit{in vivo} C:\unknown"
    (record,) = read(f"@article{{a,\ntitle={{{title}}}\n}}").records
    assert record.title == r"Étude of $β$-blockers in 5% & 6% of in vivo C:\unknown"


@pytest.mark.parametrize("abstract", ["A set {1, 2 of values", "A set 1, 2} of values"])
def test_an_unbalanced_brace_costs_no_bibtex_entry(read, abstract):
    entry = "@article{k,\ntitle={%s},\nabstract={%s},\nyear={2020},\n}\n"
    reading = read(entry % ("One", abstract) + entry % ("Two", "Fine"))
    assert [(r.title, r.abstract, r.year) for r in reading.records] == [
        ("One", "A set 1, 2 of values", "2020"),
        ("Two", "Fine", "2020"),
    ]
    assert reading.summaries[0].notices[0].place == "line 1"


@pytest.mark.parametrize(
    ("between", "skipped"),
    [
        (",\n stray words\n", ["stray words"]),
        (",\n % a remark, or two\n", ["% a remark, or two"]),
        (" oops,\n", ["oops"]),
        (", junk, ", ["junk"]),
        ("\n", []),
    ],
)
def test_text_between_bibtex_fields_joins_none_of_them(read, between, skipped):
    reading = read("@article{k,\ntitle={One}" + between + "year=2020,\nabstract={If x = {y}.}\n}")
    assert [(r.title, r.year, r.abstract) for r in reading.records] == [
        ("One", "2020", "If x = y.")
    ]
    assert [notice.text for notice in reading.summaries[0].notices] == skipped


def test_control_characters_in_endnote_xml_do_not_sink_the_file(read):
    text = samples.ENDNOTE_XML.replace("Nausea delays", "Nausea\x0b&#x1F;delays")
    assert read(text).records[0].abstract == ABSTRACT


def test_json_text_is_untouched_and_storable(read):
    line = r'{"id": 7, "title": " A\u0000b\ud800 ", "n": NaN, "big": 1e999, "x": {"y": ["\udc00"]}}'
    (record,) = read(f"# exported today\n{line}").records
    assert (record.id, record.title) == (7, " A b\ufffd ")
    assert record.fields == {"n": None, "big": None, "x": {"y": ["\ufffd"]}}
    assert Record.from_json(json.loads(json.dumps(record.to_json(), allow_nan=False))) == record


def test_a_json_array_reads_like_json_lines(read):
    assert [r.id for r in read('[\n {"id": 1, "title": "A"},\n {"id": 2}\n]').records] == [1, 2]


def test_valid_utf8_is_never_taken_for_another_encoding(read):
    for title in ("½ ± ×", "â€“ as it came", "β", "中文", "a +AGE- b ~{"):
        assert read(f"id,title\n1,{title}\n").records[0].title == title


def test_another_encoding_is_named_in_the_summary(read):
    assert "read as Windows-1252" in str(read(samples.RIS.encode("cp1252")).summaries[0])


@pytest.mark.parametrize(
    "placeholder",
    [
        "[No abstract available]",
        "<p>No abstract provided.</p>",
        "Abstract not available for this article",
        "This article has no abstract.",
        "Abstract: none",
        "暂无摘要",
    ],
)
def test_a_placeholder_counts_as_a_missing_abstract(read, placeholder):
    reading = read(ris("TI  - One", f"AB  - {placeholder}"))
    assert (reading.records[0].has_abstract, reading.summaries[0].missing_abstracts) == (False, 1)


def test_an_abstract_that_starts_like_a_placeholder_is_one(read):
    assert read(ris("TI  - One", "AB  - No abstract thinking was seen.")).records[0].has_abstract


def test_ids_are_kept_and_made_unique_across_files(save):
    first = save('{"title": "No id"}\n{"id": 1, "title": "A"}', "a.jsonl")
    second = save("id,title\n1,B\na.jsonl:1,C\n007,D\n", "b.csv")
    reading = read_files([first, second])
    assert [r.id for r in reading.records] == [
        "a.jsonl:a.jsonl:1",
        1,
        "b.csv:1",
        "a.jsonl:1",
        "007",
    ]
    [source] = reading.records[2].sources
    assert (source.file, source.position, source.id) == ("b.csv", 1, "1")
    assert "1 with an id already in use" in str(reading.summaries[1])


def test_files_of_one_name_stay_apart_as_sources(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "export.ris").write_text(ris("TI  - One"))
    reading = read_files(sorted(tmp_path.glob("*/export.ris")))
    assert len({record.sources[0].file for record in reading.records}) == 2
