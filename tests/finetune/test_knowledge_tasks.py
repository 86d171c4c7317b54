import gzip
import json

import pytest
from click.testing import CliRunner

from litscreen.cli import main
from screeners.adapters.knowledge import KnowledgeAdapter, load_adapters
from screeners.adapters.screener import AdapterScreener
from screeners.adapters.settings import CONFIGURATIONS, FineTuneSettings
from screeners.adapters.tasks.answering import read_bioasq
from screeners.adapters.tasks.catalogue import read_task
from screeners.adapters.tasks.recipe import Recipe
from screeners.interface import Document
from tests.finetune import tiny

ANSWERS = ["yes", "no"] * 12


def bioasq_question(answer):
    snippets = [{"text": "An invented snippet."}, {"text": f"{answer} {answer} {answer}"}]
    return {"type": "yesno", "body": "Is it so?", "exact_answer": answer, "snippets": snippets}


@pytest.fixture
def train(tmp_path, tiny_bert):
    def run(knowledge, *options, configuration="pfeiffer"):
        arguments = ["train", "adapter", knowledge, *options, "-o", tmp_path / "adapters"]
        arguments += ["--backbone", tiny_bert]
        arguments += ["--configuration", configuration] if configuration else []
        return CliRunner().invoke(main, [str(argument) for argument in arguments])

    return run


@pytest.fixture
def bioasq(tmp_path):
    factoid = {"type": "factoid", "body": "Which?", "exact_answer": [["this"]], "snippets": []}
    path = tmp_path / "invented-bioasq.json"
    path.write_text(json.dumps({"questions": [factoid, *map(bioasq_question, ANSWERS)]}))
    return path


@pytest.fixture
def reviews(tmp_path):
    index = {name: {"question": "Invented?"} for name in "abc"}
    index["a"]["shares_records_with"] = ["b"]
    folder = tmp_path / "reviews"
    folder.mkdir()
    (folder / "index.json").write_text(json.dumps(index))
    for name in index:
        rows = [
            {"id": number, "title": document.title, "abstract": "", "label": int(label)}
            for number, (document, label) in enumerate(
                zip(tiny.DOCUMENTS, tiny.LABELS, strict=True)
            )
        ]
        with gzip.open(folder / f"{name}.jsonl.gz", "wt") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows[:80])
    return folder


def test_bioasq_trains_in_all_three_configurations(tmp_path, train, bioasq):
    assert len(read_bioasq(bioasq)) == len(ANSWERS)
    result = train("bioasq", bioasq, "--test", bioasq, "--epochs", 12, configuration=None)

    assert result.output.count("accuracy 1.000, majority accuracy 0.500") == 3, result.output
    for configuration in CONFIGURATIONS:
        (adapter,) = load_adapters(str(tmp_path / "adapters"), configuration)
        assert adapter.knowledge == "bioasq"


def test_pubmedqa_trains(tmp_path, train):
    rows = [
        {"question": "Is it?", "context": f"{answer} " * 500, "answer": answer}
        for answer in ANSWERS
    ]
    path = tiny.write_lines(tmp_path / "invented.jsonl", rows)
    assert "accuracy 1.000," in train("pubmedqa", path, "--test", path, "--epochs", 8).output


def test_pico_learns_comparators_from_the_corpus_that_has_them(tmp_path, train):
    with_comparators = tiny.write_tagged(tmp_path / "with.jsonl")
    without = tiny.write_tagged(tmp_path / "without.jsonl", tiny.TAG_OF_WORD | {"placebo": "I"})
    tests = ["--test", with_comparators, "--test", without]
    output = train("pico", without, "--sparse", with_comparators, *tests).output

    assert "with.jsonl: P F1 1.000, I F1 1.000, C F1 1.000, O F1 1.000" in output
    assert "without.jsonl: P F1 1.000, I F1 1.000, O F1 1.000" in output
    assert "C F1 0.000" in train("pico", without, *tests).output


def test_screening_learns_and_leaves_overlapping_reviews_out(tmp_path, train, reviews):
    kept = read_task("screening", [reviews], without=["a"]).train.args[0]
    assert [review.name for review in kept] == ["c"]

    output = train("screening", reviews, "--without", "a", "--epochs", 20).stdout
    trained, bare = (float(part.split()[-1]) for part in output.splitlines()[-1].split(","))
    assert trained < bare
    path = tmp_path / "adapters" / "screening-pfeiffer.safetensors"
    assert KnowledgeAdapter.load(path).shape == "2 layers of width 128"


@pytest.mark.parametrize(
    ("knowledge", "content", "expected"),
    [
        ("pico", '{"tokens": ["a"], "tags": ["N"]}\n{"tokens": ["a"], "tags": []}', "example 2"),
        ("pico", '{"tokens": ["a"], "tags": ["B-POP"]}', "of P, I, C, O or N"),
        ("pico", '{"tokens": [], "tags": []}', "no tagged word"),
        ("pubmedqa", '{"question": "a", "context": null, "answer": "yes"}', "example 1"),
        ("pubmedqa", "", "is empty"),
        ("bioasq", "[]", "not a BioASQ Task B file"),
        ("bioasq", '{"questions": []}', "no question of type"),
        ("screening", "{}", "bad.json"),
    ],
)
def test_bad_training_data_is_named_and_nothing_is_written(
    tmp_path, train, knowledge, content, expected
):
    path = tmp_path / "bad.json"
    path.write_text(content)
    result = train(knowledge, path)
    assert result.exit_code == 1
    assert expected in result.output
    assert not (tmp_path / "adapters").exists()


@pytest.mark.slow
def test_an_adapter_trained_on_one_bert_base_is_fused_in_another(tmp_path, bioasq):
    recipe = Recipe("compacter", "google-bert/bert-base-uncased", epochs=1)
    read_task("bioasq", [bioasq]).train(recipe, None).save(tmp_path)
    settings = FineTuneSettings(
        configuration="compacter", backbone="google-bert/bert-base-cased", adapters=str(tmp_path)
    )
    screener = AdapterScreener(settings)
    frozen = screener.freeze([Document(title, "") for title in ["Exercise", "Sleep"] * 4])
    screener.fit(frozen, [True, False] * 4)
    assert (screener.score(frozen) > 0).tolist() == [True, False] * 4
