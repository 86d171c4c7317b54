"""The project in which conflicts are settled: one task for each, with the votes as text.

Label Studio's table opens a record on its newest annotation, whoever made it. A task of its own
gives the settler an empty form, and gives litscreen the settler's name.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from litscreen.labelstudio.annotations import ANNOTATION_FIELDS, read_version
from litscreen.labelstudio.changes import Changes
from litscreen.labelstudio.client import Json
from litscreen.labelstudio.companions import Companion
from litscreen.records.imported import describe
from litscreen.records.record import Record
from litscreen.review.log import Answer, Positions, Protocol, Vote
from litscreen.review.trail import Trail
from litscreen.review.voting import Version

PROJECT = Companion(
    "Conflicts",
    "conflicts",
    "Settle the reviewers' disagreements here.",
    "<p>Reviewers disagreed on these records. Read their votes, press <b>i</b>, <b>e</b>, <b>m</b> "
    "or <b>d</b> for the decision that you settle on, and submit. It is logged under your name, "
    "and the votes stay as they were cast.</p>",
)
LAST_COPY = (
    "Every copy of this publication seems to have been marked as Duplicate. Decide this one, so "
    "that the study is not lost."
)
RESCREEN = "This record was excluded before the criteria changed. Decide it by today's criteria."
INCLUDED_COPY = "A copy of this publication had been included before the two were merged."
_MARK = "litscreen_conflict"


@dataclass(frozen=True)
class Served:
    """A task of that project."""

    id: int
    task: int
    between: Positions
    answers: list[Version]
    is_skipped: bool


def new_task(task: int, record: Record, trail: Trail, protocol: Protocol) -> Json:
    votes = [_text(answer, trail) for answer in (*trail.standing, *trail.clashing)]
    data = {
        **PROJECT.task_data(record, protocol.question, protocol.reasons),
        "votes": "\n\n".join(votes or [describe(record.imported) if record.imported else ""]),
    }
    if trail.is_last_copy:
        data["notice"] = LAST_COPY
    elif trail.has_included_copy:
        data["notice"] = INCLUDED_COPY
    elif trail.rescreened:
        data["notice"] = RESCREEN
    return {"data": data, "meta": {_MARK: {"task": task, "between": trail.positions}}}


def read_served(changes: Changes, project_id: int) -> Iterator[Served]:
    client = changes.client
    for page in changes.pages(project_id, f"meta,{ANNOTATION_FIELDS}"):
        for task in page:
            if mark := (task["meta"] or {}).get(_MARK):
                saved = [
                    read_version(a, PROJECT.interface, client.email_of) for a in task["annotations"]
                ]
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
