import csv

import numpy as np
import pytest
from click.testing import CliRunner

from litscreen.cli import main
from screeners import load_screener
from screeners.errors import ScreeningError
from screeners.interface import Document, Opinions, Question
from screeners.metrics import auc

SIZE = 400
CHANCE = np.random.default_rng(0)
WORDS = [f"{a}{b}ol" for a in ("ben", "cor", "dal", "fen", "gal", "hex") for b in "bcdfgklmnprt"]
DOCUMENTS = [Document(" ".join(CHANCE.choice(WORDS, 5)), "") for _ in range(SIZE)]
LABELS = CHANCE.random(SIZE) < 0.25
"""The texts say nothing about these."""
TRUE, NONE = np.where(LABELS, 0.8, 0.2)[:, None], np.empty((SIZE, 0))
DECIDED = dict(enumerate(LABELS[:100].tolist()))


@pytest.fixture(scope="module")
def ranker():
    return load_screener("words").prepare(Question("Does it work?"), DOCUMENTS, None)


@pytest.mark.parametrize(
    "opinions",
    [Opinions(TRUE, NONE), Opinions(1 - TRUE, NONE), Opinions(NONE, np.sign(TRUE - 0.5))],
    ids=["chances", "reversed chances", "a criterion"],
)
def test_decisions_settle_the_weight_of_an_opinion(ranker, opinions):
    before = ranker.rank(DECIDED).scores
    informed = ranker.with_opinions(opinions)
    assert auc(LABELS[100:], informed.rank(DECIDED).scores[100:]) > 0.8
    assert auc(LABELS[100:], before[100:]) < 0.65
    assert np.array_equal(ranker.rank(DECIDED).scores, before)
    assert informed.scorer().probabilities(DOCUMENTS[:1], None).shape == (1,)


def test_a_record_that_was_not_read_stands_between_those_that_were(ranker):
    unread = np.arange(SIZE) >= 300
    opinions = Opinions(np.where(unread[:, None], np.nan, TRUE), NONE)
    scores = ranker.with_opinions(opinions).rank(DECIDED).scores
    assert abs(scores[unread].mean() - scores[100:300].mean()) < 0.25 * scores[100:300].std()


def test_no_opinions_yet_change_nothing_and_wrong_ones_are_refused(ranker):
    nothing = Opinions(np.full((SIZE, 1), np.nan), np.full((SIZE, 3), np.nan))
    scores = ranker.with_opinions(nothing).rank(DECIDED).scores
    assert scores == pytest.approx(ranker.rank(DECIDED).scores, abs=1e-3)
    for wrong in (Opinions(100 * TRUE, NONE), Opinions(TRUE[1:], NONE)):
        with pytest.raises(ScreeningError):
            ranker.with_opinions(wrong)


def simulate(folder, cells, *options):
    with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
        rows = zip((d.title for d in DOCUMENTS), LABELS.astype(int), cells, strict=True)
        csv.writer(file).writerows([("title", "label", "Other tool"), *rows])
    files = [str(folder / "in.csv"), "-o", str(folder / "out.csv")]
    asked = ["--question", "Does it work?", "--model", "words", "--score-column", "other tool"]
    return CliRunner().invoke(main, ["simulate", *files, *asked, *options]).output


def test_a_score_column_takes_the_same_path_however_its_numbers_are_written(tmp_path):
    forms = [("0.8", "0.2"), ("0,8", ".2"), ("80%", "2E-1"), ("0.8", ""), ("1.00E+00", "#N/A")]
    cells = [forms[row % 5][not label] for row, label in enumerate(LABELS)]
    assert "Loss 0.0" in simulate(tmp_path, cells)
    assert "has '85' in the column" in simulate(tmp_path, ["85", *cells[1:]])
    assert "No file has values" in simulate(tmp_path, [""] * SIZE)
    empirical = ("--votes", "a,b", "--stopping-rule", "estimate")
    assert "has not been shown to hold" in simulate(tmp_path, cells, *empirical)


def test_ranking_keeps_a_score_column_that_has_the_name_of_its_own(tmp_path):
    (tmp_path / "in.csv").write_text("title,score\nWalking and mood,0.25\nSteel bridges,\n")
    files = [str(tmp_path / "in.csv"), "-o", str(tmp_path / "out.csv")]
    asked = ["--question", "Does walking lift mood?", "--model", "words", "--score-column", "score"]
    CliRunner().invoke(main, ["rank", *files, *asked])
    with (tmp_path / "out.csv").open(encoding="utf-8") as file:
        assert [row["given_score"] for row in csv.DictReader(file)] == ["0.25", ""]
