"""`convert` and `dedupe`, and the writers behind them."""

import csv
import json

import numpy as np
import pytest
from click.testing import CliRunner

from litscreen.cli import main
from litscreen.records.record import Record
from litscreen.records.writing import write_records, write_table
from screeners.errors import ScreeningError
from tests.records import samples


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_convert_keeps_order_ids_and_duplicates(save, tmp_path):
    own = save('{"id": 5, "title": "", "abstract": "", "label": 1}', "own.jsonl")
    pubmed, output = save(samples.MEDLINE, "pubmed.txt"), tmp_path / "out.jsonl"
    result = run("convert", own, pubmed, save(samples.RIS, "a.ris"), "-o", output)
    assert "pubmed.txt: 2 records, 1 without an abstract" in result.output
    assert [row["id"] for row in lines(output)] == [5, "101", "102", "a.ris:1", "a.ris:2"]
    assert lines(output)[0] == {"id": 5, "title": "", "abstract": "", "label": 1}


def test_dedupe_lists_merged_ids_and_doubtful_pairs(save, tmp_path):
    poster = save(json.dumps({"id": 9, "title": samples.TITLE}), "poster.jsonl")
    files = save(samples.MEDLINE, "pubmed.txt"), save(samples.RIS, "a.ris"), poster
    output, pairs = tmp_path / "out.jsonl", tmp_path / "pairs.csv"
    assert "101 and 9, 'Ginger" in run("dedupe", *files, "-o", output).output
    merged_ids = [row["merged_ids"] for row in lines(output)]
    assert merged_ids == [["101", "a.ris:1"], ["102"], ["a.ris:2"], [9]]
    run("dedupe", *files, "-o", output, "--doubtful", pairs)
    with pairs.open(encoding="utf-8-sig", newline="") as file:
        assert ("101", "9") in [(row["id_1"], row["id_2"]) for row in csv.DictReader(file)]


@pytest.mark.parametrize("command", ["convert", "dedupe"])
def test_nothing_is_overwritten_after_a_refusal(save, tmp_path, command):
    good, output = save(samples.RIS, "good.ris"), save("earlier", "out.csv")
    for arguments, message in [
        ((good, save("{", "bad.txt"), "-o", output), "Cannot read"),
        ((good, "-o", good), "is also an input file"),
        ((good, "-o", tmp_path / "out.doc"), "End its name in one of .jsonl"),
        ((good, "-o", tmp_path / "none" / "out.csv"), "does not exist"),
    ]:
        result = run(command, *arguments)
        assert (result.exit_code, message in result.output) == (1, True)
    assert (good.read_bytes(), output.read_text()) == (samples.RIS.encode(), "earlier")


def test_a_failed_write_leaves_the_earlier_file_and_no_draft(save, tmp_path):
    output = save("earlier", "out.xlsx")
    with pytest.raises(ScreeningError, match="more than a workbook can hold"):
        write_table(output, [str(number) for number in range(20_000)], [])
    assert [path.read_text() for path in tmp_path.glob("*") if path.is_file()] == ["earlier"]


def test_extra_columns_follow_the_id_and_numbers_stay_numbers(tmp_path):
    record = Record(1, "-5 °C", fields={"score": "old"})
    write_records(tmp_path / "out.csv", [record], [{"score": np.float32(-0.5)}])
    assert (tmp_path / "out.csv").read_bytes().decode() == (
        "id,score,title,abstract\r\n1,-0.5,'-5 °C,\r\n"
    )
