"""Measure reading and de-duplication on real exports, labelled searches and large inputs.

python -m benchmarks.records exports duplicates scaling [--shared ../shared]
"""

import argparse
import json
import os
import random
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from litscreen.records.duplicates import deduplicate
from litscreen.records.reading import read_files
from litscreen.records.record import Record
from litscreen.records.writing import write_records

BIB_DEDUPE_RECALL = {"diabetes": 1.0, "digital_work": 0.9973, "respiratory": 0.9358}
"""As its author published them in May 2024."""
SIZES = (10_000, 100_000)
REPEATS = 3


@dataclass(frozen=True)
class Quality:
    lost: int
    """Publications that were merged into another."""
    recall: float
    """The share of surplus records that was removed."""
    doubtful: int


def describe_export(path: Path) -> dict[str, Any]:
    """In the terms of `expected.json`."""
    reading = read_files([path])
    return {
        "format": reading.summaries[0].format,
        "records": len(reading.records),
        "with_abstract": sum(bool(record.abstract.strip()) for record in reading.records),
        "first_title": reading.records[0].title,
    }


def duplicate_quality(records: Sequence[Record]) -> Quality:
    """`records` have their true publication in the field `cluster`."""
    truth = {record.id: record.fields["cluster"] for record in records}
    result = deduplicate([replace(record, fields={}) for record in records])
    pieces = sum(len({truth[record_id] for record_id in ids}) for ids in result.merged_ids)
    publications = len(set(truth.values()))
    recall = 1 - (pieces - publications) / (len(records) - publications)
    return Quality(pieces - len(result.records), recall, len(result.doubtful))


def exports(shared: Path) -> None:
    expected = json.loads((shared / "exports" / "expected.json").read_text(encoding="utf-8"))
    wrong = [n for n, facts in expected.items() if describe_export(shared / "exports" / n) != facts]
    print(f"{len(expected) - len(wrong)} of {len(expected)} exports match", *wrong)


def duplicates(shared: Path) -> None:
    for name, published in BIB_DEDUPE_RECALL.items():
        found = duplicate_quality(read_files([shared / "duplicates" / f"{name}.jsonl.gz"]).records)
        print(
            f"{name}: {found.lost} lost, recall {found.recall:.4f} (bib-dedupe {published:.4f}), "
            f"{found.doubtful} doubtful pairs"
        )


def large_search(texts: Sequence[Record], citations: Sequence[Record], size: int) -> list[Record]:
    """Real titles and abstracts under invented citations. A fifth are copies, spelt otherwise."""
    rng = random.Random(size)
    records = [
        replace(
            text,
            authors=rng.choice(citations).authors,
            journal=rng.choice(citations).journal,
            year=str(rng.randint(1990, 2025)),
            volume=str(rng.randint(1, 120)),
            pages=f"{page}-{page + rng.randint(0, 14)}",
            doi=f"10.1000/{number}" if rng.random() < 0.7 else "",
            fields={},
        )
        for number, text in enumerate(rng.sample(texts, size * 4 // 5))
        for page in [rng.randint(1, 2000)]
    ]
    records += [
        replace(record, title=record.title.upper() + ".", doi="", abstract=record.abstract[:1200])
        for record in rng.choices(records, k=size - len(records))
    ]
    rng.shuffle(records)
    return [replace(record, id=number) for number, record in enumerate(records)]


def write_inputs(shared: Path, folder: Path, extensions: Sequence[str]) -> None:
    texts = read_files(sorted((shared / "reviews").glob("*.jsonl.gz"))).records
    citations = read_files(sorted((shared / "duplicates").glob("*.jsonl.gz"))).records
    for size in SIZES:
        records = large_search(texts, citations, size)
        for extension in extensions:
            write_records(folder / f"{size}.{extension}", records)


def dedupe_cost(source: Path) -> tuple[float, float]:
    """CPU seconds and peak GB of the whole command."""
    command = [
        sys.executable,
        "-m",
        "litscreen",
        "dedupe",
        str(source),
        "-o",
        f"{source}.out.jsonl",
    ]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"dedupe failed on {source}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9


def scaling(shared: Path, extensions: Sequence[str] = ("jsonl", "csv", "ris")) -> None:
    with TemporaryDirectory() as folder:
        # In a process of its own, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, shared, Path(folder), extensions).result()
        for extension in extensions:
            runs = [
                [dedupe_cost(Path(folder, f"{size}.{extension}")) for size in SIZES]
                for _ in range(REPEATS)
            ]
            (small, _), (large, memory) = (min(costs) for costs in zip(*runs, strict=True))
            print(
                f"{extension}: {small:.2f} s, {large:.1f} s, {large / small:.1f}×, {memory:.2f} GB"
            )


def main() -> None:
    parts = {"exports": exports, "duplicates": duplicates, "scaling": scaling}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    options = parser.parse_args()
    if not options.shared.is_dir():
        print(f"Skipped: the data folder {options.shared} is absent.")
        return
    for name in options.parts:
        parts[name](options.shared)


if __name__ == "__main__":
    main()
