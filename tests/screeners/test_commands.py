import csv
import json
import shutil
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from litscreen.cli import main, ranking, reviews
from screeners.errors import ScreeningError
from screeners.stopping import first_stop

ASKED = ["--question", "Does colchicine help in gout?"]
BY_WORDS = [*ASKED, "--model", "words"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, fails=False, stream="output"):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return getattr(result, stream)


def rows_of(path):
    with open(path, newline="") as file:  # noqa: PTH123
        return list(csv.DictReader(file))


def test_rank_writes_every_record_best_first(review_folder):
    output = run("rank", review_folder / "gout.csv", *ASKED, "-o", "out.csv")
    rows = rows_of("out.csv")
    scores = [float(row["score"]) for row in rows]
    assert sorted(row["id"] for row in rows) == sorted(f"r{n}" for n in range(80))
    assert scores == sorted(scores, reverse=True)
    assert "colchicine" in rows[0]["title"]
    assert "Question: 5 words" in output


def test_rank_reads_a_label_column_only_when_told(review_folder, tmp_path):
    source = (review_folder / "gout.csv").read_text()
    (tmp_path / "renamed.csv").write_text(source.replace("label", "shelf", 1))
    run("rank", "renamed.csv", *BY_WORDS, "-o", "blind.csv")
    run("rank", review_folder / "gout.csv", *BY_WORDS, "-o", "plain.csv")
    output = run("rank", "renamed.csv", *BY_WORDS, "--label-column", "shelf", "-o", "taught.csv")
    blind, plain, taught = (
        [r["score"] for r in rows_of(f"{n}.csv")] for n in ("blind", "plain", "taught")
    )
    assert blind == plain != taught
    assert "Learning from 80 decisions" in output


def test_a_long_encoding_is_preceded_by_a_ranking_by_words(review_folder, monkeypatch):
    def interrupted(*arguments):
        raise ScreeningError("Interrupted.")

    monkeypatch.setattr(ranking, "LONG_WAIT", 10)
    monkeypatch.setattr(reviews, "encode_with_cache", interrupted)
    assert "by words" in run(
        "rank", review_folder / "gout.csv", *ASKED, "-o", "out.csv", fails=True
    )
    assert len(rows_of("out.csv")) == 80


def test_simulate_puts_the_known_first_and_marks_the_stop(review_folder):
    run("simulate", review_folder / "gout.csv", *BY_WORDS, "--known", "r7, r2", "-o", "out.csv")
    rows = rows_of("out.csv")
    assert [row["id"] for row in rows[:2]] == ["r7", "r2"]
    assert len({row["id"] for row in rows}) == len(rows) == 80
    stop = first_stop([row["label"] == "1" for row in rows[2:]], 78)
    assert [n for n, row in enumerate(rows[2:], 1) if row["stop"] == "1"] == [stop]


def test_simulate_names_what_is_wrong(review_folder, tmp_path):
    options = [*BY_WORDS, "-o", "out.csv"]
    assert "r999" in run(
        "simulate", review_folder / "gout.csv", *options, "--known", "r999", fails=True
    )
    (tmp_path / "open.csv").write_text("id,title,label\na,Gout,1\nb,Rats,\n")
    assert "the id b" in run("simulate", "open.csv", *options, fails=True)
    assert not (tmp_path / "out.csv").exists()


def test_a_trained_screener_ranks_and_is_measured_only_on_unseen_reviews(review_folder):
    run(
        "train",
        "screener",
        review_folder,
        "--strategy",
        "pico-match",
        "--without",
        "gout",
        "-o",
        "own",
    )
    run("rank", review_folder / "gout.csv", *ASKED, "--model", "own", "-o", "out.csv")
    assert "colchicine" in rows_of("out.csv")[0]["title"]
    assert "asthma" in run("evaluate", review_folder, "--model", "own", "--review", "asthma")
    assert "learnt from migraine" in run("evaluate", review_folder, "--model", "own", fails=True)


def test_evaluate_prints_writes_and_draws(review_folder):
    strategies = ["--strategy", "words", "--strategy", "text-match", "--learner", "svm"]
    output = run(
        "evaluate", review_folder, *strategies, "--core", "-o", "table.csv", stream="stdout"
    )
    assert output.split()[1:7] == ["AUC", "AccBot50%", "AccTop50", "Included", "Loss", "WSS@95"]
    rows = rows_of("table.csv")
    assert [row["review"] for row in rows] == ["angina", "asthma", "migraine"] * 2
    mean = next(line for line in output.splitlines() if line.startswith("Mean")).split()[1]
    assert float(mean) == pytest.approx(sum(float(row["AUC"]) for row in rows[:3]) / 3, abs=1e-3)
    assert len(ElementTree.parse("recall-curves.svg").findall(".//{*}polyline")) == 2 * (3 + 1)


@pytest.mark.parametrize(
    ("index", "message"),
    [
        ("[", "Cannot read"),
        ([], "should hold"),
        ({"gout": {}}, "review gout: The review question is empty"),
        ({"gout": {"question": "Gout?", "criteria": ["a"]}}, "review gout"),
        ({"flu": {"question": "Flu?"}}, "flu.*"),
    ],
)
def test_a_bad_index_is_named(review_folder, tmp_path, index, message):
    shutil.copytree(review_folder, "reviews")
    (tmp_path / "reviews/index.json").write_text(index if index == "[" else json.dumps(index))
    assert message in run("train", "screener", "reviews", "-o", "own", fails=True)
    assert not (tmp_path / "own").exists()
