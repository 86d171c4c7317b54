import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from screeners import load_screener
from screeners.encoders import TextEncoder
from screeners.encoders.content_words import condensed
from screeners.encoders.delta import mean_delta, weight_changes
from screeners.encoders.text_encoder import EncoderSpec
from screeners.encoders.tokens import DocumentTokenizer
from screeners.encoders.torch_runner import TorchRunner, best_device
from screeners.errors import ScreeningError
from screeners.interface import Document
from tests.screeners.invented import invented_records

DOCUMENTS = [
    *(document for document, _ in invented_records("colchicine", "gout", 20, 0)),
    Document("", ""),
    Document("gout \ud800", "rats " * 50_000),
]


def cosines_to_torch(encoder):
    checkpoint = encoder.checkpoint()
    exact = TorchRunner(checkpoint, encoder.delta, encoder.tokenizer(checkpoint), "cpu")(DOCUMENTS)
    return (encoder.encode(DOCUMENTS) * exact).sum(axis=1) / np.linalg.norm(exact, axis=1)


def random_delta(seed):
    random, name = np.random.default_rng(seed), "encoder.layer.1.output.dense.weight"
    return {
        f"{name}.up": random.normal(0, 0.3, (32, 2)).astype(np.float16),
        f"{name}.down": random.normal(0, 0.3, (2, 64)).astype(np.float16),
    }


def test_the_shipped_int8_encoder_agrees_with_torch():
    assert cosines_to_torch(load_screener().encoder).min() > 0.97


@pytest.mark.slow
@pytest.mark.parametrize("name", ["google-bert/bert-base-uncased", "google-bert/bert-base-cased"])
def test_a_full_size_bert_agrees_with_torch(name):
    assert cosines_to_torch(TextEncoder.pretrained(name)).mean() > 0.9


def test_the_gpu_agrees_with_the_cpu(tiny_bert):
    if best_device() != "cuda":
        pytest.skip("needs a CUDA device")
    assert cosines_to_torch(TextEncoder.pretrained(tiny_bert)).min() > 0.99


def test_a_delta_changes_the_vectors_and_the_fingerprint(tiny_bert):
    plain = TextEncoder.pretrained(tiny_bert)
    tuned = TextEncoder(plain.spec, random_delta(0))
    assert tuned.fingerprint != plain.fingerprint
    assert (tuned.encode(DOCUMENTS) * plain.encode(DOCUMENTS)).sum(axis=1).mean() < 0.98
    assert cosines_to_torch(tuned).min() > 0.99


def test_mean_delta_is_the_mean_change():
    deltas = [random_delta(0), random_delta(1)]
    one, other, mean = (next(weight_changes(d))[1] for d in [*deltas, mean_delta(deltas)])
    assert mean == pytest.approx((one + other) / 2, abs=1e-4)


def test_a_row_does_not_depend_on_its_neighbours(tiny_bert):
    encoder, reports = TextEncoder.pretrained(tiny_bert), []
    together = encoder.encode(DOCUMENTS, lambda *report: reports.append(report))
    assert np.array_equal(together, np.concatenate([encoder.encode([d]) for d in DOCUMENTS]))
    assert reports[-1] == (len(DOCUMENTS), len(DOCUMENTS))


def test_a_model_that_is_no_bert_runs_through_torch(tiny_bert, tmp_path):
    from transformers import DistilBertConfig, DistilBertModel

    shutil.copytree(tiny_bert, tmp_path, dirs_exist_ok=True)
    config = DistilBertConfig(64, 64, n_layers=1, n_heads=2, dim=16, hidden_dim=32)
    DistilBertModel(config).save_pretrained(tmp_path)
    encoder = TextEncoder.pretrained(str(tmp_path))
    assert encoder.encode(DOCUMENTS)[:1] == pytest.approx(encoder.encode(DOCUMENTS[:1]), abs=1e-5)


def test_nothing_is_loaded_before_the_first_record(tiny_bert, tmp_path):
    known = TextEncoder.pretrained(tiny_bert)
    moved = TextEncoder(replace(known.spec, name=str(tmp_path / "gone")))
    assert moved.fingerprint == known.fingerprint
    assert moved.encode([]).shape == (0, 32)
    with pytest.raises(ScreeningError, match="Cannot get the model"):
        moved.encode(DOCUMENTS)


def test_changed_weights_are_refused(tiny_bert, tmp_path):
    shutil.copytree(tiny_bert, tmp_path, dirs_exist_ok=True)
    encoder = TextEncoder.pretrained(str(tmp_path))
    weights = Path(tmp_path, "model.safetensors")
    weights.write_bytes(weights.read_bytes()[:-4] + b"\0\0\0\1")
    with pytest.raises(ScreeningError, match="not those that this screener was trained with"):
        encoder.encode(DOCUMENTS)


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(ScreeningError, match="is no model"):
        TextEncoder.pretrained(str(tmp_path))


def test_a_pair_fits_the_limit_and_keeps_both_parts(tiny_bert):
    tokenizer = TextEncoder.pretrained(tiny_bert).checkpoint().tokenizer()
    ((tokens, segments),) = DocumentTokenizer(tokenizer, 14).pairs("gout " * 99, DOCUMENTS[-1:])
    assert " ".join(map(tokenizer.id_to_token, tokens)) == (
        "[CLS] gout gout gout gout [SEP] gout rats rats rats rats rats rats [SEP]"
    )
    assert segments == [0] * 6 + [1] * 8


def test_an_abstract_is_cut_to_its_content_words():
    title = "Type 2 diabetes in the old"
    abstract = "Of the 312 adults (mean age, 71.5) with ALL or back pain, 40% had an HbA1c ≥ 7."
    assert condensed(Document(title, abstract)) == Document(
        title, "adults mean age ALL back pain HbA1c"
    )


@pytest.mark.parametrize(
    "text",
    [
        "колхицин при подагре",
        "秋水仙碱治疗痛风",
        "गठिया के लिए कोल्चिसिन",
        "كُولشيسين للنقرس",
        "โรคเกาต์",
    ],
)
def test_no_word_of_another_script_is_cut(text):
    assert condensed(Document("", text)).abstract == text


def test_a_screener_saved_without_content_words_keeps_its_layout_and_its_vectors():
    digest = "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"
    saved = TextEncoder(EncoderSpec(name="minilm", digest=digest, dimensions=384, max_tokens=256))
    assert saved.fingerprint == "baafcc235c6321489e84f2ce5f5767ed"
    documents = [Document("", "gout in the old"), Document("", "gout old")]
    assert not np.array_equal(*saved.encode(documents))
    assert np.array_equal(*TextEncoder.pretrained("minilm").encode(documents))


def test_a_title_in_another_script_leaves_room_for_an_english_abstract():
    title = "Рандомизированное контролируемое исследование эффективности колхицина " * 3
    abstracts = ("Colchicine relieved the pain of gout.", "Dinosaurs roamed the Jurassic plains.")
    first, second = load_screener().encoder.encode([Document(title, text) for text in abstracts])
    assert first @ second < 0.9
