"""Training and scoring the PICO adapter on abstracts that are tagged word by word."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.metrics import f1_score
from torch import Tensor

from screeners.adapters.knowledge import KnowledgeAdapter
from screeners.adapters.pico import COMPARATOR, INTERVENTION, NONE, TAGS, PicoTagger, windows
from screeners.adapters.tasks.recipe import Recipe, read_examples
from screeners.adapters.training import Batch, optimise, shuffled_batches
from screeners.errors import ScreeningError
from screeners.interface import Progress

EPOCHS = 6
LEARNING_RATE = 2e-3
BATCH_SIZE = 32
# The crowd workers behind most training labels tag more words than experts do.
UNTAGGED_WEIGHT = 1.5
SPARSE_UNTAGGED_WEIGHT = 0.4
# Comparators are about one tagged word in a hundred.
COMPARATOR_WEIGHT = 3.0


@dataclass(frozen=True)
class Corpus:
    words: list[list[str]]
    tags: list[list[int]]
    sparse: bool = False
    """Its annotators tagged only some mentions, so an untagged word says little."""

    @property
    def has_comparators(self) -> bool:
        """If not, as in EBM-NLP, comparators are among the interventions."""
        return any(COMPARATOR in tags for tags in self.tags)


def read_corpus(path: Path, sparse: bool = False) -> Corpus:
    def parse(row: Any) -> tuple[list[str], list[int]]:
        pairs = list(zip(row["tokens"], row["tags"], strict=True))
        return [word.strip() for word, _ in pairs], [TAGS.index(tag) for _, tag in pairs]

    examples = read_examples(path, parse, "`tokens`, and as many `tags` of P, I, C, O or N")
    if not any(tag != NONE for _, tags in examples for tag in tags):
        raise ScreeningError(f"{path} holds no tagged word.")
    return Corpus([words for words, _ in examples], [tags for _, tags in examples], sparse)


def train_tagging(
    corpora: Sequence[Corpus], recipe: Recipe, progress: Progress | None = None
) -> KnowledgeAdapter:
    backbone = recipe.start("pico")
    head = torch.nn.Linear(backbone.width, len(TAGS), device=backbone.device)
    rows, targets = [], []
    for corpus in corpora:
        target_of_tag = _targets(corpus)
        for window in windows(backbone, corpus.words):
            # The last entry serves the special tokens, whose word is -1.
            tags = torch.tensor([*corpus.tags[window.text], len(TAGS)])
            rows.append(window.tokens)
            targets.append(target_of_tag[tags[window.words]])
    # Where no corpus tells comparators apart, the adapter must not guess at them.
    if not any(corpus.has_comparators for corpus in corpora):
        head.bias.data[COMPARATOR] = -1e4

    def loss_of(batch: Batch) -> Tensor:
        states, _ = backbone.run([rows[position] for position in batch])
        target = backbone.pad([targets[position] for position in batch])
        weight = target.amax(dim=-1)
        right = head(states).log_softmax(dim=-1).masked_fill(target == 0, -1e4).logsumexp(dim=-1)
        return -(weight * right).sum() / weight.sum().clamp(min=1)

    batches = shuffled_batches(rows, BATCH_SIZE, recipe.epochs or EPOCHS, recipe.seed)
    optimise(backbone, head.parameters(), batches, loss_of, recipe.rate(LEARNING_RATE), progress)
    return KnowledgeAdapter.trained_in(backbone, "pico", recipe.configuration, head.state_dict())


def score_tagging(adapter: KnowledgeAdapter, corpus: Corpus) -> dict[str, float]:
    """F1 over words for each element, beside what tagging nothing would score."""
    truth = np.concatenate(corpus.tags)
    given = np.concatenate(PicoTagger(adapter).tag_words(corpus.words))
    elements = "PICO" if corpus.has_comparators else "PIO"
    if not corpus.has_comparators:
        given[given == COMPARATOR] = INTERVENTION
    labels = [TAGS.index(element) for element in elements]
    scores = f1_score(truth, given, labels=labels, average=None, zero_division=0)
    return {
        **{f"{element} F1": float(f1) for element, f1 in zip(elements, scores, strict=True)},
        "mean F1": float(scores.mean()),
        "accuracy": float((given == truth).mean()),
        "majority accuracy": float(np.bincount(truth).max() / len(truth)),
    }


def _targets(corpus: Corpus) -> Tensor:
    """A row for each tag: its weight at each output that counts as right. Then a row of zeros."""
    targets = torch.eye(len(TAGS) + 1, len(TAGS))
    targets[NONE, NONE] = SPARSE_UNTAGGED_WEIGHT if corpus.sparse else UNTAGGED_WEIGHT
    targets[COMPARATOR, COMPARATOR] = COMPARATOR_WEIGHT
    if not corpus.has_comparators:
        targets[INTERVENTION, COMPARATOR] = 1
    return targets
