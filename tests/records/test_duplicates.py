"""Copies of one publication are merged, and nothing else is."""

import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litscreen.records.duplicates import (
    clustering,
    deduplicate,
    doubtful_between,
    match_existing,
    merge,
)
from litscreen.records.duplicates.last_copy import last_copies
from litscreen.records.reading import read_files
from litscreen.records.record import ImportedDecision, Record, Source
from tests.records.samples import ABSTRACT, TITLE

PAPER = Record(
    "paper",
    TITLE,
    ABSTRACT,
    authors="Müller, Anna; Okafor, Ben; de la Cruz, C.",
    year="2021",
    journal="Journal of Surgical Recovery",
    volume="12",
    pages="101-109",
    doi="10.1000/jsr.7",
)
OTHER_ABSTRACT = "We followed a cohort of children for ten years and counted their fractures. " * 2
BARE = {"doi": "", "abstract": ""}
NO_PLACE = {"volume": "", "pages": ""}
ONE_PLACE = {
    "the same pages": {"doi": ""},
    "one DOI and the same pages": {},
    "one DOI": {"pages": ""},
    "one PubMed id": {"pages": "", "doi": "", "fields": {"pmid": "7"}},
}
POSTER = replace(PAPER, id="poster", pages="S12", doi="10.1000/supplement.1", abstract="")


def copy(record=PAPER, **changes):
    return replace(record, **{"id": "copy", **changes})


SAME = {
    "case and punctuation": copy(title=TITLE.upper().replace(":", " -") + ".", **BARE),
    "markup and notes": copy(title=f"<i>Ginger</i>{TITLE[6:]}. [Review] [12 refs]", **BARE),
    "spelling": copy(title=TITLE.replace("randomised", "randomized"), **BARE),
    "no subtitle": copy(title=TITLE.partition(":")[0], **BARE),
    "translation": copy(title="[Zingiber against postoperative sickness]", **BARE),
    "abbreviations": copy(authors="Muller A, Okafor B", journal="J Surg Recov", pages="", **BARE),
    "run-together authors": copy(authors="Muller A.Okafor B.de la Cruz C.", pages="101-9", **BARE),
    "ahead of print": copy(year="2020", abstract="", **NO_PLACE),
    "DOI as a link": copy(doi="http://dx.doi.org/10.1000%2FJSR.7", authors="", **NO_PLACE),
    "an archive's DOI": copy(doi="10.2307/555"),
    "pages turned into a date": copy(pages="01-Sep", **BARE),
    "supplement as volume": copy(volume="1)", **BARE),
    "American spelling": copy(title=TITLE.replace("ised trial", "ized trials"), pages="", **BARE),
    "accents lost": copy(title=TITLE.replace("surgery", "surg?ry"), **BARE),
    "a trade mark": copy(title=TITLE.replace("Ginger", "Ginger(R)"), pages="", **BARE),
    "ranges in another order": copy(pages="120-128, 101-109", **BARE),
    "Google Scholar": copy(
        authors="A Müller, B Okafor…",
        journal="Journal of Surgical …",
        abstract=f"… {OTHER_ABSTRACT} …",
        doi="",
        **NO_PLACE,
    ),
    "a snippet with dots": copy(abstract=f"We ... {OTHER_ABSTRACT}", doi="", **NO_PLACE),
    **{
        f"{group} for its members": copy(authors=group, **BARE)
        for group in ("The Nausea and Vomiting Study Group", "Institute of Pain", "恶心研究协作组")
    },
    "DOI from an address": copy(doi="10.1000/jsr.7.full.pdf?download=1", **NO_PLACE),
    "a cover page counted": copy(pages="100-108", doi=""),
    "title and abstract alone": Record("copy", TITLE, ABSTRACT + " Copyright 2021."),
}
DIFFERENT = {
    "meeting abstract": (PAPER, copy(pages="S12", doi="")),
    "meeting in another journal": (PAPER, copy(journal="Anaesthesia", doi="", **NO_PLACE)),
    "sister journal": (
        copy(id=1, journal="Pain"),
        copy(journal="Pain Reports", **NO_PLACE, **BARE),
    ),
    "preprint": (PAPER, copy(journal="medRxiv", doi="10.1101/1", **NO_PLACE)),
    "thesis": (PAPER, copy(authors="Müller, Anna", journal="", **NO_PLACE, **BARE)),
    "erratum": (PAPER, copy(title=f"Erratum: {TITLE}", **NO_PLACE, **BARE)),
    "next version": (
        copy(id=1, pages="CD001", volume="", doi="10.1002/14651858.CD001.pub2"),
        copy(pages="CD001", volume="", doi="10.1002/14651858.CD001.pub3"),
    ),
    "letters on one page": (POSTER, copy(POSTER, authors="Lindqvist, D.")),
    "posters under one DOI": (POSTER, copy(POSTER, title=TITLE.replace("knee", "hip"))),
    "parts": (
        copy(POSTER, id=1, title=f"{TITLE}. Part I"),
        copy(POSTER, title=f"{TITLE}. Part II"),
    ),
    "opposites": (
        copy(POSTER, id=1, title=f"Typical {TITLE}"),
        copy(POSTER, title=f"Atypical {TITLE}"),
    ),
    "two registered trials": (
        Record(1, TITLE, authors="NCT01234567", year="2020"),
        Record(2, TITLE, authors="NCT01234568", year="2020"),
    ),
    **{
        f"{first} and {second}": tuple(
            copy(POSTER, id=word, title=f"{word} {TITLE}", abstract=ABSTRACT)
            for word in (first, second)
        )
        for first, second in [
            ("Quinine", "Quinidine"),
            ("Cystine", "Cysteine"),
            ("Nitrate", "Nitrite"),
            ("2.4 mg", "24 mg"),
            ("1.25 mg", "12.5 mg"),
            ("Aged <75:", "Aged &gt;75:"),
            ("S-ketamine or", "Ketamine or"),
            ("(In vitro)", "(In vivo)"),
            ("HER2+", "HER2-"),
            ("高血压患者", "高血脂患者"),
            ("ガラスによる", "カラスによる"),
        ]
    },
    **{
        f"{first} and {second} under {what}": tuple(
            copy(id=word, title=f"{word} {TITLE}", **place) for word in (first, second)
        )
        for first, second in [("Dapagliflozin", "Empagliflozin"), ("Nitrate", "Nitrite")]
        for what, place in ONE_PLACE.items()
    },
    **{
        f"a subtitle under {what}": tuple(
            copy(id=end, title=TITLE + end, **ONE_PLACE[what]) for end in ("", ": costs")
        )
        for what in ("one DOI", "one PubMed id")
    },
    "two subtitles on the same pages": tuple(
        copy(id=end, title=f"{TITLE}: {end}") for end in ("design", "costs")
    ),
    "one character on the same pages": tuple(
        copy(id=word, title=f"针刺治疗{word}患者的随机对照研究") for word in ("高血压", "高血脂")
    ),
    "a supplement's DOI and pages": (
        copy(id=1, pages="3-282"),
        copy(title="Fractures in childhood", abstract=OTHER_ABSTRACT, pages="3-282"),
    ),
    "editions under one DOI": (PAPER, copy(year="2022", volume="13", pages="")),
    **{
        f"another kind, {fields}": (PAPER, copy(journal="", doi="", fields=fields, **NO_PLACE))
        for fields in (
            {"publisher": "University of Leeds"},
            {"notes": "PhD thesis"},
            {"type": "硕士"},
            {"type": "RPRT"},
            {"url": "https://osf.io/abcde"},
            {"type": "Poster"},
            {"notes": "Conference Abstract"},
        )
    },
    "marked as an abstract": (PAPER, copy(title=f"{TITLE} [abstract]", doi="", **NO_PLACE)),
    "a subtitle on one page": (
        copy(POSTER, id=1, abstract=ABSTRACT),
        copy(POSTER, title=f"{TITLE}: costs", abstract=ABSTRACT),
    ),
    "yearly editions": tuple(
        copy(id=year, year=year, volume="", pages="1-24", doi="") for year in ("2020", "2021")
    ),
    "yearly editions with DOIs": (PAPER, copy(year="2022", volume="13", doi="10.1000/jsr.8")),
    "preprint without a journal": (
        PAPER,
        copy(journal="", doi="", fields={"publisher": "medRxiv"}, **NO_PLACE),
    ),
    "meeting abstract in the same volume": (
        PAPER,
        copy(pages="", doi="", fields={"type": "JOUR", "M3": "Conference Abstract"}),
    ),
    "a letter and its reply": (POSTER, copy(POSTER, authors="Okafor, Ben")),
    "one given name": tuple(
        copy(POSTER, id=name, authors=name) for name in ("Zhang, Wei", "Chang, Wei")
    ),
    "two groups": tuple(copy(POSTER, id=n, authors=f"{n} Study Group") for n in ("CALM", "STORM")),
    "title alone": (PAPER, Record("copy", TITLE)),
    "titles alone, two links": (Record(1, TITLE, fields={"url": "a"}), Record(2, TITLE)),
}
UNRELATED = {
    "a column": [copy(id=n, title="Editor's comments", pages="", **BARE) for n in (1, 2)],
    "a column on its page": [copy(id=n, title="Editorial", pages=f"5-{n}", **BARE) for n in (6, 9)],
    "empty": [Record(1), Record(2)],
    "other scripts": [
        Record(1, "姜治疗术后恶心的随机对照试验"),
        Record(2, "针灸治疗腰痛的系统评价研究"),
    ],
    "same pages": [PAPER, copy(title="Fractures in childhood", abstract=OTHER_ABSTRACT, doi="")],
}


@pytest.mark.parametrize("difference", SAME)
def test_copies_are_merged(difference):
    result = deduplicate([PAPER, SAME[difference]])
    assert (result.merged_ids, result.doubtful) == ([["paper", "copy"]], [])


@pytest.mark.parametrize("kind", DIFFERENT)
def test_look_alikes_stay_apart_and_are_listed(kind):
    first, second = DIFFERENT[kind]
    result = deduplicate([first, second])
    assert result.records == [first, second]
    assert [(pair.first, pair.second) for pair in result.doubtful] == [(first, second)]
    assert match_existing([first], [second]) == [None]


def test_a_title_that_a_field_cut_short_is_the_same_title():
    title = f"{TITLE} in hospitals of many sizes, " * 5
    cut = copy(title=title[:255], doi="", **NO_PLACE)
    assert len(deduplicate([copy(id=1, title=title), cut]).records) == 1


@pytest.mark.parametrize("kind", UNRELATED)
def test_records_that_share_too_little_stay_apart(kind):
    assert deduplicate(UNRELATED[kind]).records == UNRELATED[kind]


def test_a_doubtful_pair_says_why():
    (pair,) = deduplicate(DIFFERENT["meeting abstract"]).doubtful
    assert str(pair).startswith("paper and copy, 'Ginger")
    assert str(pair).endswith("same authors, year, journal, volume, abstract; different pages")


def test_a_sparse_record_does_not_bridge_two_publications():
    records = [PAPER, copy(POSTER, id="poster", doi=""), copy(**NO_PLACE, **BARE)]
    assert deduplicate(records).merged_ids == [["paper", "copy"], ["poster"]]


def test_a_sparse_record_does_not_bridge_a_meeting_abstract_and_its_paper():
    bare = copy(journal="", doi="", **NO_PLACE)
    records = [PAPER, replace(bare, id="talk", fields={"type": "CONF"}), bare]
    assert deduplicate(records).merged_ids == [["paper", "copy"], ["talk"]]


def test_a_file_given_twice_adds_nothing_however_little_its_records_say(save):
    text = "title,year\nEditorial,2020\nEditorial,2020\nPain,\n"
    records = read_files([save(text, "a.csv"), save(text, "copy of a.csv")]).records
    assert deduplicate(records).merged_ids == [[f"a.csv:{n}", f"copy of a.csv:{n}"] for n in "123"]


def test_a_merge_keeps_the_fullest_text_and_every_source():
    sources = Source("a.ris", 1, 1), Source("b.csv", 4, 2)
    first = Record(1, TITLE.upper() + ".", "[No abstract available]", sources=sources[:1])
    second = copy(abstract="Short.", sources=sources[1:], fields={"keywords": ["a"], "AD": "x"})
    merged = merge([replace(first, fields={"keywords": "b"}), second])
    assert merged == copy(
        id=1, abstract="Short.", sources=sources, fields={"keywords": ["b", "a"], "AD": "x"}
    )
    assert merge([merged, second]) == merged


def decided(*choices):
    return [copy(imported=choice and ImportedDecision(choice, "ASReview")) for choice in choices]


@pytest.mark.parametrize(
    ("choices", "result"),
    [
        ((None, "exclude"), "exclude"),
        (("maybe", "include"), "include"),
        (("duplicate", "include"), "include"),
        (("duplicate", None), None),
        (("exclude", "include"), None),
        (("exclude", "maybe", "exclude"), None),
    ],
)
def test_imported_decisions_in_a_merge(choices, result):
    merged = merge(decided(*choices))
    assert (merged.imported and merged.imported.choice) == result


def test_a_disagreement_is_kept_and_a_later_exclude_does_not_settle_it():
    merged = merge([merge(decided("include", "exclude")), *decided("exclude")])
    assert merged.imported is None
    assert merged.fields["earlier_votes"] == ["ASReview: include", "ASReview: exclude"]


def test_disagreeing_label_columns_never_merge_into_an_exclude(read):
    table = f'title,abstract,label,verdict\n{TITLE},"{ABSTRACT}",0,0\n{TITLE},"{ABSTRACT}",1,1\n'
    (merged,) = deduplicate(read(table, label_column="verdict").records).records
    assert (merged.fields["label"], "verdict" in merged.fields) == ("1", False)


EVERY_KIND = [
    *SAME.values(),
    *(r for pair in (*DIFFERENT.values(), *UNRELATED.values()) for r in pair),
]
searches = st.lists(st.sampled_from(EVERY_KIND), max_size=12).map(
    lambda records: [replace(record, id=number) for number, record in enumerate(records)]
)


@given(searches)
def test_every_record_is_in_exactly_one_publication(records):
    result = deduplicate(records)
    assert sorted(n for ids in result.merged_ids for n in ids) == list(range(len(records)))
    assert [ids[0] for ids in result.merged_ids] == [record.id for record in result.records]


@given(searches, searches, st.booleans())
def test_adding_a_search_twice_adds_nothing(first, second, merging):
    existing, incoming = deduplicate(first).records, deduplicate(second).records
    for record, match in zip(incoming, match_existing(existing, incoming), strict=True):
        if match is None:
            existing.append(record)
        elif merging:
            existing[match] = merge([existing[match], record])
    assert None not in match_existing(existing, incoming)


def test_an_update_matches_copies_and_not_look_alikes():
    existing = [Record("empty"), Record("note", "Editorial"), PAPER]
    incoming = [SAME["abbreviations"], POSTER, Record(1), Record(2), Record(3, "Editorial")]
    assert match_existing(existing, incoming) == [2, None, 0, None, 1]
    (pair,) = doubtful_between(existing, [POSTER, Record(2)])
    assert (pair.first, pair.second) == (PAPER, POSTER)


def test_comparisons_grow_with_the_records_even_if_all_share_a_title_and_doi(monkeypatch):
    compared = []
    compare = clustering.compare
    monkeypatch.setattr(clustering, "compare", lambda *pair: compared.append(1) or compare(*pair))
    rng = random.Random(0)
    records = [
        copy(
            id=n,
            title="Reply",
            abstract="",
            authors=f"N{n // 2}, A.",
            pages=str(300 + n // 2),
            year=year,
        )
        for n in range(2000)
        for year in ["2021" if n % 2 else ""]
    ]
    rng.shuffle(records)
    assert len(deduplicate(records).records) == 1000
    assert len(compared) < 10 * len(records)


@pytest.mark.parametrize(
    ("marked", "kept", "comes_back"),
    [
        ([TITLE, f"{TITLE}: a trial"], [], [0]),
        ([TITLE, TITLE, TITLE], [], [0]),
        ([TITLE, TITLE], [TITLE], []),
        ([TITLE, TITLE], [TITLE.replace("Ginger", "Dexamethasone")], [0]),
        ([TITLE, "Tax law in Flanders"], [], []),
    ],
)
def test_the_last_copy_of_a_publication(marked, kept, comes_back):
    records = {key: Record(key, title) for key, title in enumerate(marked + kept)}
    assert list(last_copies(records, range(len(marked)))) == comes_back


def test_a_translated_copy_is_known_by_its_place():
    titles = ["Ingwer gegen Übelkeit", "[Ginger for nausea]"]
    records = {k: Record(k, title, volume="7", pages="12-19") for k, title in enumerate(titles)}
    assert list(last_copies(records, [0, 1])) == [0]
