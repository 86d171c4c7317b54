"""What a round serves: the active learner's ranking, a fine-tuned version's, or their blend."""

import numpy as np
from numpy.typing import NDArray

from litscreen.engine import Engine
from litscreen.rounds.version_scores import load_scores
from litscreen.rounds.versions import list_versions, version_in_use
from litscreen.store.tables import Project
from screeners.adapters.blending import alone, blended
from screeners.interface import Labels, Ranking


def served_ranking(
    engine: Engine,
    project: Project,
    task_ids: NDArray[np.int64],
    ranking: Ranking,
    labels: Labels,
) -> tuple[Ranking, str | None]:
    """The ranking to serve, and the name of the version in it if there is one."""
    version = version_in_use(project, list_versions(engine.store, project.key))
    if version is None:
        return ranking, None
    scores = load_scores(engine.store, project, version, task_ids)
    if project.settings.pin:
        return alone(ranking, scores), version.name
    blend = blended(ranking, scores, version.validation.weight, labels)
    return blend, f"{version.name}-blend"
