"""The reviews, the held-out adapters and the resumable runner that these benchmarks share."""

import argparse
import json
import multiprocessing
import shutil
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.ranking.harness import REVIEWS, ROOT
from screeners.adapters.knowledge import adapter_path
from screeners.adapters.settings import CONFIGURATIONS, SHIPPED_ADAPTERS
from screeners.adapters.tasks.catalogue import read_task
from screeners.adapters.tasks.recipe import Recipe
from screeners.reviews import Review, load_reviews

MEASURED_ON = ("Wallace_2010_COPD", "Cohen_2006_ADHD", "Cochrane_CD015432", "Cochrane_CD011218")
TUNED_ON = (
    "Ames_2024_back_pain",
    "Cohen_2006_ProtonPumpInhibitors",
    "Du_2024_HPV",
    "Dalgaard_2022_ratio_qualitative",
    "Cohen_2006_Opioids",
    "Cohen_2006_SkeletalMuscleRelaxants",
)
"""The default settings were chosen on these, and on none of the others."""
ON_AND_OFF = (
    *MEASURED_ON,
    *("Nagtegaal_2019", "Bannach-Brown_2019", "Hamilton_2022", "Kitchenham_2010"),
)
HELD_OUT_EPOCHS = 3
"""A quarter of the shipped screening adapters' steps, which a CPU can afford."""

METHODS: dict[str, dict[str, Any]] = {
    **{f"{name.capitalize()} fusion": {"configuration": name} for name in CONFIGURATIONS},
    "No knowledge adapters": {"method": "adapter", "configuration": "houlsby"},
    "Full fine-tuning": {"method": "full"},
}

Row = dict[str, Any]


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--work",
        type=Path,
        default=ROOT / "build" / "adapter-benchmarks",
        help="keeps the held-out adapters and finished rows, so that a run resumes",
    )
    parser.add_argument("--processes", type=int, default=1, help="several can share one GPU")
    arguments = parser.parse_args()
    if not REVIEWS.is_dir():
        print(f"Skipped: the finished reviews are not in {REVIEWS}.")
        sys.exit(0)
    arguments.work.mkdir(parents=True, exist_ok=True)
    return arguments


@cache
def review_named(name: str) -> Review:
    return load_reviews(REVIEWS, [name])[0]


def held_out_adapters(work: Path) -> str:
    """The shipped PICO adapters, and screening ones that saw none of our reviews."""
    folder = work / "adapters"
    folder.mkdir(exist_ok=True)
    for configuration in CONFIGURATIONS:
        if not adapter_path(folder, "screening", configuration).exists():
            shutil.copy(adapter_path(SHIPPED_ADAPTERS, "pico", configuration), folder)
            task = read_task("screening", [REVIEWS], without=ON_AND_OFF + TUNED_ON)
            task.train(Recipe(configuration, epochs=HELD_OUT_EPOCHS), None).save(folder)
    return str(folder)


def halves(review: Review, seed: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """A random half of each kind to train on, in random order, and the other half."""
    random = np.random.default_rng(seed)
    kinds = [random.permutation(np.flatnonzero(review.labels == kind)) for kind in (True, False)]
    train, test = (np.concatenate([kind[side::2] for kind in kinds]) for side in (0, 1))
    return random.permutation(train), test


def collect(
    measure: Callable[..., Row], cases: Sequence[Row], results: Path, processes: int
) -> list[Row]:
    """`measure(**case)` for each case that the results file lacks. A row is both together."""
    lines = results.read_text().splitlines() if results.exists() else []
    rows = [json.loads(line) for line in lines]
    missing = [case for case in cases if not any(case.items() <= row.items() for row in rows)]
    if missing:
        with multiprocessing.get_context("spawn").Pool(processes) as pool:
            for row in pool.imap_unordered(partial(_measured, measure), missing):
                with results.open("a") as file:
                    print(json.dumps(row), file=file)
                rows.append(row)
    return [next(row for row in rows if case.items() <= row.items()) for case in cases]


def _measured(measure: Callable[..., Row], case: Row) -> Row:
    return case | measure(**case)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |")
    print()
