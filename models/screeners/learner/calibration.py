"""Turn the learner's log-odds into chances of inclusion.

On held-out reviews the log-odds hold as they are, except at the two ends. Rescaling them on a
review's own decisions made them worse, since those come from the top of the ranking.
"""

import numpy as np
from scipy.special import expit

from screeners.interface import Scores

_LOW, _LOW_DOUBT = -3.5, 0.25
"""Below this the chances are kept high on purpose: "under 1%" invites a careless exclude."""
_HIGH_DOUBT, _DECISIONS_TO_HALVE_IT = 0.8, 4
"""The question alone cannot make a record much likelier than even."""


def chances(scores: Scores, decisions: int) -> Scores:
    high_doubt = _HIGH_DOUBT / (1 + decisions / _DECISIONS_TO_HALVE_IT)
    return expit(
        scores - _LOW_DOUBT * np.minimum(scores - _LOW, 0) - high_doubt * np.maximum(scores, 0)
    )
