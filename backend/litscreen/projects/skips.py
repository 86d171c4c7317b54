"""Let Label Studio serve a record again to someone who skipped it.

It serves nobody a record on which they have an annotation, and a skip is one. The log keeps the
skip with its note, whatever becomes of it here.
"""

from datetime import datetime

from litscreen.engine import Engine
from litscreen.labelstudio.client import Json, unless_deleted
from litscreen.review.history import History
from litscreen.review.trail import Trail
from litscreen.store.tables import Project

_lifted: dict[tuple[str, int], Trail] = {}
"""Each task's trail when its skips were last lifted."""


def lift_skips(engine: Engine, project: Project, history: History, task: int) -> None:
    trail, client = history.trail(task), engine.label_studio
    if not trail.bare_skips or _lifted.get((project.key, task)) == trail:
        return
    with unless_deleted():
        annotations = client.get(f"/api/tasks/{task}/")["annotations"]
        oldest_first = sorted(annotations, key=lambda annotation: annotation["id"])
        skips = [annotation for annotation in oldest_first if _is_bare_skip(trail, annotation)]
        others = [annotation for annotation in oldest_first if annotation not in skips]
        if not others and history.readers_of(task) == 1:
            for skip in skips:
                client.delete(f"/api/annotations/{skip['id']}/")
        elif skips:
            # Were it deleted, the back arrow would open the other reviewer's vote in its place.
            heir = _owner((others or skips)[-1])
            for skip in (skip for skip in skips if _owner(skip) != heir):
                handed_over = {"completed_by": heir, "result": []}
                client.patch(f"/api/annotations/{skip['id']}/", handed_over)
    _lifted[project.key, task] = trail


def _is_bare_skip(trail: Trail, annotation: Json) -> bool:
    """As the log has it, and not since given a choice."""
    logged = trail.bare_skips.get(annotation["id"])
    if logged is None or not annotation["was_cancelled"]:
        return False
    return not annotation["result"] or datetime.fromisoformat(annotation["updated_at"]) == logged.at


def _owner(annotation: Json) -> int:
    return annotation["completed_by"]["id"]
