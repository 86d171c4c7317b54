import json
from itertools import pairwise

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from litscreen.cli import main
from screeners.adapters.knowledge import load_adapters
from screeners.adapters.pico import SHIPPED_CONFIGURATION, PicoTagger
from screeners.adapters.tasks.recipe import Recipe
from screeners.adapters.tasks.tagging import read_corpus, score_tagging, train_tagging
from screeners.interface import Document
from tests.finetune import tiny

TRIAL = (
    "We randomly assigned 240 adults with type 2 diabetes to metformin or to placebo for 24 weeks. "
    "The primary outcome was the change in fasting blood glucose."
)


@pytest.fixture(scope="module")
def tagger(tiny_bert, tmp_path_factory):
    corpus = read_corpus(tiny.write_tagged(tmp_path_factory.mktemp("pico") / "tagged.jsonl"))
    return PicoTagger(
        train_tagging([corpus], Recipe("pfeiffer", tiny_bert, epochs=15, learning_rate=0.01))
    )


def found(tagger, title, abstract):
    (spans,) = tagger.spans([Document(title, abstract)])
    return [(abstract[span.start : span.end], span.label) for span in spans]


def test_offsets_are_code_points_of_the_abstract_and_the_title_is_left_out(tagger):
    spans = found(tagger, "sleep in adults", "🧪 \u200b \ud83e we gave\r\n\texercise in ADULTS")
    assert [span for span in spans if span[0].isascii()] == [("exercise", "I"), ("ADULTS", "P")]


def test_an_abstract_of_many_windows_is_tagged_to_its_end(tagger):
    spans = found(tagger, "", "we gave exercise and the placebo in " * 500)
    assert spans == [("exercise", "I"), ("placebo", "C")] * 500


@given(st.lists(st.builds(Document, st.text(), st.text() | st.just("adults (sleep)")), max_size=4))
def test_any_text_gives_ordered_spans_inside_the_abstract(tagger, documents):
    for document, spans in zip(documents, tagger.spans(documents), strict=True):
        assert all(0 <= span.start < span.end <= len(document.abstract) for span in spans)
        assert all(first.end <= second.start for first, second in pairwise(spans))


def test_the_command_finds_all_four_elements_and_keeps_every_record(tmp_path):
    rows = [
        {"id": 7, "title": "Metformin in type 2 diabetes: a randomised trial", "abstract": TRIAL},
        {"id": "empty", "title": "", "abstract": ""},
        {"id": "one word", "title": "", "abstract": "x" * 100_000},
    ]
    source, output = tiny.write_lines(tmp_path / "in.jsonl", rows), tmp_path / "out.jsonl"
    result = CliRunner().invoke(main, ["pico", str(source), "-o", str(output)])

    assert result.exit_code == 0, result.output
    trial, empty, one_word = map(json.loads, output.read_text().splitlines())
    assert (trial["id"], empty, one_word["id"]) == (7, {"id": "empty", "spans": []}, "one word")
    texts = {span["label"]: TRIAL[span["start"] : span["end"]] for span in trial["spans"]}
    for label, word in {"P": "diabetes", "I": "metformin", "C": "placebo", "O": "glucose"}.items():
        assert word in texts[label]


@pytest.mark.slow
def test_the_shipped_adapter_reaches_its_target_on_ebm_nlp(shared):
    corpus = read_corpus(shared / "knowledge" / "pico_ebm_nlp.test.jsonl.gz")
    assert score_tagging(load_adapters(None, SHIPPED_CONFIGURATION)[0], corpus)["mean F1"] >= 0.65
