"""Decisions get out, and back in."""

import csv
import json
import os
import subprocess
from dataclasses import replace

import pytest

from litscreen.records.reading import read_files
from litscreen.records.record import ImportedDecision, Record, Source
from litscreen.report import export
from litscreen.report.export import export_by_decision, export_state
from tests.finishing.reviews import Review

NOTE = '=Not "ASReview_relevant";\n<b>ask</b>'


RAYYAN = ImportedDecision("exclude", "Rayyan", ("wrong drug",))
CASES = {
    # id: the two votes, imported decision, what is imported again, ASReview's label
    "included": ("include maybe", None, "include", 1),
    "maybe": ("maybe maybe", None, "maybe", 1),
    "excluded": ("exclude exclude", None, "exclude", 0),
    "duplicate": ("duplicate duplicate", None, "duplicate", None),
    "conflict": ("include exclude", None, None, None),
    "settled": ("include exclude", None, "include", 1),
    "half read": ("exclude skip", None, None, None),
    "unread": ("", None, None, None),
    "imported": ("", RAYYAN, "exclude", 0),
    "overruled": ("include include", RAYYAN, "include", 1),
    "being overruled": ("include skip", RAYYAN, None, None),
}


def screened():
    review = Review(reviewers=2)
    for task, (name, (votes, imported, _, _)) in enumerate(CASES.items(), 1):
        record = Record(
            name,
            f"Title {task}",
            "Très long. " * (20_000 if name == "unread" else 1) + "End.",
            "Müller, A.; Okafor, B.",
            "2021" if task % 2 else "",
            # Columns that ASReview would take for the decision.
            fields={"AD": "A hospital", "label": "0", "Included": "no"},
            sources=(Source("a.ris", task, name),),
            imported=imported,
        )
        review.add_records([record])
        review.probabilities[task] = 0.25
        for reviewer, choice in zip("ab", votes.split(), strict=False):
            form = {"reasons": ("Off topic",), "note": NOTE} if votes.startswith("exclude") else {}
            review.vote(task, choice, f"{reviewer}@example.org", **form)
        if name == "settled":
            review.settle(task, "include", "c@example.org")
    return review.state


STATE = screened()


def exported(path):
    export_state(STATE, path)
    return path


@pytest.mark.parametrize("extension", ["ris", "csv", "xlsx", "jsonl"])
def test_export_then_import_keeps_every_decision(tmp_path, extension):
    records = {r.id: r for r in read_files([exported(tmp_path / f"out.{extension}")]).records}
    found = {name: record.imported and record.imported.choice for name, record in records.items()}
    assert found == {name: case[2] for name, case in CASES.items()}
    assert records["excluded"].imported == ImportedDecision(
        "exclude", "litscreen", ("Off topic",), NOTE
    )
    assert records["imported"].imported == RAYYAN
    votes = str(records["conflict"].fields["earlier_votes"])
    assert "a@example.org at 2026-03-01T00:00:26Z: include" in votes
    assert "b@example.org at 2026-03-01T00:00:28Z: exclude" in votes
    for entry in STATE.entries:
        record = records[entry.record.id]
        for name in ("title", "abstract", "authors", "journal", "keywords"):
            assert getattr(record, name) == getattr(entry.record, name)
        assert record.fields["AD"] == "A hospital"


def test_a_table_has_each_reviewer_the_final_decision_score_and_time(tmp_path):
    with exported(tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    settled = rows["settled"]
    assert [settled[f"litscreen_vote ({name}@example.org)"] for name in "ab"] == [
        "include",
        "exclude",
    ]
    assert settled["litscreen_settled_by"] == "c@example.org"
    assert (settled["litscreen_decision"], settled["litscreen_score"]) == ("include", "0.25")
    assert settled["litscreen_time"] == "2026-03-01T00:00:34Z"
    assert settled["litscreen_sources"] == "a.ris #6"
    assert rows["excluded"]["litscreen_notes"] == "'" + NOTE
    assert rows["overruled"]["litscreen_votes"].startswith("Rayyan: exclude (wrong drug); a@")
    labels = [
        int(row["asreview_label"]) if row["asreview_label"] else None for row in rows.values()
    ]
    assert labels == [case[3] for case in CASES.values()]


def test_ris_shows_the_decision_as_a_tag_and_as_the_first_note(tmp_path):
    first = exported(tmp_path / "out.ris").read_text(encoding="utf-8").split("\n\n")[0].split("\n")
    assert "KW  - litscreen: include" in first
    notes = [line for line in first if line.startswith("N1")]
    assert notes[:2] == ["N1  - ASReview_relevant", 'N1  - litscreen_decision: "include"']


@pytest.mark.parametrize("extension", ["ris", "csv", "xlsx"])
def test_asreview_reads_the_same_decisions(tmp_path, extension):
    python = os.environ.get("ASREVIEW_PYTHON") or pytest.skip(
        "set ASREVIEW_PYTHON to a Python that has asreview 3.0.8"
    )
    script = (
        "import json, sys; from asreview.data.loader import load_records; "
        "print(json.dumps([[r.title, r.included] for r in load_records(sys.argv[1], 'ours')]))"
    )
    path = exported(tmp_path / f"out.{extension}")
    output = subprocess.check_output([python, "-c", script, path], text=True)
    assert json.loads(output) == [[f"Title {n}", c[3]] for n, c in enumerate(CASES.values(), 1)]


def test_one_file_for_each_decision(tmp_path):
    written = export_by_decision(STATE, tmp_path / "out.ris")
    assert {path.name: [r.id for r in read_files([path]).records] for path in written} == {
        "out-include.ris": ["included", "settled", "overruled"],
        "out-maybe.ris": ["maybe"],
        "out-exclude.ris": ["excluded", "imported"],
        "out-duplicate.ris": ["duplicate"],
        "out-undecided.ris": ["conflict", "half read", "unread", "being overruled"],
    }


def test_files_are_split_at_covidences_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "COVIDENCE_RECORDS", 2)
    monkeypatch.setattr(export, "COVIDENCE_BYTES", 100_000)
    written = export_by_decision(STATE, tmp_path / "out.ris")
    assert {path.name: count for path, count in written.items() if "part" in path.name} == {
        "out-include-part2.ris": 1,
        "out-undecided-part2.ris": 1,
        "out-undecided-part3.ris": 1,
    }
    assert sorted(record.id for record in read_files(written).records) == sorted(CASES)


def test_a_file_from_an_earlier_export_does_not_keep_old_decisions(tmp_path):
    export_by_decision(STATE, tmp_path / "out.ris")
    (tmp_path / "out-notes.ris").write_text("mine")
    export_by_decision(replace(STATE, entries=STATE.entries[:1]), tmp_path / "out.ris")
    filled = sorted(path.name for path in tmp_path.glob("*.ris") if path.stat().st_size)
    assert filled == ["out-include.ris", "out-notes.ris"]
