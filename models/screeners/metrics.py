"""How good a ranking is. A measure that the labels leave undefined is NaN."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from screeners.interface import Scores, as_includes

TOP = 50


def best_first(scores: ArrayLike) -> NDArray[np.intp]:
    """Positions from the highest score down. Ties keep their order."""
    values = -np.asarray(scores, dtype=float)
    # Two quick sorts take a fifth of the time of one stable sort.
    order = np.argsort(values)
    ordered = values[order]
    levels = np.cumsum(ordered != np.roll(ordered, 1))
    return np.sort(levels << 32 | order) & 0xFFFFFFFF


def loss(labels_in_order: ArrayLike) -> float:
    """ASReview's normalised loss: the share of include/exclude pairs read in the wrong order."""
    labels = as_includes(labels_in_order)
    pairs = int(labels.sum()) * int((~labels).sum())
    return float(np.cumsum(~labels)[labels].sum() / pairs) if pairs else math.nan


def wss95(labels_in_order: ArrayLike) -> float:
    """Work saved over sampling: the share left unread at 95% recall, less 5%."""
    labels = as_includes(labels_in_order)
    includes = np.flatnonzero(labels)
    if not len(includes):
        return math.nan
    read = includes[math.ceil(95 * len(includes) / 100) - 1] + 1
    return float(1 - read / len(labels) - 0.05)


def auc(labels: ArrayLike, scores: ArrayLike) -> float:
    """The chance that an include outscores an exclude. A tie counts half."""
    included, values = as_includes(labels), np.asarray(scores, dtype=float)
    if included.all() or not included.any():
        return math.nan
    return float(share_outscored(values[included], values[~included]).mean())


def share_outscored(scores: Scores, others: Scores) -> Scores:
    """For each score, the share of the others below it. A tie counts half."""
    ordered = np.sort(others)
    below, not_above = (np.searchsorted(ordered, scores, side) for side in ("left", "right"))
    return (below + not_above) / (2 * len(others))


def accuracy_bottom_half(labels: ArrayLike, scores: ArrayLike) -> float:
    """AccBot50%: of the records scored below the median, the share that people excluded."""
    values = np.asarray(scores, dtype=float)
    bottom = as_includes(labels)[values < np.median(values)]
    return float(1 - bottom.mean()) if len(bottom) else math.nan


def accuracy_top(labels: ArrayLike, scores: ArrayLike) -> float:
    """AccTop50: of the 50 highest-scored records, the share that people included."""
    top = as_includes(labels)[best_first(scores)[:TOP]]
    return float(top.mean()) if len(top) else math.nan


def recall_curve(labels_in_order: ArrayLike) -> NDArray[np.float64]:
    """The share of all includes found after 0, 1, ... N records."""
    found = np.concatenate([[0], np.cumsum(as_includes(labels_in_order))])
    return found / max(found[-1], 1)
