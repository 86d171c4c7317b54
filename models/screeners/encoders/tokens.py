"""Lay a title and an abstract out as one sequence of token ids."""

from collections.abc import Sequence

from tokenizers import Tokenizer

from screeners.encoders.content_words import condensed
from screeners.interface import Document

Segmented = tuple[list[int], list[int]]
"""Token ids, and the segment (0 or 1) of each."""

# No token limit reaches further than this, and tokenising the rest would be wasted.
_CHARACTERS_PER_TOKEN = 10


class DocumentTokenizer:
    def __init__(self, tokenizer: Tokenizer, max_tokens: int, content_words: bool = False) -> None:
        self._tokenizer = tokenizer
        self._content_words = content_words
        frame = tokenizer.encode("").ids
        self._opening, self._closing = frame[:-1], frame[-1:]
        self._room = max_tokens - len(frame)

    def __call__(self, documents: Sequence[Document]) -> list[list[int]]:
        bodies = self._bodies(documents, self._room)
        return [self._opening + body + self._closing for body in bodies]

    def pairs(self, question: str, documents: Sequence[Document]) -> list[Segmented]:
        """Question, separator and record as one sequence."""
        (asked,) = self._bodies([Document(question, "")], self._room // 3)
        first = self._opening + asked + self._closing
        return [
            (first + body + self._closing, [0] * len(first) + [1] * (len(body) + 1))
            for body in self._bodies(documents, self._room - len(asked) - 1)
        ]

    def _bodies(self, documents: Sequence[Document], room: int) -> list[list[int]]:
        limit = room * _CHARACTERS_PER_TOKEN
        if self._content_words:
            documents = [condensed(document) for document in documents]
        # Lone surrogates can come in through JSON, and the tokenizer refuses them.
        texts = [
            f"{d.title} {d.abstract}"[:limit].encode(errors="ignore").decode() for d in documents
        ]
        encodings = self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return [encoding.ids[:room] for encoding in encodings]
