"""ASReview's default model on a labelled CSV file. Run it with ASReview's own interpreter.

It prints CPU seconds from the start to its first model, and then, for each number read from
standard input, those of one fit and rank with that many decisions.
"""

import sys
import time

import asreview
import numpy as np
from asreview.data import CSVReader
from asreview.models.models import get_ai_config


def main() -> None:
    # Its reader alone, without the database and duplicate search of a real project's import.
    table = CSVReader.read_data(sys.argv[1]).fillna("")
    labels = table["label"].to_numpy(dtype=int)
    cycle = asreview.ActiveLearningCycle.from_meta(get_ai_config()["value"])
    features = cycle.transform(table)

    def refit(rows: np.ndarray) -> None:
        cycle.fit(features[rows], labels[rows])
        cycle.rank(features)

    refit(np.array([labels.argmax(), labels.argmin()]))
    print(time.process_time(), flush=True)
    for line in sys.stdin:
        start = time.process_time()
        refit(np.arange(int(line)))
        print(time.process_time() - start, flush=True)


if __name__ == "__main__":
    main()
