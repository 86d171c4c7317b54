"""A registry's id identifies its entry, and no paper."""

from dataclasses import replace

import pytest

from litscreen.records.duplicates import deduplicate, match_existing
from litscreen.records.reading import read_files
from litscreen.records.record import Record
from tests.records.samples import ABSTRACT, TITLE

IDS = (
    *("NCT0123456{}", "ChiCTR-IOR-1700000{}", "ChiCTR200002995{}", "CTRI/2020/04/02447{}"),
    *("ISRCTN1234567{}", "ACTRN1262000044597{}", "DRKS0002113{}", "IRCT20150303021315N{}"),
    *("JPRN-UMIN00003987{}", "JPRN-jRCTs03119022{}", "EUCTR2020-00125{}-22-BE", "NL851{}"),
    *("KCT000500{}", "PACTR20200489301325{}", "RBR-9d8z6{}", "TCTR2020032400{}"),
    *("CTRI/2021/1/03000{}", "ACTRN1261900012345{}p", "CRD4202012345{}", "AEARCTR-000123{}"),
    *("U1111-1234-567{}", "NMRR-19-123{}-45678", "researchregistry123{}", "CTR2020123{}"),
)
ENTRY = Record("", TITLE, ABSTRACT, year="2020")
REGISTERED = {"type": "Trial registry record"}
PLACES = {
    "id": lambda id: replace(ENTRY, id=id, authors="A sponsor", fields=REGISTERED),
    "author": lambda id: replace(ENTRY, authors=f"{id.capitalize()},"),
    "journal": lambda id: replace(ENTRY, journal=f"https://trialsearch.who.int/?TrialID={id}"),
    "link": lambda id: replace(ENTRY, fields={"url": f"https://trialsearch.who.int/?TrialID={id}"}),
    "accession number": lambda id: replace(ENTRY, fields={"AN": id, "DB": "ICTRP"}),
    "note": lambda id: replace(
        ENTRY, journal="ClinicalTrials.gov", fields={"notes": [f"No. {id}"]}
    ),
}


def publications(*records):
    return len(deduplicate(records).records)


@pytest.mark.parametrize("place", PLACES)
def test_the_same_id_merges_and_another_never_does(place):
    for pattern in IDS:
        entry, twin = (PLACES[place](pattern.format(digit)) for digit in "12")
        renamed = Record(pattern.format("1"), "A capsule to settle the stomach", fields=REGISTERED)
        assert (publications(entry, renamed), publications(entry, twin)) == (1, 2), pattern


def test_twin_entries_are_listed_with_the_reason():
    (pair,) = deduplicate([PLACES["id"](f"NCT0000000{n}") for n in "12"]).doubtful
    assert pair.reason.endswith("different registry id")


@pytest.mark.parametrize(
    "paper",
    [
        replace(ENTRY, journal="Trials", fields={"notes": "NCT01234561"}),
        replace(ENTRY, id="NCT01234561", journal="Recovery"),
        replace(ENTRY, id="NCT01234561", doi="10.1000/a"),
        replace(ENTRY, abstract=f"{ABSTRACT} NCT01234561"),
    ],
)
def test_a_paper_that_names_its_trial_is_not_the_entry(paper):
    assert publications(PLACES["author"]("NCT01234561"), paper) == 2
    assert publications(paper, replace(paper, title="Its costs", abstract="")) == 2


def test_what_may_be_an_entry_merges_with_its_like_and_not_with_the_paper():
    row = replace(ENTRY, id="NCT01234561", authors="Alder B; Birch C")
    assert publications(row, replace(row, id=2, journal="Recovery")) == 2
    assert publications(row, Record("NCT01234561", TITLE)) == 1


def test_papers_that_name_different_trials_stay_apart():
    twins = [replace(ENTRY, journal="Pain", abstract=f"{ABSTRACT} NCT0000000{n}") for n in "12"]
    assert publications(*twins) == 2


def test_a_file_named_after_a_trial_makes_no_entries(save):
    records = read_files([save("title\nOne paper\nAnother\n", "NCT01234561.csv")]).records
    assert publications(*records) == 2


def test_an_update_finds_the_entry_under_its_new_title():
    existing = [PLACES["journal"](f"NCT0000000{n}") for n in "12"]
    assert match_existing(existing, [Record("NCT00000002", "Renamed", fields=REGISTERED)]) == [1]


@pytest.mark.parametrize(
    "twin",
    [
        *PLACES.values(),
        lambda id: replace(ENTRY, id=id),
        lambda id: replace(ENTRY, fields={"Registration": id}),
        lambda id: replace(ENTRY, abstract=f"{ABSTRACT * 40} {id}"),
        lambda id: replace(ENTRY, id=id, abstract=f"{ABSTRACT} NCT00000001 and NCT00000002"),
    ],
)
def test_a_twin_trial_with_every_text_in_common_is_new(twin):
    first, second = twin("NCT00000001"), twin("NCT00000002")
    assert (publications(first, second), match_existing([first], [second])) == (2, [None])


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("id", "NCT01234561"),
        ("NCT Number,Authors", "NCT01234561,Alder B"),
        ("Trial ID,Study status", "NCT01234561,Completed"),
        ("Authors,URL", "Alder B; Birch C,https://clinicaltrials.gov/study/NCT01234561"),
        ("Authors,id", "Alder B; NCT01234561 Study Group,NCT01234561"),
        ("DB,Notes", "Cochrane Central Register of Controlled Trials,NCT01234561"),
    ],
)
def test_papers_in_a_sheet_that_names_their_trial_are_only_listed(read, header, cells):
    result = deduplicate(read(f"{header},Title\n{cells},{TITLE}\n{cells},Its costs\n").records)
    assert len(result.records) == 2
    assert ["same trial" in pair.reason for pair in result.doubtful] == [True]


@pytest.mark.parametrize("column", ["Brief Summary", "Public title", "Recruitment Status"])
def test_a_registrys_own_column_shows_that_a_sheet_holds_entries(read, column):
    table = f"NCT Number,Title,{column}\nNCT01234561,{TITLE},x\nNCT01234561,Renamed,x\n"
    assert publications(*read(table).records) == 1
