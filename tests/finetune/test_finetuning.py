import numpy as np
import pytest
import torch

from screeners.adapters import finetuning
from screeners.adapters.finetuning import calibrate, fine_tune
from screeners.adapters.screener import AdapterScreener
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


class FixedRanker:
    def __init__(self, scores):
        self.scores, self.taught = scores, []

    def rank(self, labels):
        self.taught.append(dict(labels))
        return Ranking(self.scores, self.scores)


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

    assert ranker.taught == [{p: decisions[p] for p in range(84)}]
    assert (validation.includes, validation.excludes) == (24, 12)
    assert validation.alone_loss > 0.9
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


def test_calibration_recovers_the_true_line_and_never_turns_the_order_round():
    random = np.random.default_rng(0)
    scores = random.normal(size=5000)
    labels = random.random(5000) < 1 / (1 + np.exp(-(2 * scores - 3)))
    assert calibrate(scores, labels, prior=0.0) == pytest.approx((2, -3), abs=0.25)
    assert calibrate(-scores, labels, prior=0.0)[0] > 0


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("precision", [torch.bfloat16, torch.float16])
def test_cuda_learns_in_mixed_precision(screener, precision):
    assert screener.backbone.device.type == "cuda"
    assert screener.backbone.precision != torch.float32
    screener.backbone.precision = precision
    result = fine_tune(screener, guessing(), DOCUMENTS, DECISIONS)
    assert auc(LABELS[120:], result.scores.log_odds[120:]) > 0.95
