"""litscreen as a `LabelStudioMLBase`, for teams that run `label-studio-ml start`.

It works with label-studio-ml 2.x and 1.0.9, whose signatures differ. Their servers have no place
for a project's secret, so this offers scores and suggestions, and `litscreen serve` the rest.
"""

import os
import threading
from functools import cache
from typing import Any

from label_studio_ml.model import LabelStudioMLBase

from litscreen.engine import open_engine
from litscreen.gateway.gateway import Gateway
from litscreen.gateway.supervisor import Supervisor
from litscreen.labelstudio.client import Json, project_key

_starting = threading.Lock()


class LitscreenModel(LabelStudioMLBase):
    def setup(self) -> None:
        """2.x only. It makes an instance for every request and then reads the version."""
        if self.project_id and self.label_config:
            message = {"schema": self.label_config, "extra_params": self.get("extra_params")}
            self.set("model_version", _serving().setup(_key(int(self.project_id)), message))

    def predict(self, tasks: list[Json], context: Any = None, **_ignored: Any) -> list[Json]:
        if not tasks:
            return []
        message = {"tasks": tasks, "label_config": self.label_config}
        return _serving().predict(_key(tasks[0]["project"]), message)

    def fit(self, *args: Any, **kwargs: Any) -> Json:
        """Only asks for a round. 1.0.9 calls this in a process that ends right afterwards."""
        action, data = (kwargs["event"], kwargs["data"]) if "event" in kwargs else args[:2]
        gateway = _gateway(os.getpid())
        gateway.event(_key(data["project"]["id"]), {**data, "action": action})
        gateway.inbox.deliver(settle_seconds=0)
        return {"status": "accepted"}


def _serving() -> Gateway:
    with _starting:
        return _supervised(os.getpid())


@cache
def _gateway(_process: int) -> Gateway:
    """One for each process, because connections and threads do not survive a fork."""
    return Gateway(open_engine())


@cache
def _supervised(process: int) -> Gateway:
    Supervisor(_gateway(process)).start()
    return _gateway(process)


@cache
def _key(project_id: int) -> str:
    """These servers drop the creation time from a project's name. The API has it."""
    engine = _gateway(os.getpid()).engine
    if engine.has_token:
        return project_key(engine.label_studio.project(project_id))
    return str(project_id)
