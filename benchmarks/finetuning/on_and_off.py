"""Screening a whole review with fine-tuning on, against off.

Both runs follow the protocol of `litscreen simulate` from a cold start. The one with fine-tuning
does what a project with `--fine-tune-every` does: it trains, validates, and serves the newest
promoted version in a fading blend.
"""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, partial

import numpy as np
from torch import Tensor

from benchmarks.finetuning import harness
from benchmarks.ranking.harness import held_out_ranker
from screeners.adapters.blending import blended
from screeners.adapters.finetuning import FineTuned, fine_tune
from screeners.adapters.promotion import shortfall
from screeners.adapters.screener import AdapterScreener
from screeners.adapters.settings import FineTuneSettings
from screeners.interface import Document, Labels, Progress, Ranking
from screeners.metrics import auc, loss
from screeners.reviews import Review
from screeners.simulation import labels_as_read

EVERY = 150
LAST_SHARE = 0.4
"""No fine-tune starts once this share of the pool is read, to keep the run affordable."""


class Remembering(AdapterScreener):
    """Runs the frozen layers once for a whole review. It changes no result."""

    def __init__(self, settings: FineTuneSettings, documents: Sequence[Document]) -> None:
        super().__init__(settings)
        self._frozen = dict(zip(documents, super().freeze(documents), strict=True))

    def freeze(
        self, documents: Sequence[Document], progress: Progress | None = None
    ) -> list[Tensor]:
        return [self._frozen[document] for document in documents]


class FineTuningRanker:
    def __init__(self, review: Review, adapters: str) -> None:
        self.review, self.settings = review, FineTuneSettings(adapters=adapters)
        self.learner = held_out_ranker(review)
        self.screener = cache(partial(Remembering, documents=review.documents))
        self.log: list[harness.Row] = []
        self._tried_at = 0
        self._served: FineTuned | None = None

    def rank(self, labels: Labels) -> Ranking:
        if self._tried_at + EVERY <= len(labels) <= LAST_SHARE * len(self.review.labels):
            self._tried_at = len(labels)
            if not shortfall(list(labels.values())):
                self._fine_tune(labels)
        ranking = self.learner.rank(labels)
        if self._served is None:
            return ranking
        return blended(ranking, self._served.scores, self._served.validation.weight, labels)

    def _fine_tune(self, labels: Labels) -> None:
        screener = self.screener(self.settings.for_decisions(list(labels.values())))
        result = fine_tune(screener, self.learner, self.review.documents, labels)
        if result.validation.weight:
            self._served = result
        # For the log only: how the version would rank what is still unread.
        unread = np.setdiff1d(np.arange(len(self.review.labels)), list(labels))
        learner = self.learner.rank(labels)
        rankings = {
            "learner": learner.scores,
            "blended": blended(learner, result.scores, 0.5, labels).scores,
            "alone": result.scores.log_odds,
        }
        truth = self.review.labels[unread]
        losses = {name: 1 - auc(truth, scores[unread]) for name, scores in rankings.items()}
        self.log.append({"decisions": len(labels), **asdict(result.validation), "unread": losses})


def measure(adapters: str, name: str) -> harness.Row:
    review = harness.review_named(name)
    ranker = FineTuningRanker(review, adapters)
    return {
        "off": loss(labels_as_read(held_out_ranker(review), review.labels)),
        "on": loss(labels_as_read(ranker, review.labels)),  # type: ignore[arg-type]
        "versions": ranker.log,
    }


def main() -> None:
    arguments = harness.parse_arguments(__doc__)
    rows = harness.collect(
        partial(measure, harness.held_out_adapters(arguments.work)),
        [{"name": name} for name in harness.MEASURED_ON],
        arguments.work / "on_and_off.jsonl",
        arguments.processes,
    )

    def line(name: str, some: list[harness.Row]) -> list[object]:
        off, on = (np.mean([row[run] for row in some]) for run in ("off", "on"))
        weights = [version["weight"] for row in some for version in row["versions"]]
        promoted = f"{np.count_nonzero(weights)} of {len(weights)}"
        return [name, f"{off:.4f}", f"{on:.4f}", on / off, promoted]

    table = [*(line(row["name"], [row]) for row in rows), line("Mean", rows)]
    harness.print_table(["Review", "Loss, off", "Loss, on", "Ratio", "Versions promoted"], table)


if __name__ == "__main__":
    main()
