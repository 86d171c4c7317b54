import json
from dataclasses import asdict, replace

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from scipy.special import expit

from screeners.adapters import finetuning
from screeners.adapters.finetuning import fine_tune
from screeners.adapters.head import fit_head
from screeners.adapters.screener import WEIGHTS_FILE, AdapterScreener
from screeners.adapters.settings import METHODS, FineTuneSettings
from screeners.errors import ScreeningError
from screeners.interface import Document, Ranking
from screeners.metrics import auc
from tests.finetune import tiny

# One word decides, which even a backbone that was never pretrained can learn.
LABELS = np.arange(200) % 3 == 0
DOCUMENTS = [
    Document("exercise exercise" if label else "sleep sleep", document.title[:40])
    for label, document in zip(LABELS, tiny.DOCUMENTS, strict=True)
]
DECISIONS = dict(enumerate(LABELS[:120].tolist()))
FIRST_KNOWLEDGE_DIGEST = "52fb952e5a7074a11371eff1bba7a296e89b"
"""Saved versions hold it, so the shipped Pfeiffer adapters may not change."""


class FixedRanker:
    def __init__(self, scores):
        self.scores, self.taught = scores, []

    def rank(self, labels):
        self.taught.append(dict(labels))
        return Ranking(self.scores, expit(self.scores))


def guessing():
    return FixedRanker(np.random.default_rng(0).random(len(LABELS)))


@pytest.fixture
def screener(tiny_settings):
    return AdapterScreener(FineTuneSettings(**tiny_settings))


@pytest.mark.parametrize("method", METHODS)
def test_each_method_learns_changes_only_its_own_weights_and_survives_saving(
    tmp_path, tiny_settings, method
):
    screener = AdapterScreener(FineTuneSettings(method=method, **tiny_settings))
    before = {name: w.clone() for name, w in screener.backbone.model.named_parameters()}
    result = fine_tune(screener, guessing(), DOCUMENTS, DECISIONS)

    assert auc(LABELS[120:], result.scores.log_odds[120:]) > 0.95
    assert result.validation.weight > 0
    after = dict(screener.backbone.model.named_parameters())
    changed = [name for name in before if not torch.equal(before[name], after[name])]
    expected = {"fusion": "adapter_fusion_layer", "adapter": "adapters.review", "full": ""}
    assert changed
    assert all(expected[method] in name for name in changed)
    assert any("embeddings" in name for name in changed) == (method == "full")
    screener.save(tmp_path)
    some = [*DOCUMENTS[:5], Document("", ""), Document("word " * 200_000, "")]
    restored = AdapterScreener.load(tmp_path).score_documents(some)
    assert restored == pytest.approx(screener.score_documents(some))


def test_neither_side_of_the_comparison_has_seen_the_latest_decisions(screener):
    """The latest decisions are reversed, so a screener that had peeked would do well."""
    decisions = {p: label != (p >= 84) for p, label in DECISIONS.items()}
    ranker = guessing()
    validation = fine_tune(screener, ranker, DOCUMENTS, decisions).validation

    assert ranker.taught == [{p: decisions[p] for p in range(84)}, decisions]
    assert (validation.includes, validation.excludes) == (24, 12)
    assert validation.blended_loss > 0.9
    assert validation.weight == 0


def test_it_is_not_promoted_over_a_learner_that_is_as_good(screener):
    validation = fine_tune(screener, FixedRanker(LABELS * 1.0), DOCUMENTS, DECISIONS).validation
    assert validation.weight == 0


def test_decisions_sorted_by_kind_give_a_version_that_is_not_validated(screener):
    by_kind = dict(sorted(DECISIONS.items(), key=lambda pair: pair[1]))
    result = fine_tune(screener, guessing(), DOCUMENTS, by_kind)
    assert result.validation.describe().startswith("Not validated")
    assert np.isfinite(result.scores.log_odds).all()


def test_a_repeat_gives_the_same_scores_and_progress_runs_to_the_end(screener):
    reports = []
    first = fine_tune(screener, guessing(), DOCUMENTS, DECISIONS, lambda *r: reports.append(r))
    second = fine_tune(screener, guessing(), DOCUMENTS, DECISIONS)

    assert first.scores.log_odds == pytest.approx(second.scores.log_odds, abs=0.02)
    done = [report[0] for report in reports]
    assert done == sorted(done)
    assert reports[-1][0] == reports[-1][1]


def test_many_decisions_are_sampled_and_a_fully_read_pool_works(screener, monkeypatch):
    monkeypatch.setattr(finetuning, "MOST_OF_A_KIND", 40)
    result = fine_tune(screener, guessing(), DOCUMENTS, dict(enumerate(LABELS.tolist())))
    assert 0 < result.validation.includes + result.validation.excludes < 60
    assert auc(LABELS, result.scores.log_odds) > 0.95


def test_a_run_that_tells_nothing_apart_is_refused(screener):
    with pytest.raises(ScreeningError, match="tells no records apart"):
        fine_tune(screener, guessing(), [Document("", "")] * len(LABELS), DECISIONS)


def test_it_learns_only_what_the_learner_gets_wrong(screener):
    """Two words mark includes, and the learner knows one of them."""
    words = np.where(LABELS, np.resize(["exercise", "placebo"], len(LABELS)), "sleep")
    documents = [Document(f"{w} {w}", d.abstract) for w, d in zip(words, DOCUMENTS, strict=True)]
    learner = FixedRanker(np.where(words == "exercise", 8.0, -1.0))
    corrections = fine_tune(screener, learner, documents, DECISIONS).scores.corrections

    known, missed, excluded = (
        corrections[120:][words[120:] == word].mean() for word in ("exercise", "placebo", "sleep")
    )
    assert missed - known > (missed - excluded) / 4 > 0


def test_the_head_recovers_what_the_offsets_lack_whatever_the_scale_of_a_unit():
    random = np.random.default_rng(0)
    units = random.normal(size=(8000, 4))
    offsets = 2 * units[:, 0]
    labels = random.random(8000) < expit(offsets + units[:, 1] - units[:, 2] - 1)
    blocks = [units[:, :2], 100 * units[:, 2:] + 7]
    (first, second), bias = fit_head(blocks, [0.5, 0.5], labels, offsets)
    assert [*first, *(100 * second), bias + 7 * second.sum()] == pytest.approx(
        [0, 1, -1, 0, -1], abs=0.12
    )


def test_new_screeners_read_content_words_unless_their_adapters_read_running_text(
    tmp_path, tiny_settings
):
    def reads_stop_words(**settings):
        screener = AdapterScreener(FineTuneSettings(**tiny_settings | settings))
        with_them, without = screener.freeze(
            [Document("", "sleep in the adults"), Document("", "sleep adults")]
        )
        return len(with_them) > len(without)

    adapter = tiny.random_adapter(tiny_settings["backbone"], "screening", "pfeiffer")
    replace(adapter, content_words=True).save(tmp_path)
    assert reads_stop_words()
    assert not reads_stop_words(adapters=str(tmp_path))
    assert not reads_stop_words(method="adapter")


def test_a_file_that_names_no_layout_opens_with_running_text_and_all_shipped_adapters(tmp_path):
    settings = FineTuneSettings(configuration="pfeiffer")
    first = AdapterScreener(settings, ["pico", "pubmedqa", "screening"])
    first.content_words = False
    weights = {name: w.detach() for name, w in first.weights().items() if name != "frozen_head"}
    about = {"settings": json.dumps(asdict(settings)), "knowledge": FIRST_KNOWLEDGE_DIGEST}
    save_file(weights, tmp_path / WEIGHTS_FILE, metadata=about)

    opened = AdapterScreener.load(tmp_path)
    some = tiny.DOCUMENTS[:3]
    assert opened.score_documents(some) == pytest.approx(first.score_documents(some))
    opened.save(tmp_path)
    assert not AdapterScreener.load(tmp_path).content_words


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("precision", [torch.bfloat16, torch.float16])
def test_cuda_learns_in_mixed_precision(screener, precision):
    assert screener.backbone.device.type == "cuda"
    assert screener.backbone.precision != torch.float32
    screener.backbone.precision = precision
    result = fine_tune(screener, guessing(), DOCUMENTS, DECISIONS)
    assert auc(LABELS[120:], result.scores.log_odds[120:]) > 0.95
