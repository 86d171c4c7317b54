"""The reader without Label Studio: `rank --reader` against a stand-in."""

import csv
import json
import time

import pytest
from click.testing import CliRunner

from litscreen.cli import main
from litscreen.config import Config
from litscreen.demo.sample import QUESTION
from litscreen.reader import reading
from litscreen.reader.checklist import checked_checklist, suggested_checklist
from litscreen.records.writing import write_records
from litscreen.store import open_store
from screeners.interface import Question
from tests.support.backend import as_environment
from tests.support.language_model import TOKENS, StandIn, completion, record_in, reply
from tests.support.team import IS_INCLUDE, WITH_ABSTRACTS

RECORDS, KEY = WITH_ABSTRACTS[:12], "sk-a-secret-key"


@pytest.fixture
def server():
    with StandIn(title for title, label in IS_INCLUDE.items() if label) as server:
        yield server


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(reading, "BACKOFF", (0.01,) * len(reading.BACKOFF))


@pytest.fixture
def rank(server, tmp_path):
    write_records(tmp_path / "in.jsonl", RECORDS)

    def run(*options, **settings):
        files = [str(tmp_path / "in.jsonl"), "-o", str(tmp_path / "out.csv")]
        asked = ["--question", QUESTION, "--criteria", "Trials. Exclude rats.", "--model", "words"]
        environment = as_environment({**server.settings, "reader_key": KEY, **settings})
        environment |= {"OPENAI_API_KEY": "not ours", "OPENAI_ORG_ID": "not ours"}
        result = CliRunner().invoke(
            main, ["rank", *files, *asked, "--reader", *options], env=environment
        )
        assert KEY not in result.output and isinstance(result.exception, SystemExit | None)
        if result.exit_code:
            return result.output, []
        with (tmp_path / "out.csv").open(encoding="utf-8") as file:
            return result.output, list(csv.DictReader(file))

    return run


def test_each_record_is_read_once_and_only_its_own_words_are_quoted(server, rank):
    output, rows = rank()
    assert (
        f"go to stand-in at {server.url}/v1" in output and f"{12 * TOKENS:,} tokens just" in output
    )
    for row in rows:
        first, *others = row["reader_checklist"].splitlines()
        assert first.endswith(f"“{' '.join(row['abstract'].split()[:4]).rstrip('.')}”")
        assert others == ["? 2. Trials: unclear", "? 3. Is not excluded by “rats”: unclear"]
        assert float(row["reader_chance"]) == (0.9 if IS_INCLUDE[row["title"]] else 0.05)
    assert f"Bearer {KEY}" in server.calls[0].headers.values()
    assert "not ours" not in str(server.calls[0].headers)
    assert (rank()[1], len(server.calls)) == (rows, 12)
    rank("--criterion", "Adults")
    rank(reader_model="another")
    assert len(server.calls) == 36


def slow(request):
    time.sleep(1.5)


@pytest.mark.parametrize(
    "fault",
    [slow, lambda _: None, lambda _: reply({}, 429), lambda _: reply(b"Bad gateway", 502)],
    ids=["timeout", "cut off", "rate limit", "server error"],
)
def test_a_passing_fault_is_retried(server, rank, fault):
    server.faults = [fault] * 2
    _, rows = rank(reader_timeout=1)
    assert [bool(row["reader_chance"]) for row in rows] == [True] * 12 and len(server.calls) >= 14


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (reply({"error": {"message": f"Wrong key {KEY}"}}, 401), "refused the key"),
        (reply({"error": {"message": "Slow down"}}, 429), "rate limit"),
        (reply({"error": {"message": f"No such model for {KEY}"}}, 404), "No such model for <key>"),
        (reply({"error": "model 'm' not found"}, 404), "model 'm' not found"),
        (reply({}, 307, Location="/elsewhere"), "answered with 307"),
        (reply({"error": {"message": "No schemas here"}}, 400), "No schemas here"),
        (reply(b"<html>", **{"Content-Type": "text/html"}), "not in the form"),
        (reply({"choices": []}), "not in the form"),
        (completion("Sure! I would include it."), "not in the form"),
        (completion(json.dumps({"criteria": {}, "chance": 50})), "not in the form"),
    ],
)
def test_a_lasting_fault_is_reported_before_many_tokens_are_spent(server, rank, fault, cause):
    server.faults = [lambda _: fault] * 100
    assert cause in rank()[0]
    assert len(set(server.titles)) <= 8 and {call.path for call in server.calls} == {
        "/v1/chat/completions"
    }


def test_one_malformed_answer_costs_one_record_which_the_next_run_reads(server, rank):
    server.faults = [lambda _: completion('{"criteria": {"1": {"quo')]
    assert "read 11 of 12 records" in rank()[0]
    assert "read 12 of 12 records" in rank()[0] and len(server.calls) == 13


def test_a_model_that_refuses_the_usual_limits_gets_its_own(server, rank):
    def reasoning_model(request):
        if "max_tokens" in request or "temperature" in request:
            return reply({"error": {"message": "Unsupported", "param": "max_tokens"}}, 400)
        return server.answer(request) if request["max_completion_tokens"] else None

    server.faults = [reasoning_model] * 100
    assert "read 12 of 12 records" in rank()[0]


def test_the_cap_is_never_passed_and_the_likeliest_are_read_first(server, rank):
    output, rows = rank("--tokens", "4500")
    assert "cap on tokens is reached" in output and 0 < len(server.calls) < 12
    assert rows[0]["reader_chance"] and not rows[-1]["reader_chance"]


def test_nothing_is_sent_without_an_address(server, rank):
    assert "No language model is set up" in rank(reader_url="", reader_model="")[0]


def test_a_record_that_always_fails_holds_no_other_up(server, rank):
    def chokes(request):
        is_bad = record_in(request)["title"] == RECORDS[0].title
        return reply({"error": "Out of memory"}, 500) if is_bad else server.answer(request)

    server.faults = [chokes] * 100
    output, _ = rank()
    assert "read 11 of 12 records" in output and "Out of memory" in output


def test_timeouts_count_against_the_cap_and_the_cause_is_an_error(server, rank):
    server.faults = [slow] * 100
    output, rows = rank("--tokens", "4500", reader_timeout=0.2)
    assert "cap on tokens is reached" in output and not rows and len(server.calls) < 5


def test_no_retry_is_sent_once_the_reader_is_turned_off(server):
    server.faults = [lambda _: reply({}, 503)] * 100
    allowance = reading.Allowance(10**6, lambda _: None, lambda: not server.calls)
    documents = {record.title: record.document for record in RECORDS}
    list(
        reading.read_records(Config(**server.settings), open_store(), ("", 1), documents, allowance)
    )
    assert len(server.calls) == reading.AT_ONCE


def test_the_criteria_become_things_that_an_include_meets():
    criteria = (
        "Inclusion:\nPopulation\n- Adults (18 y; e.g. students)\nExclusion:\n1. Not in English\n"
        "Trials were excluded if short."
    )
    assert suggested_checklist(Question("Does it work?", criteria)) == (
        "It addresses the review question",
        "Adults (18 y; e.g. students)",
        "Is not excluded by “Not in English”",
        "Is not excluded by “Trials were excluded if short”",
    )


@pytest.mark.parametrize(("wanted", "unwanted"), [(11, 2), (1, 20), (15, 15)])
def test_a_long_list_of_criteria_loses_none(wanted, unwanted):
    lines = [f"Drug{n}x" for n in range(wanted)], [f"Animal{n}x" for n in range(unwanted)]
    criteria = "\n".join([*lines[0], "Exclusion criteria:", *lines[1]])
    checklist = checked_checklist(suggested_checklist(Question("Does it work?", criteria)))
    for names, rules_out in zip(lines, (False, True), strict=True):
        text = " ".join(item for item in checklist if item.startswith("Is not") == rules_out)
        assert all(name in text for name in names)
