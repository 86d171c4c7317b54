"""What the backend keeps in memory to answer for one project."""

from dataclasses import dataclass

from litscreen.engine import Engine
from litscreen.labelstudio.interface import Interface
from litscreen.review.log import ReaderPlan
from litscreen.rounds.rank import NO_QUESTION, digest, version_name
from litscreen.rounds.state import interface_of
from litscreen.store.log import load_history
from litscreen.store.rankings import ProjectRanking, load_ranking
from litscreen.store.tables import Project
from screeners.interface import Encoder, Scorer


@dataclass(frozen=True)
class LiveProject:
    project: Project
    interface: Interface
    version: str
    scorer: Scorer
    encoder: Encoder | None
    """The one whose vectors `scorer` takes."""
    ranking: ProjectRanking | None = None
    blind_tasks: frozenset[int] = frozenset()
    reader: ReaderPlan | None = None


def latest(engine: Engine, project: Project) -> LiveProject | None:
    """The model of the project's latest round, if it has had one."""
    ranking = load_ranking(engine.store, project.key)
    if ranking is None:
        return None
    screener, history = engine.screener(ranking.model), load_history(engine.store, project.key)
    return LiveProject(
        project,
        interface_of(project),
        ranking.model_version,
        screener.load_scorer(ranking.scorer),
        screener.encoder if ranking.has_vectors else None,
        ranking,
        frozenset(history.blind_tasks),
        history.reader_in_use,
    )


def before_any_round(engine: Engine, project: Project, encoder: Encoder | None) -> LiveProject:
    """The shipped model on the question alone. `encoder` is in memory already, or None."""
    screener = engine.screener()
    vectors = encoder.encode([]) if encoder else None
    ranker = screener.prepare(project.question or NO_QUESTION, [], vectors)
    ranker.rank({})
    inputs = digest(project.question, project.label_config, project.settings)
    return LiveProject(
        project,
        interface_of(project),
        version_name(screener.name, encoder is not None, 0, inputs),
        ranker.scorer(),
        encoder,
    )
