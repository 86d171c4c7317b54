"""Decisions that come in with a file."""

import pytest

from litscreen.records.record import ImportedDecision
from screeners.errors import ScreeningError
from tests.records.samples import ris


def choices(reading):
    return [record.imported and record.imported.choice for record in reading.records]


@pytest.mark.parametrize(
    ("lines", "choice"),
    [
        (["N1  - ASReview_relevant"], "include"),
        (["N1  - Seen. ASReview_irrelevant. Twice."], "exclude"),
        (["N1  - ASReview_not_seen"], None),
        (["N1  - <p>ASReview_relevant</p>"], "include"),
        (["N1  - Mine", "ASReview_irrelevant"], "exclude"),
        (["LB  - 1"], None),
        (["AB  - We tagged them ASReview_relevant."], None),
        (['N1  - RAYYAN-INCLUSION: {"A"=>"Maybe"}'], "maybe"),
        (['N1  - RAYYAN-INCLUSION: {"A"=>"Maybe", "B"=>"Included"}'], "include"),
        (['N1  - RAYYAN-INCLUSION: {"A" => "Excluded", "B" => "Excluded"}'], "exclude"),
        (["N1  - <p>RAYYAN-INCLUSION: {&quot;A&quot;=&gt;&quot;Included&quot;}</p>"], "include"),
        (["KW  - litscreen: maybe"], "maybe"),
        (["N1  - <p>litscreen_decision: &quot;duplicate&quot;</p>"], "duplicate"),
    ],
)
def test_decisions_in_ris(read, lines, choice):
    assert choices(read(ris("TI  - One", *lines))) == [choice]


def test_rayyan_reasons_come_in_and_other_notes_stay(read):
    note = (
        'Cited by: 3 | RAYYAN-INCLUSION: {"A"=>"Excluded"} | RAYYAN-LABELS: adults'
        " | RAYYAN-EXCLUSION-REASONS: wrong drug,wrong outcome"
    )
    (record,) = read(ris("TI  - One", f"N1  - {note}")).records
    assert record.imported == ImportedDecision("exclude", "Rayyan", ("wrong drug", "wrong outcome"))
    assert record.fields["notes"] == ["Cited by: 3 RAYYAN-LABELS: adults"]


def test_a_rayyan_conflict_is_screened_again_and_its_votes_kept(read):
    reading = read(ris("TI  - One", 'N1  - RAYYAN-INCLUSION: {"A"=>"Excluded", "B"=>"Maybe"}'))
    assert choices(reading) == [None]
    votes = reading.records[0].fields["earlier_votes"]
    assert votes == ["A in Rayyan: exclude", "B in Rayyan: maybe"]
    assert "1 with unsettled votes" in str(reading.summaries[0])


def test_asreview_label_outranks_included(read):
    table = "title,included,asreview_label,asreview_note\nA,0,1.0,Good\nB,0,,\nC,,,\nD,-1,,\n"
    reading = read(table)
    assert choices(reading) == ["include", "exclude", None, None]
    assert reading.records[0].imported == ImportedDecision("include", "ASReview", note="Good")


def test_a_decision_made_in_asreview_on_our_export_comes_back(read):
    table = "title,litscreen_decision,asreview_label\nA,unread,1\nB,maybe,1\nC,exclude,1\n"
    assert choices(read(table)) == ["include", "maybe", None]


def test_a_plain_label_column_counts_only_when_named(read):
    table = "title,Label\nA,1\nB,0\nC,\nD,Maybe\n"
    assert choices(read(table)) == [None] * 4
    assert read(table).records[0].fields == {"label": "1"}
    assert choices(read(table, label_column="label")) == ["include", "exclude", None, "maybe"]


def test_any_column_can_be_named_in_any_case(read):
    reading = read('{"title": "A", "My verdict": true}', label_column="my VERDICT")
    assert reading.records[0].imported == ImportedDecision("include", "column My verdict")


def test_a_named_column_that_is_absent_or_holds_something_else_is_refused(read):
    with pytest.raises(ScreeningError, match=r"named 'verdict'\. The other columns are: label"):
        read("title,label\nA,1\n", label_column="verdict")
    with pytest.raises(ScreeningError, match="line 2: '2' in the column label"):
        read("title,label\nA,2\n", label_column="label")


@pytest.mark.parametrize("label_column", [None, "consensus"])
def test_abstrackrs_consensus(read, label_column):
    table = "(Internal) ID,title,Consensus\n1,A,1\n2,B,-1\n3,C,0\n4,D,o\n5,E,x\n"
    reading = read(table, label_column=label_column)
    assert choices(reading) == ["include", "exclude", "maybe", None, None]


def test_minus_one_excludes_nothing_where_it_may_mean_unread(read):
    reading = read("title,label\nA,1\nB,-1\n", label_column="label")
    assert choices(reading) == ["include", None]
    assert "column label: read -1 as undecided" in str(reading.summaries[0])


@pytest.mark.parametrize("votes", [r'\{"A"={\textgreater}"Excluded"\}', '{"A"=&gt;"Excluded"}'])
def test_rayyans_votes_after_a_reference_manager_has_escaped_them(read, votes):
    entry = "@article{k,\ntitle={One},\nannote={RAYYAN-INCLUSION: " + votes + "}\n}"
    assert choices(read(entry)) == ["exclude"]


def test_eppi_reviewers_flags_count_once_something_is_excluded(read):
    reading = read("Included,Title\nI,A\nE,B\nD,C\n")
    assert choices(reading) == ["include", "exclude", None]
    assert reading.records[0].fields == {}
    assert choices(read("I/E/D/S flag,Title\nE,A\nS,B\n")) == ["exclude", None]
    unscreened = "Included,Title\nI,A\nI,B\n"
    assert choices(read(unscreened)) == [None, None]
    assert choices(read(unscreened, label_column="included")) == ["include", "include"]
