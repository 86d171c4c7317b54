"""Round trips, and parsers against generated and damaged files."""

import csv
import json
import textwrap
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from litscreen.records.reading import read_files
from litscreen.records.record import ImportedDecision, Record
from litscreen.records.writing import write_records
from screeners.errors import ScreeningError
from tests.records import samples

AWKWARD = [
    *"=+-@'\",;|\t\n {}\\<>&$%é中😀\u2028\x85\x0b\ufeff",
    *("=1+1", "\nER  - \n", "\nTY  - JOUR\n", "_x000D_", "<r>", "</r>", "<p>", "&amp;", "title"),
    *("ASReview_irrelevant", "litscreen_decision: exclude", 'RAYYAN-INCLUSION: {"A"=>"Excluded"}'),
]
characters = st.characters(exclude_categories=["Cs"], exclude_characters="\0\r")
texts = st.lists(st.sampled_from(AWKWARD) | st.text(characters, max_size=6), max_size=6).map(
    lambda parts: "".join(parts).strip()
)
reasons = st.lists(st.sampled_from(["Wrong population", "=Off topic", "a, b | c"]), unique=True)
decisions = st.builds(
    ImportedDecision,
    st.sampled_from(["include", "exclude", "maybe", "duplicate"]),
    st.sampled_from(["ASReview", "Rayyan", "litscreen"]),
    reasons.map(tuple),
    texts,
)
record_lists = st.lists(
    st.builds(
        Record,
        id=st.just(0),
        title=texts.map(lambda text: text or "Untitled"),
        abstract=texts,
        year=st.sampled_from(["", "1999"]),
        pages=st.sampled_from(["", "7", "101-9", "S1-S2", "e12"]),
        doi=st.sampled_from(["", "10.1000/a(b)<c>"]),
        fields=st.dictionaries(st.sampled_from(["Funding", "=odd name"]), texts.filter(bool)),
        imported=st.none() | decisions,
    ),
    min_size=1,
    max_size=4,
).map(lambda records: [replace(record, id=f"r{n}") for n, record in enumerate(records)])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


def written_and_read(path, records):
    write_records(path, records)
    return [replace(record, sources=()) for record in read_files([path]).records]


@pytest.mark.parametrize("extension", ["jsonl", "csv", "tsv", "xlsx"])
@given(records=record_lists)
@example(records=[Record("r0", "<r>a</r>", "_x000D_ x005F_ \x1b", fields={})])
@example(records=[Record("r0", '="a"', "'=" + "😀 " * 20_000 + "=" * 40_000)])
def test_a_table_gives_back_what_was_written(folder, extension, records):
    assert written_and_read(folder / f"table.{extension}", records) == records


@given(records=record_lists)
def test_ris_gives_back_what_was_written_but_for_line_breaks(folder, records):
    expected = [
        replace(
            record,
            title=" ".join(record.title.split()),
            abstract=" ".join(record.abstract.split()),
            fields={"type": "JOUR", **record.fields},
        )
        for record in records
    ]
    assert written_and_read(folder / "records.ris", records) == expected


@given(records=record_lists)
def test_no_cell_is_a_formula(folder, records):
    write_records(folder / "safe.csv", records)
    with (folder / "safe.csv").open(encoding="utf-8", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]
    write_records(folder / "safe.xlsx", records)
    sheet = load_workbook(folder / "safe.xlsx").active
    assert {cell.data_type for row in sheet.iter_rows() for cell in row} <= {"s", "n"}


prose = st.lists(
    st.sampled_from(["ER", "TY", "PMID-", "AB", "-", "PT", "J", "EF", "nausea", "β", "RESULTS:"]),
    min_size=1,
    max_size=25,
).map(" ".join)
LAYOUTS = {
    "ris": ("TY  - JOUR\nTI  - {}\nAB  - {}\nER  - \n", "   "),
    "medline": ("PMID- 1\nTI  - {}\nAB  - {}\n", "      "),
    "wos_plain": ("PT J\nTI {}\nAB {}\nER\n", "   "),
}


@pytest.mark.parametrize("kind", LAYOUTS)
@given(
    pairs=st.lists(st.tuples(prose, prose), min_size=1, max_size=4),
    width=st.integers(8, 60),
    gap=st.sampled_from(["", "\n", " \n\n"]),
)
def test_wrapped_text_full_of_tag_words_is_read_whole(folder, kind, pairs, width, gap):
    layout, indent = LAYOUTS[kind]
    wrapped = [[f"\n{indent}".join(textwrap.wrap(text, width)) for text in pair] for pair in pairs]
    path = folder / "tagged.txt"
    path.write_text(gap.join(layout.format(*pair) for pair in wrapped), encoding="utf-8")
    assert [(record.title, record.abstract) for record in read_files([path]).records] == pairs


@pytest.mark.parametrize("kind", [*samples.TEXT_FORMATS, "xlsx"])
@settings(max_examples=100)
@given(
    edits=st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 40),
            st.sampled_from(AWKWARD).map(str.encode) | st.binary(max_size=3),
        ),
        min_size=1,
        max_size=3,
    )
)
def test_a_damaged_file_is_refused_or_gives_storable_records(folder, kind, edits):
    if kind == "xlsx":
        data = samples.workbook(Sheet=[samples.HEADER, *samples.ROWS])
    else:
        data = samples.TEXT_FORMATS[kind].encode()
    for where, removed, inserted in edits:
        start = int(where * len(data))
        data = data[:start] + inserted + data[start + removed :]
    (path := folder / "damaged.dat").write_bytes(data)
    try:
        records = read_files([path]).records
    except ScreeningError as error:
        assert "damaged.dat" in str(error)
        return
    stored = json.dumps([r.to_json() for r in records], allow_nan=False, ensure_ascii=False)
    assert b"\\u0000" not in stored.encode()
    assert [Record.from_json(record) for record in json.loads(stored)] == records
