"""A random check of the unread records: its size is fixed in advance and it is looked at once."""

from bisect import bisect_left

from screeners.stopping.target import check_target, fewest_missed, rejects


def sample_size(unread: int, found: int, recall: float = 0.95, confidence: float = 0.95) -> int:
    """The smallest sample that shows the recall target if it holds no include."""
    check_target(recall, confidence)
    missed = fewest_missed(found, recall)
    if missed > unread:
        return 0
    return bisect_left(
        range(unread),
        True,
        key=lambda size: rejects(_at_most(0, unread, missed, size), confidence),
    )


def recall_bound(
    unread: int, found: int, size: int, found_in_sample: int, confidence: float = 0.95
) -> float:
    """The lower confidence bound on recall. `unread` and `found` are those before the draw."""
    conceivable = range(found_in_sample, unread - (size - found_in_sample) + 1)
    ruled_out = bisect_left(
        conceivable,
        True,
        key=lambda hidden: rejects(_at_most(found_in_sample, unread, hidden, size), confidence),
    )
    most_includes = found + conceivable[ruled_out - 1]
    return (found + found_in_sample) / most_includes if most_includes else 1.0


def _at_most(found: int, unread: int, hidden: int, size: int) -> float:
    """The chance that a sample of `size` holds at most `found` of the `hidden` includes."""
    # Every command imports this package, and scipy.stats would double the time that takes.
    from scipy.stats import hypergeom

    return hypergeom.cdf(found, unread, hidden, size) if size else 1.0
