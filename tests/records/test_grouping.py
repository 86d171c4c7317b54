"""Tagged entries go to the right record, or are reported, where an export breaks the rules."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litscreen.records.reading import read_files
from tests.records.samples import ris

ONE, TWO = ris("TI  - One", "AU  - Alder"), ris("TI  - Two", "AU  - Birch")


@pytest.mark.parametrize(
    "between",
    [
        *("AB  - Its\ntext\n", "AB  - Its\n\ntext\n\n2.\n", "\nAB  - Its text\n\n"),
        *("AB  - Its text\nER  - \n", "\nAB  - Its text\nKW  - a\n\n"),
    ],
)
def test_an_abstract_after_the_end_tag_stays_with_its_record(read, between):
    reading = read(ONE + between + TWO)
    assert [record.abstract for record in reading.records] == ["Its text", ""]
    assert "added a tag after ER to the record before it" in str(reading.summaries[0])


@pytest.mark.parametrize(
    "layout",
    ["{stray}\n{one}{two}", "{one}\n{stray}\n{two}", "{one}\n{stray}{two}", "{one}{two}\n{stray}"],
)
def test_stray_tags_join_no_record_and_are_reported(read, layout):
    reading = read(layout.format(one=ONE, two=TWO, stray="AU  - Elm\nDO  - 10.1000/x\n"))
    assert [(r.authors, r.doi) for r in reading.records] == [("Alder", ""), ("Birch", "")]
    assert [n.text for n in reading.summaries[0].notices] == ["AU Elm", "DO 10.1000/x"]


def test_a_stray_doi_straight_after_the_end_tag_joins_no_record(read):
    reading = read(f"{ONE}DO  - 10.1000/x\n{TWO}")
    assert [record.doi for record in reading.records] == ["", ""]
    assert [notice.text for notice in reading.summaries[0].notices] == ["DO 10.1000/x"]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("TY  - JOUR\nTI  - One\nAB  - a\n\nTI  - Two\nAB  - b\nER  - \n", ["One", "Two"]),
        ("%A Alder\n%T One\n%X a\n%A Birch\n%T Two\n%X b\n", ["One", "Two"]),
        ("%T One\n%X a\n\n%0 Book\n%X b\n", ["One", ""]),
        ("%0 Book\n%X a\n\n%T Two\n%X b\n", ["", "Two"]),
    ],
)
def test_a_record_that_lacks_its_frame_or_title_keeps_its_own_abstract(read, text, titles):
    assert [(r.title, r.abstract) for r in read(text).records] == [*zip(titles, "ab", strict=True)]


def test_a_stray_title_is_a_record_of_its_own(read):
    reading = read(f"{ONE}\nTI  - Stray\n\n{TWO}")
    assert [record.title for record in reading.records] == ["One", "Stray", "Two"]


@pytest.mark.parametrize("line_end", ["\n", "\n\n"])
def test_tags_before_the_start_tag_belong_to_it_where_every_record_has_them(read, line_end):
    text = f"ID  - a\n{ONE}ID  - b\n{TWO}".replace("\n", line_end)
    assert [(r.id, r.title) for r in read(text).records] == [("a", "One"), ("b", "Two")]


def test_a_second_title_in_another_language_starts_no_record(read):
    record = "RT Journal Article\nT1 One\nT1 Eins\nvo 3\nSP 5\nOP 9\nAB After\nRT was given.\n"
    assert [(r.title, r.volume, r.pages, r.abstract) for r in read(record * 2).records] == [
        ("One Eins", "3", "5-9", "After RT was given.")
    ] * 2


@given(st.lists(st.tuples(st.permutations("0TAX"), st.booleans()), min_size=1, max_size=5))
def test_endnote_tags_may_come_in_any_order_and_without_a_type(tmp_path_factory, layouts):
    blocks = ["%0 Book\n%T T\n%A A\n%X X\n"] + [
        "".join(f"%{tag} {tag}{n}\n" for tag in order if typed or tag != "0")
        for n, (order, typed) in enumerate(layouts)
    ]
    (path := tmp_path_factory.getbasetemp() / "order.enw").write_text("\n".join(blocks))
    assert [(r.title, r.authors, r.abstract) for r in read_files([path]).records] == [
        (f"T{n}", f"A{n}", f"X{n}") for n in ("", *range(len(layouts)))
    ]
