"""Finds population, intervention, comparator and outcome in abstracts of any length."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from torch import Tensor

from screeners.adapters.backbone import Backbone
from screeners.adapters.knowledge import KnowledgeAdapter, adapter_path
from screeners.adapters.settings import SHIPPED_ADAPTERS
from screeners.adapters.training import batches_by_length
from screeners.errors import ScreeningError
from screeners.interface import Document, Span

TAGS = ("N", "P", "I", "O", "C")
NONE, INTERVENTION, COMPARATOR = (TAGS.index(tag) for tag in "NIC")
# Half of a surrogate pair, which JSON can hold and a tokeniser cannot, counts as a space.
WORD = re.compile(r"[^\W_]+|[^\s\ud800-\udfff]")
WINDOW_TOKENS = 448
RECORDS_AT_ONCE = 64
SHIPPED_CONFIGURATION = "houlsby"


@dataclass(frozen=True)
class Window:
    """A stretch of one text that fits the backbone."""

    text: int
    tokens: Tensor
    words: Tensor
    """For each token the position of its word in the text, or -1 for a special token."""


def windows(backbone: Backbone, texts: Sequence[Sequence[str]]) -> list[Window]:
    """Overlapping windows that cover every word of every text."""
    tokenizer = backbone.tokenizer
    size = min(WINDOW_TOKENS, backbone.max_tokens) - 2
    overlap = size // 8
    filled = [position for position, words in enumerate(texts) if words]
    if not filled:
        return []
    encodings = tokenizer(
        [texts[position] for position in filled],
        is_split_into_words=True,
        add_special_tokens=False,
        verbose=False,
    ).encodings
    found = []
    for text, encoding in zip(filled, encodings, strict=True):
        ids, words = encoding.ids, encoding.word_ids
        for start in range(0, max(len(ids) - overlap, 1), size - overlap):
            part = slice(start, start + size)
            tokens = torch.tensor([tokenizer.cls_token_id, *ids[part], tokenizer.sep_token_id])
            found.append(Window(text, tokens, torch.tensor([-1, *words[part], -1])))
    return found


class PicoTagger:
    def __init__(self, adapter: KnowledgeAdapter) -> None:
        if adapter.knowledge != "pico":
            raise ScreeningError(f"Tagging needs a pico adapter, not a {adapter.knowledge} one.")
        self.backbone = Backbone(adapter.backbone)
        adapter.insert(self.backbone)
        self.backbone.model.eval()
        self.head = adapter.head(self.backbone)

    @classmethod
    def load(cls, path: Path | None = None) -> "PicoTagger":
        """The adapter in that file, or the shipped one."""
        shipped = adapter_path(SHIPPED_ADAPTERS, "pico", SHIPPED_CONFIGURATION)
        return cls(KnowledgeAdapter.load(path or shipped))

    def spans(self, documents: Sequence[Document]) -> Iterator[tuple[Span, ...]]:
        """Each document's spans, in order and not overlapping. The title is read as context."""
        for start in range(0, len(documents), RECORDS_AT_ONCE):
            some = documents[start : start + RECORDS_AT_ONCE]
            abstracts = [list(WORD.finditer(document.abstract)) for document in some]
            texts = [
                WORD.findall(document.title) + [word[0] for word in words] if words else []
                for document, words in zip(some, abstracts, strict=True)
            ]
            for words, tags in zip(abstracts, self.tag_words(texts), strict=True):
                yield tuple(join_words(words, tags[len(tags) - len(words) :].tolist()))

    @torch.no_grad()
    def tag_words(self, texts: Sequence[Sequence[str]]) -> list[NDArray[np.int64]]:
        """A position in `TAGS` for each word, from all its pieces in all its windows."""
        found = windows(self.backbone, texts)
        votes = [torch.zeros(len(words), len(TAGS)) for words in texts]
        for batch in batches_by_length([window.tokens for window in found], self.backbone):
            states, _ = self.backbone.run([found[position].tokens for position in batch])
            for position, chances in zip(batch, self.head(states).softmax(-1).cpu(), strict=True):
                words = found[position].words[1:-1]
                votes[found[position].text].index_add_(0, words, chances[1 : len(words) + 1])
        return [_decide(vote.numpy()) for vote in votes]


def _decide(votes: NDArray[np.float32]) -> NDArray[np.int64]:
    """First whether a word names an arm of the study at all, and only then which arm."""
    arms_together = votes[:, :COMPARATOR].copy()
    arms_together[:, INTERVENTION] += votes[:, COMPARATOR]
    tags = arms_together.argmax(axis=1)
    tags[(tags == INTERVENTION) & (votes[:, COMPARATOR] > votes[:, INTERVENTION])] = COMPARATOR
    return tags


def join_words(words: Sequence[re.Match[str]], tags: Sequence[int]) -> Iterator[Span]:
    """Runs of one tag as spans that begin and end on a word, and are more than an "and"."""
    for tag, run in groupby(zip(words, tags, strict=True), key=lambda pair: pair[1]):
        solid = [word for word, _ in run if word[0].isalnum()]
        if tag != NONE and any(word[0].lower() not in ENGLISH_STOP_WORDS for word in solid):
            yield Span(solid[0].start(), solid[-1].end(), TAGS[tag])
