import csv

import pytest
from click.testing import CliRunner

from litscreen.cli import main
from litscreen.demo.sample import QUESTION, sample_review

SAMPLE = sample_review(900)
MISSED = [name for name, label in SAMPLE.labels.items() if label][::6]


def rows():
    """The first reviewer misses every sixth include."""
    return [
        {"id": r.id, "title": r.title, "abstract": r.abstract, "label": label}
        | {"A": int(label and r.id not in MISSED), "B": label}
        for r in SAMPLE.records
        for label in [int(SAMPLE.labels[r.id])]
    ]


def simulate(folder, table, votes="A,B"):
    with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(table[0]))
        writer.writeheader()
        writer.writerows(table)
    options = ["--question", QUESTION, "--model", "words", "--votes", votes]
    files = [str(folder / "in.csv"), "-o", str(folder / "out.csv")]
    result = CliRunner().invoke(main, ["simulate", *files, *options])
    if result.exit_code:
        return result.output
    with (folder / "out.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_misses_are_found_and_no_vote_is_looked_at_unasked(tmp_path):
    table = rows()
    written = simulate(tmp_path, table)
    readings = [int(row["readings"]) for row in written]
    assert set(readings) == {0, 1, 2} and sum(readings) < 1.1 * len(table)
    assert all(row["readings"] == "2" for row in written if row["decision"] == "1")
    assert {str(name) for name in MISSED} <= {
        row["id"] for row in written if row["decision"] == "1"
    }

    for row, times in zip(table, readings, strict=True):
        is_settled = times == 2 and row["A"] != row["B"]
        row.update(dict.fromkeys([*("A", "B")[times:], *([] if is_settled else ["label"])], "?"))
    assert simulate(tmp_path, table) == written


@pytest.mark.parametrize(
    ("votes", "cause"),
    [("A", "two different columns"), ("A,C", "no column C"), ("A,B", "column A needs a 1 or a 0")],
)
def test_a_missing_column_or_vote_is_named(tmp_path, votes, cause):
    table = rows()[:30]
    table[3]["A"] = "" if votes == "A,B" else table[3]["A"]
    assert cause in simulate(tmp_path, table, votes)
