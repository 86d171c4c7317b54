"""Label Studio projects that litscreen keeps beside a review's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from litscreen.credentials import Credentials
from litscreen.labelstudio import wiring
from litscreen.labelstudio.client import Json, LabelStudio, project_key
from litscreen.labelstudio.config import shipped_config
from litscreen.labelstudio.interface import Interface, read_interface
from litscreen.labelstudio.once import make_project
from litscreen.labelstudio.question import NO_CRITERIA, as_attribute
from litscreen.labelstudio.reasons import KEYS
from litscreen.labelstudio.tasks import task_data
from litscreen.records.record import Record
from screeners.question import Question

LONGEST_TITLE = 50


@dataclass(frozen=True)
class Companion:
    name: str
    part: str
    """Its interface, in `label_config/parts`."""
    purpose: str
    instructions: str

    @cached_property
    def interface(self) -> Interface:
        return read_interface(shipped_config(f"parts/{self.part}"), {})

    def find_key(self, client: LabelStudio, key: str) -> str:
        """Empty if the review with this key has none."""
        found = client.projects("id", "created_at", "description")
        ours = (remote for remote in found if remote["description"] == self._description(key))
        return next(map(project_key, ours), "")

    def ensure(self, client: LabelStudio, key: str, title: str) -> str:
        """Returns its key."""
        name = f"{self.name}: {title}"
        wanted = {
            "title": name if len(name) <= LONGEST_TITLE else name[: LONGEST_TITLE - 1] + "…",
            "description": self._description(key),
            "label_config": shipped_config(f"parts/{self.part}"),
            "expert_instruction": self.instructions,
        }
        return self.find_key(client, key) or project_key(make_project(client, wanted))

    def task_data(self, record: Record, question: Question | None, reasons: Sequence[str]) -> Json:
        return {
            **task_data(record, self.interface),
            "question": question.text if question else "",
            "criteria": (question and question.criteria) or NO_CRITERIA,
            "reasons": [
                {"value": value, **({"hotkey": KEYS[place]} if place < len(KEYS) else {})}
                for place, value in enumerate(map(as_attribute, reasons))
            ],
        }

    def _description(self, key: str) -> str:
        return f"{self.purpose} Kept by litscreen for project {key}."


def wire_companion(
    client: LabelStudio, credentials: Credentials, companion_id: int, review_id: int
) -> None:
    """An answer there then starts a round of the review."""
    url = f"{credentials.backend_url(review_id)}/companion"
    hooks = [hook["url"] for hook in client.get("/api/webhooks/", project=companion_id)]
    if url not in hooks:
        former = [hook for hook in hooks if hook.endswith("/companion")]
        wiring.wire_webhook(client, companion_id, url, former)
