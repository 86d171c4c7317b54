"""Answering a research question with yes, no or maybe: PubMedQA and BioASQ."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from screeners.adapters.backbone import Backbone
from screeners.adapters.knowledge import KnowledgeAdapter
from screeners.adapters.tasks.recipe import Recipe, read_examples
from screeners.adapters.training import Batch, optimise, pooled_vectors, shuffled_batches
from screeners.errors import ScreeningError
from screeners.interface import Progress

ANSWERS = ("yes", "no", "maybe")
EPOCHS = 3
LEARNING_RATE = 1e-3
BATCH_SIZE = 16


@dataclass(frozen=True)
class Answered:
    question: str
    context: str
    answer: int
    """A position in `ANSWERS`."""

    @classmethod
    def of(cls, question: str, context: str, answer: str) -> "Answered":
        return cls(question.strip(), context.strip(), ANSWERS.index(answer.strip().lower()))


def read_pubmedqa(path: Path) -> list[Answered]:
    return read_examples(
        path,
        lambda row: Answered.of(row["question"], row["context"], row["answer"]),
        "a `question`, a `context` and an `answer` of yes, no or maybe",
    )


def read_bioasq(path: Path) -> list[Answered]:
    """The yes/no questions of a BioASQ Task B file, with their snippets as context."""
    try:
        examples = [
            Answered.of(
                row["body"], " ".join(part["text"] for part in row["snippets"]), row["exact_answer"]
            )
            for row in json.loads(path.read_bytes())["questions"]
            if row["type"] == "yesno"
        ]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ScreeningError(
            f"{path} is not a BioASQ Task B file with answers, such as training12b.json "
            f"({error!r})."
        ) from error
    if not examples:
        raise ScreeningError(f"{path} holds no question of type `yesno`.")
    return examples


def train_answering(
    knowledge: str, examples: Sequence[Answered], recipe: Recipe, progress: Progress | None = None
) -> KnowledgeAdapter:
    backbone = recipe.start(knowledge)
    head = torch.nn.Linear(backbone.width, len(ANSWERS), device=backbone.device)
    rows = _tokenize(backbone, examples)
    answers = torch.tensor([example.answer for example in examples], device=backbone.device)

    def loss_of(batch: Batch) -> Tensor:
        vectors = backbone.pooled([rows[position] for position in batch])
        return torch.nn.functional.cross_entropy(_logits(head, vectors), answers[batch])

    batches = shuffled_batches(rows, BATCH_SIZE, recipe.epochs or EPOCHS, recipe.seed)
    optimise(backbone, head.parameters(), batches, loss_of, recipe.rate(LEARNING_RATE), progress)
    return KnowledgeAdapter.trained_in(backbone, knowledge, recipe.configuration, head.state_dict())


def score_answering(adapter: KnowledgeAdapter, examples: Sequence[Answered]) -> dict[str, float]:
    backbone = Backbone(adapter.backbone)
    adapter.insert(backbone)
    backbone.model.eval()
    vectors = pooled_vectors(backbone, _tokenize(backbone, examples))
    given = _logits(adapter.head(backbone), vectors).argmax(dim=1).tolist()
    answers = [example.answer for example in examples]
    return {
        "accuracy": sum(a == b for a, b in zip(given, answers, strict=True)) / len(answers),
        "majority accuracy": max(Counter(answers).values()) / len(answers),
    }


def _logits(head: torch.nn.Linear, vectors: Tensor) -> Tensor:
    """Unit vectors are scaled up to unit entries, which a freshly made head expects."""
    return head(vectors * head.in_features**0.5)


def _tokenize(backbone: Backbone, examples: Sequence[Answered]) -> list[Tensor]:
    encoded = backbone.tokenizer(
        [example.question for example in examples],
        [example.context for example in examples],
        truncation=True,
        max_length=backbone.max_tokens,
    )
    return [torch.tensor(ids) for ids in encoded["input_ids"]]
