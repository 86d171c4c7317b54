"""How much of what two screeners include does the first of them find alone?

python -m benchmarks.one_reviewer
"""

import gzip
import json
from statistics import mean

from benchmarks.ranking.harness import REVIEWS, all_reviews


def main() -> None:
    shares = []
    for review in all_reviews():
        path = REVIEWS / "votes" / f"{review.name}.jsonl.gz"
        if path.exists():
            included = dict(zip(review.ids, review.labels, strict=True))
            with gzip.open(path, "rt", encoding="utf-8") as lines:
                votes = [vote for vote in map(json.loads, lines) if included[vote["id"]]]
            shares.append(mean(v["first"] for v in votes if v["first"] or v["second"]))
            print(f"{review.name}: {shares[-1]:.1%}")
    print(f"Mean of {len(shares)}: {mean(shares):.1%}, from {min(shares):.1%} to {max(shares):.1%}")


if __name__ == "__main__":
    main()
