"""Screen a finished review through Label Studio's API, and compare the loss with `simulate`'s.

    python -m benchmarks.live_screening REVIEW.jsonl.gz --question Q --model HELD_OUT_MODEL

The simulated reviewer gives the true labels and never waits for a round.
"""

import argparse
import csv
import time
from pathlib import Path

from benchmarks.servers import running_servers
from litscreen.records.reading import read_files
from screeners.metrics import loss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("review", type=Path)
    parser.add_argument("--question", required=True)
    parser.add_argument("--model", required=True, help="Trained without this review.")
    parser.add_argument("--reading-seconds", type=float, default=0.0)
    options = parser.parse_args()
    labels = {str(r.id): bool(int(r.fields["label"])) for r in read_files([options.review]).records}
    with running_servers() as (label_studio, backend):
        model, replay = ["--model", options.model], backend.folder / "replay.csv"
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
