"""Other models' views of the records, as features whose weight the decisions settle."""

import numpy as np
from scipy.special import logit

from screeners.errors import ScreeningError
from screeners.features.experience import Floats
from screeners.interface import Opinions, Scores

CHANCE_SCALE, ANSWER_SCALE = 0.2, 0.1
"""Of a standardised column: how readily the learner turns to it."""
_SUREST = 0.002
_FIRST_TRUST = 0.67
_GENERAL_SCALE, _RIDGE = 0.3, 3.0
_FEWEST = 10
"""So many records at the mean are added to a column, so that a handful make no outlier."""


def opinion_columns(opinions: Opinions, dense: Floats, general: Floats) -> tuple[Floats, Floats]:
    """The features, and what the chances add to each score before any decision.

    A record without an opinion gets that of the records like it, so it neither rises nor sinks
    among them. A source of chances starts with as much trust as it agrees with the `general`
    score, so one that is random or reversed starts with none.
    """
    chances, answers = np.asarray(opinions.chances, float), np.asarray(opinions.answers, float)
    if any(each.ndim != 2 or len(each) != len(general) for each in (chances, answers)):
        raise ScreeningError(f"Opinions need one row for each of the {len(general):,} records.")
    if ((chances < 0) | (chances > 1)).any():
        raise ScreeningError("A chance of inclusion is a number from 0 to 1, or NaN for none.")
    looks = np.column_stack([dense, _GENERAL_SCALE * general])
    columns = [ANSWER_SCALE * _filled(answers, looks)[0]]
    head_start = np.zeros(len(general))
    for source in logit(chances.clip(_SUREST, 1 - _SUREST)).T:
        both, known = np.hstack(_filled(source[:, None], looks)), np.isfinite(source)
        own = _standardised(general[known, None].astype(float))[:, 0]
        agreement = both[known, 0] @ own / (len(own) + _FEWEST)
        columns.append(CHANCE_SCALE * both)
        head_start += _FIRST_TRUST * max(agreement, 0) * both.sum(axis=1)
    return np.hstack(columns).astype(np.float32), head_start.astype(np.float32)


def _filled(columns: Scores, looks: Floats) -> tuple[Scores, Scores]:
    """Standardised and without gaps; and what the other records' opinions predict for each."""
    known = np.isfinite(columns).all(axis=1)
    if not (columns.size and known.any()):
        return np.zeros_like(columns), np.zeros_like(columns)
    given, centred = _standardised(columns[known]), looks - looks[known].mean(axis=0)
    read = centred[known]
    inverse = np.linalg.inv(read.T @ read + _RIDGE * np.eye(looks.shape[1])).astype(np.float32)
    predicted = (centred @ (inverse @ (read.T @ given.astype(np.float32)))).astype(float)
    filled, own_say = predicted.copy(), ((read @ inverse) * read).sum(axis=1, keepdims=True)
    filled[known] = given
    predicted[known] = (predicted[known] - own_say * given) / (1 - own_say)
    return filled, predicted


def _standardised(columns: Scores) -> Scores:
    centred = columns - columns.sum(axis=0) / max(len(columns), 1)
    return centred / np.sqrt(((centred**2).sum(axis=0) + _FEWEST) / (len(columns) + _FEWEST))
