"""An invented review, built from phrases. No study, result or journal in it is real."""

import json
import random
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from litscreen.records.record import Record

TITLE = "Invented sample: exercise for depression"
QUESTION = "Does exercise reduce depressive symptoms in adults with depression?"
CRITERIA = (
    "Include randomised trials of an exercise programme in adults with depression that report "
    "depressive symptoms. Exclude studies in children or animals, observational studies, "
    "reviews and protocols."
)
FILE = "invented-sample.jsonl"
SOURCE = "Invented for the litscreen demo"

ELEMENTS = ("population", "intervention", "outcome", "design")
MISSES = (0, 1, 2, 3, 4)
MISS_SHARES = (0.08, 0.17, 0.25, 0.25, 0.25)
"""How many of the four elements a record gets wrong. One miss is a near miss; none, an include."""
SHARE_WITHOUT_ABSTRACT = 0.05


@dataclass(frozen=True)
class SampleReview:
    records: list[Record]
    labels: dict[str | int, bool]
    """The right decision for each record id. True is an include."""

    def write(self, path: Path, with_labels: bool = False) -> Path:
        """Write JSON Lines, as `create`, `rank` and `simulate` read them."""
        with path.open("w", encoding="utf-8") as file:
            for record in self.records:
                row = {
                    name: getattr(record, name)
                    for name in ("id", "title", "abstract", "year", "journal")
                }
                if with_labels:
                    row["label"] = int(self.labels[record.id])
                file.write(json.dumps(row) + "\n")
        return path


def sample_review(count: int = 300, seed: int = 0) -> SampleReview:
    """The same records for the same seed. A smaller count gives the start of a larger one."""
    phrases = tomllib.loads(files(__package__).joinpath("phrases.toml").read_text("utf-8"))
    chance = random.Random(seed)
    records: dict[str, Record] = {}
    labels: dict[str | int, bool] = {}
    while len(records) < count:
        missed = chance.sample(ELEMENTS, chance.choices(MISSES, MISS_SHARES)[0])
        title, abstract = _invent_study(phrases, missed, chance)
        if title not in records:
            record_id = f"invented-{seed}-{len(records) + 1}"
            year = str(chance.randint(1998, 2024))
            records[title] = Record(record_id, title, abstract, year=year, journal=SOURCE)
            labels[record_id] = not missed
    return SampleReview(list(records.values()), labels)


def _invent_study(
    phrases: Mapping[str, Any], missed: list[str], chance: random.Random
) -> tuple[str, str]:
    chosen = {
        element: chance.choice(phrases[element]["other" if element in missed else "eligible"])
        for element in ELEMENTS
    }
    design = phrases["designs"][chosen.pop("design")]
    outcome, measure = chosen.pop("outcome")
    effect = chance.uniform(0.1, 0.9)
    margin = chance.uniform(0.3, 0.9) * effect
    slots = {
        **chosen,
        **{name: chance.choice(options) for name, options in phrases["detail"].items()},
        "outcome": outcome,
        "measure": measure,
        "size": chance.randint(*design["size"]),
        "weeks": chance.choice((6, 9, 10, 12, 16, 24)),
        "percent": chance.randint(58, 94),
        "effect": f"{effect:.2f} (95% CI {effect - margin:.2f} to {effect + margin:.2f})",
    }

    def sentence(options: list[str]) -> str:
        text = chance.choice(options).format(**slots)
        return text[0].upper() + text[1:]

    title = sentence(design["title"])
    if chance.random() < SHARE_WITHOUT_ABSTRACT:
        return title, ""
    parts = {
        "BACKGROUND": f"{sentence(phrases['background'])} {sentence(design['aim'])}",
        "METHODS": f"{sentence(design['methods'])} {sentence(phrases['measurement'])}",
        "RESULTS": sentence(design["results"]),
        "CONCLUSIONS": sentence(design["conclusion"]),
    }
    structured = chance.random() < 0.5
    return title, " ".join(
        f"{name}: {text}" if structured else text for name, text in parts.items()
    )
