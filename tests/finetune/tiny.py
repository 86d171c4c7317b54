"""Backbones small enough to train in a test, and invented data for them."""

import json
import string

import torch
import transformers

from litscreen.demo.sample import sample_review
from screeners.adapters.backbone import Backbone
from screeners.adapters.knowledge import KnowledgeAdapter
from screeners.adapters.pico import WORD

SAMPLE = sample_review(200)
DOCUMENTS = [record.document for record in SAMPLE.records]
LABELS = list(SAMPLE.labels.values())
TAG_OF_WORD = {"adults": "P", "exercise": "I", "placebo": "C", "sleep": "O"}


def build_backbone(folder, architecture="bert", width=128, layers=2, seed=0):
    text = " ".join(f"{d.title} {d.abstract}" for d in DOCUMENTS).lower()
    words = {*WORD.findall(text), *TAG_OF_WORD, "yes", "no", *string.ascii_lowercase}
    pieces = [f"##{letter}" for letter in string.ascii_lowercase]
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words), *pieces]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "vocab.txt").write_text("\n".join(vocabulary), encoding="utf-8")
    transformers.BertTokenizerFast(str(folder / "vocab.txt")).save_pretrained(folder)
    inner = {"hidden_dim" if architecture == "distilbert" else "intermediate_size": width}
    config = transformers.AutoConfig.for_model(
        architecture,
        vocab_size=len(vocabulary),
        hidden_size=width,
        num_hidden_layers=layers,
        num_attention_heads=2,
        max_position_embeddings=66,
        pad_token_id=0,
        **inner,
    )
    torch.manual_seed(seed)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)


def random_adapter(backbone_name, knowledge, configuration):
    """Untrained, but with weights large enough to change the backbone's output."""
    backbone = Backbone(backbone_name)
    backbone.add_adapter(knowledge, configuration)
    for weight in backbone.trainable().values():
        weight.data.normal_(std=0.4 if configuration == "compacter" else 0.15)
    return KnowledgeAdapter.trained_in(backbone, knowledge, configuration, {})


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def write_tagged(path, tag_of_word=TAG_OF_WORD):
    words = ["we", "gave", "the", "in", "and", *tag_of_word]
    order = torch.Generator().manual_seed(0)
    drawn = torch.randint(len(words), (128, 62), generator=order).tolist()
    texts = [[words[index] for index in row] for row in drawn]
    rows = [{"tokens": text, "tags": [tag_of_word.get(w, "N") for w in text]} for text in texts]
    return write_lines(path, rows)
