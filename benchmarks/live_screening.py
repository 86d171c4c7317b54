"""Screen a finished review through Label Studio's API, and compare the loss with `simulate`'s.

    python -m benchmarks.live_screening REVIEW.jsonl.gz --question Q --model HELD_OUT_MODEL

The simulated reviewer gives the true labels and never waits for a round.
"""

import argparse
import csv
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from litscreen.records.reading import read_files
from screeners.metrics import loss
from tests.support.backend import Backend
from tests.support.label_studio import LabelStudio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("review", type=Path)
    parser.add_argument("--question", required=True)
    parser.add_argument("--model", required=True, help="Trained without this review.")
    parser.add_argument("--reading-seconds", type=float, default=0.0)
    options = parser.parse_args()
    labels = {str(r.id): bool(int(r.fields["label"])) for r in read_files([options.review]).records}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        label_studio = LabelStudio(folder / "label-studio")
        backend = Backend(folder / "backend", label_studio)
        for service in (label_studio, backend):
            stack.callback(service.kill)
            service.start()
        model, replay = ["--model", options.model], folder / "replay.csv"
        backend.cli(
            "simulate", options.review, "--question", options.question, *model, "-o", replay
        )
        with replay.open(encoding="utf-8-sig", newline="") as rows:
            simulated = [labels[row["id"]] for row in csv.DictReader(rows)]
        project = backend.create(*model, file=options.review, question=options.question)
        reviewer, screened = label_studio.admin, []
        while task := reviewer.next_task(project):
            time.sleep(options.reading_seconds)
            screened.append(labels[str(task["data"]["record_id"])])
            reviewer.decide(task["id"], "Include" if screened[-1] else "Exclude")
        print(backend.cli("status", project).stdout)
    live, replayed = loss(screened), loss(simulated)
    print(
        f"{len(screened)} tasks: loss {live:.4f}, simulate {replayed:.4f}, {live / replayed:.3f}x"
    )


if __name__ == "__main__":
    main()
