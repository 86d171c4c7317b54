"""Print 100 reasons to read: five reviews, before any decision and after 150, best record first.

python -m benchmarks.ranking.reasons [REVIEW ...]
"""

import argparse
from itertools import islice

import numpy as np

from benchmarks.ranking.harness import all_reviews, held_out_ranker
from litscreen.labelstudio.predictions import reason
from screeners.reviews import reviews_named
from screeners.simulation import replay

REVIEWS = (
    "Appenzeller-Herzog_2020",
    "Cochrane_CD013199",
    "Cohen_2006_SkeletalMuscleRelaxants",
    "Ames_2024_back_pain",
    "Nagtegaal_2019",
)
REFITS = (0, 125)
PLACES = np.array([0, 0.01, 0.03, 0.08, 0.15, 0.3, 0.45, 0.6, 0.8, 0.95])
"""Among the unread records. Reviewers see more of the top."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", nargs="*", default=REVIEWS)
    for review in reviews_named(all_reviews(), parser.parse_args().reviews):
        ranker = held_out_ranker(review)
        print(f"\n# {review.question.text}")
        for refits in REFITS:
            step = next(islice(replay(ranker, review.labels), refits, None))
            print(f"## After {len(review.labels) - len(step.unread)} decisions")
            for row in step.unread[(PLACES * len(step.unread)).astype(int)]:
                document, chance = review.documents[row], step.ranking.probabilities[row]
                told = reason(document, chance, ranker.scorer().explain(document))
                print(f"{'+' if review.labels[row] else '-'} {document.title[:70]}\n    {told}")


if __name__ == "__main__":
    main()
