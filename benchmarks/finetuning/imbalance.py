"""Houlsby against Pfeiffer as includes get rarer: where should the default switch?

Each review's training half is thinned to 400 decisions at each ratio that it can supply.
"""

from functools import partial

import numpy as np

from benchmarks.finetuning import harness
from screeners.adapters.screener import AdapterScreener
from screeners.adapters.settings import FineTuneSettings
from screeners.metrics import auc

DECISIONS = 400
EXCLUDES_PER_INCLUDE = (3, 6, 12, 25, 50)
SEEDS = (0, 1)
COMPARED = ("houlsby", "pfeiffer")


def measure(adapters: str, name: str, configuration: str) -> harness.Row:
    review = harness.review_named(name)
    screener = AdapterScreener(FineTuneSettings(configuration=configuration, adapters=adapters))
    frozen = screener.freeze(review.documents)
    losses: dict[str, list[float]] = {}
    for seed in SEEDS:
        train, test = harness.halves(review, seed)
        includes, excludes = train[review.labels[train]], train[~review.labels[train]]
        for ratio in EXCLUDES_PER_INCLUDE:
            count = round(DECISIONS / (ratio + 1))
            taught = np.concatenate([includes[:count], excludes[: DECISIONS - count]])
            if len(taught) == DECISIONS:
                screener.fit([frozen[p] for p in taught], review.labels[taught].tolist())
                loss = 1 - auc(review.labels[test], screener.score([frozen[p] for p in test]))
                losses.setdefault(str(ratio), []).append(loss)
    return {"losses": {ratio: float(np.mean(values)) for ratio, values in losses.items()}}


def cases() -> list[harness.Row]:
    return [
        {"name": name, "configuration": configuration}
        for name in harness.TUNED_ON + harness.MEASURED_ON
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
        losses = [row["losses"][ratio] for row in rows if ratio in row["losses"]]
        houlsby, pfeiffer = np.reshape(losses, (-1, len(COMPARED))).T
        gap = pfeiffer - houlsby
        spread = f"{gap.mean():+.4f} ± {gap.std(ddof=1) / np.sqrt(len(gap)):.4f}"
        table.append([f"1:{ratio}", len(gap), houlsby.mean(), pfeiffer.mean(), spread])
    header = ["Ratio", "Reviews", "Houlsby", "Pfeiffer", "Difference ± standard error"]
    harness.print_table(header, table)


if __name__ == "__main__":
    main()
