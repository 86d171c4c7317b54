"""python -m benchmarks.team [CASE...] [--records 20000] [--against CHECKOUT]

CHECKOUT is another version's source, which goes through the same cases first.
"""

import argparse
import time
from pathlib import Path

from benchmarks.ranking.harness import ROOT
from benchmarks.team import cases
from benchmarks.team.key_press import key_press
from benchmarks.team.pages import pages
from benchmarks.team.site import running_site

CASES = {
    case.__name__: case
    for case in (
        cases.round_cpu,
        cases.reviewers,
        cases.exporting,
        cases.deleting,
        cases.earlier_decisions,
        cases.rerun,
        key_press,
        pages,
    )
}
NEW_CASES = ("key_press", "pages")
"""These are not compared with another version."""


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--records", type=int, default=20_000)
    parser.add_argument("--against", type=Path)
    options = parser.parse_args()
    for checkout in filter(None, (options.against, ROOT)):
        with running_site(checkout) as site:
            file, started = site.search(options.records), time.perf_counter()
            review = site.create(file)
            print(f"{checkout}\n  create, s: {time.perf_counter() - started:.1f}", flush=True)
            site.ready(review)
            for case in options.cases:
                if case in NEW_CASES and checkout != ROOT:
                    continue
                for name, value in CASES[case](site, review).items():
                    print(f"  {name}: {value:.4g}", flush=True)


if __name__ == "__main__":
    main()
