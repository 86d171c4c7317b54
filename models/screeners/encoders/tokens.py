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
        text = f"{document.title} {document.abstract}"[: self._room * _CHARACTERS_PER_TOKEN]
        # Lone surrogates can come in through JSON, and the tokenizer refuses them.
        text = text.encode(errors="ignore").decode()
        body = self._tokenizer.encode(text, add_special_tokens=False).ids
        return self._opening + body[: self._room] + self._closing
