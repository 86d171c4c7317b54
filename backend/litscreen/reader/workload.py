"""Which records have no answer yet under a checklist, and about what those will cost."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from litscreen.reader import prompt
from litscreen.review.reader import checklist_key
from litscreen.store import Store
from litscreen.store.readings import readings_by_text
from litscreen.store.vectors import content_hash
from screeners.interface import Document, Question


@dataclass(frozen=True)
class Workload:
    instructions: str
    key: str
    """Under which the answers are stored."""
    unread: dict[str, Document]
    """By content hash, in the order given."""
    tokens: int


def workload(
    store: Store,
    model: str,
    question: Question,
    criteria: Sequence[str],
    documents: Iterable[Document],
) -> Workload:
    instructions = prompt.instructions(question, criteria)
    key, texts = checklist_key(model, instructions), {content_hash(d): d for d in documents}
    read = readings_by_text(store, key, [*texts])
    unread = {text: document for text, document in texts.items() if text not in read}
    tokens = prompt.expected_tokens(instructions, len(criteria), [*unread.values()])
    return Workload(instructions, key, unread, tokens)
