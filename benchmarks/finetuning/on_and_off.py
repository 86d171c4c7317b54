"""Screening a whole review with fine-tuning on, against off.

All runs follow the protocol of `litscreen simulate` from a cold start. The one with fine-tuning
does what a project with `--fine-tune-every` does: it trains, validates, and serves the newest
promoted version in a fading blend. A third serves every version, to show what the promotion
rule holds back.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache, partial
from typing import Any

import numpy as np
from torch import Tensor

from benchmarks.finetuning import harness
from benchmarks.ranking.harness import held_out_ranker
from screeners.adapters.blending import blended
from screeners.adapters.finetuning import FineTuned, fine_tune
from screeners.adapters.promotion import BLEND_WEIGHT, shortfall
from screeners.adapters.screener import AdapterScreener
from screeners.adapters.settings import FineTuneSettings
from screeners.interface import Document, Labels, Progress, Ranking
from screeners.metrics import auc, loss
from screeners.reviews import Review
from screeners.simulation import labels_as_read

EVERY = 150
LAST_SHARE = 0.4
"""No fine-tune starts once this share of the pool is read, to keep the run affordable."""
ScreenerFor = Callable[[FineTuneSettings], AdapterScreener]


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
    def __init__(
        self, review: Review, adapters: str, screener: ScreenerFor, serves_all: bool
    ) -> None:
        self.review, self.settings = review, FineTuneSettings(adapters=adapters)
        self.learner = held_out_ranker(review)
        self.screener, self.serves_all = screener, serves_all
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
        return blended(ranking, self._served.scores, BLEND_WEIGHT, labels)

    def _fine_tune(self, labels: Labels) -> None:
        screener = self.screener(self.settings.for_decisions(list(labels.values())))
        result = fine_tune(screener, self.learner, self.review.documents, labels)
        if result.validation.weight or self.serves_all:
            self._served = result
        # For the log only: how the version would rank what is still unread.
        unread = np.setdiff1d(np.arange(len(self.review.labels)), list(labels))
        learner = self.learner.rank(labels)
        blend = blended(learner, result.scores, BLEND_WEIGHT, labels)
        truth = self.review.labels[unread]
        losses = [1 - auc(truth, r.scores[unread]) for r in (learner, blend) if truth.any()]
        self.log.append({"decisions": len(labels), **asdict(result.validation), "unread": losses})


def measure(adapters: str, name: str) -> harness.Row:
    review = harness.review_named(name)
    screener = cache(partial(Remembering, documents=review.documents))
    on, every = (
        FineTuningRanker(review, adapters, screener, serves_all) for serves_all in (False, True)
    )
    rankers: dict[str, Any] = {"off": held_out_ranker(review), "on": on, "every": every}
    losses = {run: loss(labels_as_read(ranker, review.labels)) for run, ranker in rankers.items()}
    return {**losses, "versions": on.log}


def main() -> None:
    arguments = harness.parse_arguments(__doc__)
    rows = harness.collect(
        partial(measure, harness.held_out_adapters(arguments.work)),
        [{"name": name} for name in harness.ON_AND_OFF],
        arguments.work / "on_and_off.jsonl",
        arguments.processes,
    )

    def line(name: str, some: list[harness.Row]) -> list[object]:
        off, on, every = (np.mean([row[run] for row in some]) for run in ("off", "on", "every"))
        versions = [version for row in some for version in row["versions"]]
        promoted = f"{sum(version['weight'] > 0 for version in versions)} of {len(versions)}"
        unread = np.reshape([v["unread"] for v in versions if v["unread"]], (-1, 2))
        better = f"{np.sum(unread[:, 1] < unread[:, 0])} of {len(unread)}"
        return [name, f"{off:.4f}", f"{on:.4f}", on / off, promoted, every / off, better]

    table = [*(line(row["name"], [row]) for row in rows), line("Mean", rows)]
    header = ["Review", "Loss, off", "Loss, on", "Ratio", "Versions promoted"]
    harness.print_table([*header, "Ratio, every version served", "Better on the unread"], table)


if __name__ == "__main__":
    main()
