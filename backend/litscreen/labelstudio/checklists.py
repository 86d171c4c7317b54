"""A language model's checklist, as a reviewer sees it."""

from dataclasses import dataclass

from litscreen.review.reader import Finding, Reading
from screeners.interface import Span

_MARKS = {Finding.MET: "✓", Finding.NOT_MET: "✗", Finding.UNCLEAR: "?"}
_LABELS = {Finding.MET: "For", Finding.NOT_MET: "Against"}


@dataclass(frozen=True)
class Checklist:
    model: str
    criteria: tuple[str, ...]
    reading: Reading

    def items(self) -> list[str]:
        rows = zip(self.criteria, self.reading.findings, self.reading.quotes, strict=True)
        return [
            f"{_MARKS[finding]} {number}. {criterion}: {finding}"
            + (f". “{' '.join(quote.split())}”" if quote else "")
            for number, (criterion, finding, quote) in enumerate(rows, 1)
        ]

    def text(self) -> str:
        heading = f"Checklist and quotes by a language model, {self.model}. It can be wrong."
        return "\n".join([heading, *self.items()])

    def spans(self, abstract: str) -> list[Span]:
        """They do not overlap. What speaks against a record is marked first."""
        found = [
            Span(start, start + len(quote), _LABELS[finding])
            for finding, quote in zip(self.reading.findings, self.reading.quotes, strict=True)
            if quote and finding in _LABELS and (start := abstract.find(quote)) >= 0
        ]
        kept: list[Span] = []
        for span in sorted(found, key=lambda span: span.label):
            if not any(map(span.overlaps, kept)):
                kept.append(span)
        return kept
