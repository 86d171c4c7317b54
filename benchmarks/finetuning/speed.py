"""CPU time to fine-tune on 500 decisions and rescore the pool, by each method in turn.

A run is all that the background job does with a model: load it, validate on the latest
decisions, train on all, and score every record. Nothing is kept from one run to the next.
"""

import os
import time
from itertools import chain, islice

import torch

from benchmarks.finetuning import harness
from benchmarks.finetuning.harness import METHODS
from screeners import load_screener
from screeners.adapters.finetuning import fine_tune
from screeners.adapters.screener import AdapterScreener
from screeners.adapters.settings import FineTuneSettings
from screeners.simulation import replay

REVIEW = "Wallace_2010_COPD"
DECISIONS = 500
FULL = "Full fine-tuning"


def measure(method: str) -> harness.Row:
    torch.set_num_threads(1)
    review = harness.review_named(REVIEW)
    learner = load_screener("words").prepare(review.question, review.documents, None)
    read = chain.from_iterable(step.batch.tolist() for step in replay(learner, review.labels))
    decisions = {position: bool(review.labels[position]) for position in islice(read, DECISIONS)}
    started = time.process_time()
    screener = AdapterScreener(FineTuneSettings(**METHODS[method]))
    fine_tune(screener, learner, review.documents, decisions)
    return {"seconds": time.process_time() - started, "precision": str(screener.backbone.precision)}


def main() -> None:
    arguments = harness.parse_arguments(__doc__)
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    cases = [{"method": method} for method in METHODS]
    rows = harness.collect(measure, cases, arguments.work / "speed.jsonl", processes=1)
    full = next(row["seconds"] for row in rows if row["method"] == FULL)
    table = [[r["method"], r["precision"], round(r["seconds"]), r["seconds"] / full] for r in rows]
    harness.print_table(["Method", "Precision", "CPU seconds", "Share of full fine-tuning"], table)


if __name__ == "__main__":
    main()
