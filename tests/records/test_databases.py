"""What single databases and tools do in their exports."""

import json

import pytest

from litscreen.records.citations import citation_parts
from tests.records.samples import ABSTRACT, DOI, TITLE, ris, workbook


@pytest.mark.parametrize(
    ("citation", "parts"),
    [
        ("J Rec. 2021 Mar 4;12(3):101-9. doi: 10.1000/a.7. Epub 2020.", "J Rec|2021|12|3|101-9"),
        ("Cells (Basel). 2021;12(Suppl 1):S4.", "Cells (Basel)|2021|12|Suppl 1|S4"),
        ("J Rec. 2021 Mar 4. [Epub ahead of print]", "J Rec|2021|||"),
        ("J Rec. 2021 Mar 4:1-9. doi: 10.1000/a.7.", "J Rec|2021|||1-9"),
        ("Recovery. 12(3):101-109, 2021 Mar.", "Recovery|2021|12|3|101-109"),
        ("Recovery. 12 (3) (pp 101-109), 2021. Date: 2022.", "Recovery|2021|12|3|101-109"),
        ("Recovery. 12 (no pagination), 2021. Article Number: 7.", "Recovery|2021|12||"),
        (
            "Pain. Conference: Congress 2020. 12 (SUPPL. 1) (pp S4), 2021.",
            "Pain|2021|12|SUPPL. 1|S4",
        ),
        ("Recovery. Vol.12(3), Mar 2021, pp. 101-109.", "Recovery|2021|12|3|101-109"),
        ("Recovery March/April 2021;12(3):101-109", "Recovery|2021|12|3|101-109"),
        ("St. Anne's Bulletin", "St. Anne's Bulletin||||"),
    ],
)
def test_a_citation_on_one_line_is_taken_apart(citation, parts):
    found = citation_parts(citation)
    names = ("journal", "year", "volume", "issue", "pages")
    assert "|".join(found.get(name, "") for name in names) == parts


@pytest.mark.parametrize(
    ("lines", "pmid"),
    [
        (["AN  - 123", "DP  - NLM"], "123"),
        (["C5  - 123", "DB  - Embase", "DB  - Medline"], "123"),
        (["C3  - PUBMED 123,EMBASE 456"], "123"),
        (["AN  - 123", "DB  - Embase"], None),
        (["C2  - 123", "DB  - PubMed"], None),
        (["AN  - 123"], None),
    ],
)
def test_a_number_is_a_pubmed_id_only_where_its_database_says_so(read, lines, pmid):
    assert read(ris("TI  - One", *lines)).records[0].fields.get("pmid") == pmid


def test_openalex_works_inside_the_answer_of_its_api(read):
    words = ABSTRACT.split()
    work = {
        "id": "W1",
        "doi": f"https://doi.org/{DOI}",
        "display_name": TITLE,
        "publication_year": 2021,
        "ids": {"pmid": "https://pubmed.ncbi.nlm.nih.gov/101"},
        "authorships": [{"author": {"display_name": name}} for name in ("A. Müller", "B. Okafor")],
        "primary_location": {"source": {"display_name": "Recovery"}},
        "biblio": {"volume": "12", "issue": None, "first_page": "101", "last_page": "109"},
        "abstract_inverted_index": {
            word: [n for n, other in enumerate(words) if other == word] for word in sorted(words)
        },
    }
    bare = {"id": "W2", "title": "Two", "primary_location": None, "abstract_inverted_index": None}
    first, second = read(json.dumps({"meta": {"count": 2}, "results": [work, bare]})).records
    assert (first.title, first.abstract, first.doi, first.year) == (TITLE, ABSTRACT, DOI, "2021")
    assert (first.authors, first.journal) == ("A. Müller; B. Okafor", "Recovery")
    assert (first.volume, first.pages, first.fields["pmid"]) == ("12", "101-109", "101")
    assert (second.id, second.title, second.abstract) == ("W2", "Two", "")


@pytest.mark.parametrize(
    "text",
    [
        'title,abstract_inverted_index\nOne,"{""b"": [1], ""a"": [0]}"\n',
        """Title,Abstract Inverted Index\nOne,"{'b': [1], 'a': [0]}"\n""",
        json.dumps({"title": "One", "abstract_inverted_index": '{"b": [1], "a": [0]}'}),
    ],
)
def test_openalexs_abstract_where_a_script_has_stored_it_as_text(read, text):
    assert read(text).records[0].abstract == "a b"


def test_a_record_without_a_title_is_not_taken_for_an_empty_answer(read):
    assert [r.id for r in read('{"id": 1, "title": "A"}\n{"id": 2, "items": []}').records] == [1, 2]


def test_csl_names_dates_and_catalogue(read):
    people = [{"family": "Berg", "given": "A.", "non-dropping-particle": "van"}, {"literal": "WHO"}]
    item = {"title": "A book", "author": people, "issued": {"raw": "May 2019"}, "source": "A shop"}
    (record,) = read(json.dumps([item])).records
    assert (record.authors, record.year, record.journal) == ("van Berg, A.; WHO", "2019", "")


def test_a_registry_entry_gets_an_abstract_from_its_fields(read):
    table = (
        "TRIALID,Public title,Scientific title,Primary sponsor,Date registration,Condition\n"
        "NCT00000001,Short,Long,A hospital,27/01/2020,Nausea\n"
    )
    (record,) = read(table).records
    assert (record.id, record.authors, record.year) == ("NCT00000001", "A hospital", "2020")
    assert record.abstract == "Scientific title: Long\nCondition: Nausea"
    assert read("Title,Condition\nOne,Nausea\n").records[0].abstract == ""


def test_ovids_legend_is_skipped_wherever_it_stands_and_a_users_column_keeps_its_name(read):
    records = [["orn", "ti", "au", "Verdict"], [1, "One", "Alder B.\n\nBirch C.", 1]]
    legend = [["AU", "Author(s)"], ["ORN", "Number"], ["TI", "Title"], ["VN", "Vendor"]]
    reading = read(workbook(labels=legend, citations=records), label_column="verdict")
    assert [(r.title, r.authors, r.imported.choice) for r in reading.records] == [
        ("One", "Alder B.; Birch C.", "include")
    ]
    assert "sheet labels: skipped a sheet that explains the columns" in str(reading.summaries[0])


@pytest.mark.parametrize(
    "history",
    [
        "Database: Embase <1974 to 2021>\nSearch Strategy:\n1     ginger.ti. (2)\n\n",
        "Database:\nEmbase <1974 to 2021>\n\n1  ginger.ti.  2\n\n",
    ],
)
def test_ovids_search_history_is_no_record_and_joins_none(read, history):
    export = history + "<1>\nTitle\n  One\nAbstract\n  Text\n  goes on.\n\n"
    assert [(r.title, r.abstract) for r in read(export * 2).records] == [
        ("One", "Text goes on.")
    ] * 2


PUBMED_ABSTRACTS = """1. J Rec. 2021 Mar;12(3):101-109. doi: 10.1000/a.7. Epub 2020
Dec 1.

[Ginger for
nausea].

[Article in German]

Müller A(1)(2), Okafor B(2); CALM Group.

Author information:
(1)A hospital.

Comment in
    J Rec. 2021 Apr;12(4):200.

AIM: To see.

2. A numbered point.

Copyright © 2021 A publisher.

DOI: 10.1000/a.7
PMID: 101  [Indexed for MEDLINE]

Conflict of interest statement: None.


2. J Rec. 2020;11:5.

A letter.

[No authors listed]

PMID: 102


3. A chapter.

Okafor B.
In: A book [Internet]. 2020.

Its text.

PMID: 103
"""


def test_pubmeds_abstract_text_keeps_each_paragraph_in_its_field(read):
    reading = read(PUBMED_ABSTRACTS)
    assert [(r.id, r.title, r.abstract) for r in reading.records] == [
        ("101", "[Ginger for nausea].", "AIM: To see. 2. A numbered point."),
        ("102", "A letter.", ""),
        ("103", "A chapter.", "Its text."),
    ]
    assert [(r.authors, r.year) for r in reading.records] == [
        ("Müller A; Okafor B; CALM Group", "2021"),
        ("", "2020"),
        ("Okafor B", "2020"),
    ]
    assert reading.summaries[0].notices == ()


def test_pubmeds_abstract_text_that_is_cut_short_is_reported(read):
    (notice,) = read(PUBMED_ABSTRACTS.removesuffix("PMID: 103\n")).summaries[0].notices
    assert (notice.place, "cut short" in notice.what) == ("line 38", True)
