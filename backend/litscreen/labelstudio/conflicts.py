"""The project in which conflicts are settled: one task for each, with the votes as text.

Label Studio's table opens a record on its newest annotation, whoever made it. A task of its own
gives the settler an empty form, and gives litscreen the settler's name.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache

import msgspec

from litscreen.labelstudio.annotations import ANNOTATION_FIELDS, read_version
from litscreen.labelstudio.client import Json, LabelStudio, project_key
from litscreen.labelstudio.config import shipped_config
from litscreen.labelstudio.interface import Interface, read_interface
from litscreen.labelstudio.question import NO_CRITERIA
from litscreen.labelstudio.tasks import task_data
from litscreen.records.record import Record
from litscreen.review.log import Answer, Positions, Protocol, Vote
from litscreen.review.trail import Trail
from litscreen.review.voting import Version

LONGEST_TITLE = 50
INSTRUCTIONS = (
    "<p>Reviewers disagreed on these records. Read their votes, press <b>i</b>, <b>e</b>, <b>m</b> "
    "or <b>d</b> for the decision that you settle on, and submit. It is logged under your name, "
    "and the votes stay as they were cast.</p>"
)
LAST_COPY = (
    "Every copy of this publication seems to have been marked as Duplicate. Decide this one, so "
    "that the study is not lost."
)
RESCREEN = "This record was excluded before the criteria changed. Decide it by today's criteria."
_MARK = "litscreen_conflict"


@dataclass(frozen=True)
class Served:
    """A task of that project."""

    id: int
    task: int
    between: Positions
    answers: list[Version]
    is_skipped: bool


def new_project(key: str, title: str) -> Json:
    """The one for the review with this key."""
    name = f"Conflicts: {title}"
    return {
        "title": name if len(name) <= LONGEST_TITLE else name[: LONGEST_TITLE - 1] + "…",
        "description": _description(key),
        "label_config": shipped_config("parts/conflicts"),
        "expert_instruction": INSTRUCTIONS,
    }


def find_key(client: LabelStudio, key: str) -> str:
    """Empty if the review with this key has none."""
    found = client.projects("id", "created_at", "description")
    return next((project_key(p) for p in found if p["description"] == _description(key)), "")


def new_task(task: int, record: Record, trail: Trail, protocol: Protocol) -> Json:
    question = protocol.question
    data = {
        **task_data(record, interface()),
        "question": question.text if question else "",
        "criteria": (question and question.criteria) or NO_CRITERIA,
        "votes": "\n\n".join(_text(answer, trail) for answer in (*trail.standing, *trail.clashing)),
        "reasons": [
            {"value": reason, **({"hotkey": str(number)} if number < 10 else {})}
            for number, reason in enumerate(protocol.reasons, 1)
        ],
    }
    if trail.is_last_copy:
        data["notice"] = LAST_COPY
    elif trail.rescreened:
        data["notice"] = RESCREEN
    return {"data": data, "meta": {_MARK: {"task": task, "between": trail.positions}}}


def read_served(
    client: LabelStudio, project_id: int, since: datetime | None = None
) -> Iterator[Served]:
    for page in client.task_pages(project_id, f"meta,{ANNOTATION_FIELDS}", since):
        for task in page:
            if mark := (task["meta"] or {}).get(_MARK):
                saved = [read_version(a, interface(), client.email_of) for a in task["annotations"]]
                # Going back to a skipped task to answer it leaves it marked as a skip.
                answers = [v for v in saved if v.choice and (v.is_edited or not v.cancelled)]
                between = msgspec.convert(mark["between"], Positions)
                yield Served(task["id"], mark["task"], between, answers, bool(saved))


def _text(vote: Answer, trail: Trail) -> str:
    if vote.choice is None:
        return f"{vote.reviewer}: not known. Someone overwrote this vote before it was logged."
    settled = "" if isinstance(vote, Vote) else "settled it as "
    lines = [f"{vote.reviewer}: {settled}{vote.choice.capitalize()}"]
    if vote.reasons:
        lines.append(f"Reason: {', '.join(vote.reasons)}")
    lines += [f"Note: {note}" for who, note in trail.kept_notes if who == vote.reviewer]
    return "\n".join(lines)


def _description(key: str) -> str:
    return f"Settle the reviewers' disagreements here. Kept by litscreen for project {key}."


@cache
def interface() -> Interface:
    return read_interface(shipped_config("parts/conflicts"), {})
