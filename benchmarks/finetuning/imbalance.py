"""Houlsby against Pfeiffer as includes get rarer: where should the default switch?

Each review's training half is thinned to 300 decisions at each ratio.
"""

from functools import partial

import numpy as np

from benchmarks.finetuning import harness
from screeners.adapters.screener import AdapterScreener
from screeners.adapters.settings import FineTuneSettings
from screeners.metrics import auc

DECISIONS = 300
EXCLUDES_PER_INCLUDE = (3, 12, 50)
REVIEWS = (*harness.TUNED_ON[:2], "Wallace_2010_COPD")
"""These have enough of both kinds for every ratio."""
COMPARED = ("houlsby", "pfeiffer")


def measure(adapters: str, name: str, configuration: str) -> harness.Row:
    review = harness.review_named(name)
    screener = AdapterScreener(FineTuneSettings(configuration=configuration, adapters=adapters))
    frozen = screener.freeze(review.documents)
    train, test = harness.halves(review, seed=0)
    includes, excludes = train[review.labels[train]], train[~review.labels[train]]
    losses = {}
    for ratio in EXCLUDES_PER_INCLUDE:
        count = round(DECISIONS / (ratio + 1))
        taught = np.concatenate([includes[:count], excludes[: DECISIONS - count]])
        screener.fit([frozen[p] for p in taught], review.labels[taught].tolist())
        losses[str(ratio)] = 1 - auc(review.labels[test], screener.score([frozen[p] for p in test]))
    return {"losses": losses}


def cases() -> list[harness.Row]:
    return [
        {"name": name, "configuration": configuration}
        for name in REVIEWS
        for configuration in COMPARED
    ]


def main() -> None:
    arguments = harness.parse_arguments(__doc__)
    rows = harness.collect(
        partial(measure, harness.held_out_adapters(arguments.work)),
        cases(),
        arguments.work / "imbalance.jsonl",
        arguments.processes,
    )
    table = []
    for ratio in map(str, EXCLUDES_PER_INCLUDE):
        losses = [row["losses"][ratio] for row in rows]
        houlsby, pfeiffer = np.reshape(losses, (-1, len(COMPARED))).T
        gap = pfeiffer - houlsby
        spread = f"{gap.mean():+.4f} ± {gap.std(ddof=1) / np.sqrt(len(gap)):.4f}"
        table.append([f"1:{ratio}", len(gap), houlsby.mean(), pfeiffer.mean(), spread])
    header = ["Ratio", "Reviews", "Houlsby", "Pfeiffer", "Difference ± standard error"]
    harness.print_table(header, table)


if __name__ == "__main__":
    main()
