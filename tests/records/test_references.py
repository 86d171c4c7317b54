from pathlib import Path

import pytest

from litscreen.projects.searches import Searches
from litscreen.records.record import Record
from litscreen.records.references import find_references, split_references

TITLE = "Ginger for nausea after knee surgery: a randomised trial"
RECORDS = {
    1: Record("a", TITLE, doi="10.1000/Ginger(7)1", fields={"pmid": "31234567"}),
    2: Record("b", "Editorial"),
    3: Record("c", "Editorial"),
    4: Record("d", ""),
}


@pytest.mark.parametrize(
    ("pasted", "keys", "is_sure"),
    [
        ("https://doi.org/10.1000/ginger(7)1", (1,), True),
        ("DOI: 10.1000/GINGER(7)1.", (1,), True),
        ("31234567", (1,), True),
        ("PMID 31234567", (1,), True),
        ("https://pubmed.ncbi.nlm.nih.gov/31234567/", (1,), True),
        (f"3. {TITLE.lower()}.", (1,), True),
        (f"Doe J. {TITLE}. Field Notes. 2019;3:10. doi:10.1000/ginger(7)1", (1,), True),
        (f"Doe J. {TITLE}. Field Notes. 2019;3:10.", (1,), False),
        (TITLE.replace("randomised", "randomized"), (1,), False),
        ("Editorial", (2, 3), False),
        ("3123456", (), False),
        ("10.1000/ginger(7)", (), False),
        ("???", (), False),
    ],
)
def test_a_pasted_line_finds_its_record(pasted, keys, is_sure):
    [match] = find_references(split_references(pasted), RECORDS)
    assert (match.keys, match.is_sure) == (keys, is_sure)


def test_ids_may_share_a_line_and_a_title_keeps_its_commas():
    pasted = "11, 22;33 10.1000/a,10.1000/b\n\nWalking, yoga and 12 weeks\n11"
    assert split_references(pasted) == [
        *("11", "22", "33", "10.1000/a", "10.1000/b"),
        "Walking, yoga and 12 weeks",
    ]


@pytest.mark.parametrize(
    ("file", "source", "kind"),
    [
        ("ictrp.xml", "WHO ICTRP", "register"),
        ("eric.nbib", "ERIC", "database"),
        ("pubmed_abstract_format.txt", "PubMed", "database"),
        ("two_trials_chictr.ris", "", "register"),
        ("abstract_vs_paper.ris", "", "database"),
    ],
)
def test_a_source_is_offered_only_where_the_file_says(file, source, kind):
    [found] = Searches.read(Path(__file__).parent / "cases" / file).files
    assert (found.stated.source, found.stated.kind) == (source, kind)
