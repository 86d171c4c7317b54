"""Time the ranker against ASReview, and the encoder against its stock int8 export.

python -m benchmarks.ranking.speed refit scaling encoding [--asreview-python PATH]

`refit` needs an interpreter that has asreview 3.0.8.
Everything runs on one core, in turns, and is counted in CPU seconds.
"""

import argparse
import csv
import os
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from threadpoolctl import threadpool_limits

from benchmarks.ranking.harness import all_reviews, encode
from screeners import load_screener
from screeners.encoders import DEFAULT_ENCODER, TextEncoder
from screeners.interface import Document, Question, Vectors
from screeners.metrics import best_first

QUESTION = Question("What is the effect of interventions on the mental health of children?")
POOL = 50_000
DECISIONS = (2_000, 20_000)
REPEATS = 3
STOCK_EXPORT = ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")


def mixed_pool(size: int) -> tuple[list[Document], list[bool]]:
    """Records drawn from all the reviews, each with the decision made in its own."""
    records = [p for r in all_reviews() for p in zip(r.documents, r.labels.tolist(), strict=True)]
    # ASReview cannot read a field this long.
    records = [record for record in records if len(record[0].abstract) < 2**17]
    drawn = random.Random(0).sample(records, size)
    return [document for document, _ in drawn], [label for _, label in drawn]


def write_pool(size: int, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["title", "abstract", "label"])
        table.writerows(
            (d.title, d.abstract, int(y)) for d, y in zip(*mixed_pool(size), strict=True)
        )


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def rank_command_cost(file: Path) -> tuple[float, float]:
    """CPU seconds and peak GB of `litscreen rank` up to a written word-based ranking."""
    options = ["--question", QUESTION.text, "--model", "words", "-o", f"{file}.ranked.csv"]
    command = [sys.executable, "-m", "litscreen", "rank", str(file), *options]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"rank failed on {file}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9


def refit(options: argparse.Namespace, folder: Path) -> None:
    file = folder / "pool.csv"
    write_pool(POOL, file)
    documents, labels = mixed_pool(POOL)
    vectors = encode(TextEncoder.pretrained(DEFAULT_ENCODER), documents)
    ranker = load_screener().prepare(QUESTION, documents, vectors)
    script = Path(__file__).with_name("asreview_side.py")
    with subprocess.Popen(
        [options.asreview_python, script, file],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd=folder,  # Importing ASReview leaves a cache file behind.
    ) as peer:
        assert peer.stdout
        compare("File to first ranking", float(peer.stdout.readline()), rank_command_cost(file)[0])
        for count in DECISIONS:
            decisions = dict(enumerate(labels[:count]))
            theirs, ours = [], []
            for _ in range(REPEATS):
                print(count, file=peer.stdin, flush=True)
                theirs.append(float(peer.stdout.readline()))
                ours.append(cpu_seconds(lambda d=decisions: best_first(ranker.rank(d).scores)))
            compare(f"Refit with {count:,} decisions", min(theirs), min(ours))


def compare(name: str, theirs: float, ours: float) -> None:
    print(f"{name}: ASReview {theirs:.3f} s, litscreen {ours:.3f} s, {ours / theirs:.2f}×")


def whole_job_cost(size: int) -> tuple[float, float]:
    """Features with vectors, then a refit with 4% decided."""
    documents, labels = mixed_pool(size)
    vectors = encode(TextEncoder.pretrained(DEFAULT_ENCODER), documents)
    screener, decisions = load_screener(), dict(enumerate(labels[: size // 25]))
    screener.prepare(QUESTION, documents[:1], vectors[:1])
    seconds = cpu_seconds(lambda: screener.prepare(QUESTION, documents, vectors).rank(decisions))
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def scaling(options: argparse.Namespace, folder: Path) -> None:
    costs: dict[str, list[tuple[float, float]]] = {"rank, by words": [], "Python, with vectors": []}
    # In processes of their own, since a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for size in (10_000, 100_000):
            pool.submit(write_pool, size, folder / f"{size}.csv").result()
            costs["rank, by words"].append(rank_command_cost(folder / f"{size}.csv"))
            costs["Python, with vectors"].append(pool.submit(whole_job_cost, size).result())
    for name, ((small, _), (large, memory)) in costs.items():
        print(f"{name}: {small:.1f} s, {large:.1f} s, {large / small:.1f}×, {memory:.2f} GB")


def stock_encoder(batch_size: int) -> Callable[[list[Document]], object]:
    """The published int8 ONNX export at 256 tokens, with texts of like length batched together."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(*STOCK_EXPORT), options)
    tokenizer = TextEncoder.pretrained(DEFAULT_ENCODER).checkpoint().tokenizer()
    tokenizer.enable_truncation(256)
    tokenizer.enable_padding()

    def encode_batch(texts: list[str]) -> Vectors:
        rows = [(e.ids, e.attention_mask, e.type_ids) for e in tokenizer.encode_batch_fast(texts)]
        ids, mask, types = np.array(rows).transpose(1, 0, 2)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": types}
        return np.einsum("btd,bt->bd", session.run(None, inputs)[0], mask.astype(np.float32))

    def encode_all(documents: list[Document]) -> object:
        texts = sorted((f"{d.title} {d.abstract}" for d in documents), key=len)
        return [encode_batch(texts[n : n + batch_size]) for n in range(0, len(texts), batch_size)]

    return encode_all


def encoding(options: argparse.Namespace, folder: Path) -> None:
    documents, _ = mixed_pool(400)
    encoders = {f"stock, {size} at a time": stock_encoder(size) for size in (1, 8)}
    encoders["litscreen"] = TextEncoder.pretrained(DEFAULT_ENCODER).encode
    runs = [partial(each, documents) for each in encoders.values()]
    rates = len(documents) / np.min([list(map(cpu_seconds, runs)) for _ in range(REPEATS)], axis=0)
    for name, rate in zip(encoders, rates, strict=True):
        print(f"{name}: {rate:.0f} records a second, {rate / rates[:-1].max():.2f}×")


def main() -> None:
    parts = {"scaling": scaling, "refit": refit, "encoding": encoding}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--asreview-python", default=sys.executable, type=os.path.abspath)
    options = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with TemporaryDirectory() as folder, threadpool_limits(1):
        for name, part in parts.items():
            if name in options.parts:
                part(options, Path(folder))


if __name__ == "__main__":
    main()
