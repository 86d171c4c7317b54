"""Lay a title and an abstract out as one sequence of token ids."""

from tokenizers import Tokenizer

from screeners.interface import Document

# No token limit reaches further than this, and tokenising the rest would be wasted.
_CHARACTERS_PER_TOKEN = 10


class DocumentTokenizer:
    def __init__(self, tokenizer: Tokenizer, max_tokens: int) -> None:
        self._tokenizer = tokenizer
        frame = tokenizer.encode("").ids
        self._opening, self._closing = frame[:-1], frame[-1:]
        self._room = max_tokens - len(frame)

    def __call__(self, document: Document) -> list[int]:
        return self._opening + self._body(document, self._room) + self._closing

    def pair(self, question: str, document: Document) -> tuple[list[int], list[int]]:
        """Question, separator and record, with the segment (0 or 1) of each token."""
        first = self._opening + self._body(Document(question, ""), self._room // 3) + self._closing
        second = self._body(document, self._room + len(self._opening) - len(first)) + self._closing
        return first + second, [0] * len(first) + [1] * len(second)

    def _body(self, document: Document, room: int) -> list[int]:
        text = f"{document.title} {document.abstract}"[: room * _CHARACTERS_PER_TOKEN]
        # Lone surrogates can come in through JSON, and the tokenizer refuses them.
        text = text.encode(errors="ignore").decode()
        return self._tokenizer.encode(text, add_special_tokens=False).ids[:room]
