"""The project in which full texts are assessed: one task for each report that is sought."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from urllib.parse import quote

from litscreen.labelstudio.annotations import ANNOTATION_FIELDS, read_version
from litscreen.labelstudio.changes import Changes
from litscreen.labelstudio.client import Json
from litscreen.labelstudio.companions import Companion
from litscreen.records.record import Record
from litscreen.review.history import History
from litscreen.review.log import Eligibility
from litscreen.review.voting import Version
from screeners.question import Question

PROJECT = Companion(
    "Full text",
    "full_text",
    "Assess the full texts here.",
    "<p>Follow the link to the full text. Press <b>i</b> to include it, <b>e</b> and a number for "
    "the reason to exclude it, or <b>n</b> if it could not be had, and submit. A report that you "
    "skip comes back to you at the end.</p>",
)
SETTINGS = {"skip_queue": "REQUEUE_FOR_ME"}
NOT_SOUGHT = "This record is not among the includes now, so it needs no assessment."
HELD = "This record waits for a second look at its title and abstract. Its assessments are kept."
TYPED_IN = "The full texts are now assessed elsewhere, and a vote here does not count."
_CHOICES: dict[tuple[str, ...], Eligibility] = {
    ("Include",): Eligibility.INCLUDED,
    ("Exclude",): Eligibility.EXCLUDED,
    ("Not retrieved",): Eligibility.NOT_RETRIEVED,
}
_MARK = "litscreen_full_text"
_LONGEST_SEARCH = 250


@dataclass(frozen=True)
class Served:
    """A task of that project."""

    id: int
    task: int
    versions: list[Version]
    fields: Json
    """Its `data`, `overlap` and `is_labeled`."""


def links(record: Record) -> dict[str, str]:
    """Addresses by their wording. Nothing is fetched until a person follows one."""
    found = {}
    if record.doi:
        found["Open the full text (DOI)"] = f"https://doi.org/{quote(record.doi)}"
    if pmid := record.fields.get("pmid"):
        found["Open in PubMed"] = f"https://pubmed.ncbi.nlm.nih.gov/{quote(str(pmid), safe='')}/"
    words = quote(record.title[:_LONGEST_SEARCH], safe="")
    return found or {"Search for the title": f"https://scholar.google.com/scholar?q={words}"}


def task_data(record: Record, question: Question | None, reasons: Sequence[str]) -> Json:
    anchors = (
        f'<a href="{escape(url)}" target="_blank" rel="noreferrer">{wording}</a>'
        for wording, url in links(record).items()
    )
    data = PROJECT.task_data(record, question, reasons)
    return {**data, "notice": "", "links": " ".join(anchors)}


def new_task(history: History, task: int, data: Json) -> Json:
    return {"data": data, "meta": {_MARK: _mark(history, task)}}


def read_served(changes: Changes, project_id: int, history: History) -> Iterator[Served]:
    """A task whose record has been deleted has the `task` 0."""
    client, names = changes.client, ("data", "overlap", "is_labeled")
    for page in changes.pages(project_id, f"meta,{','.join(names)},{ANNOTATION_FIELDS}"):
        for found in page:
            if mark := (found["meta"] or {}).get(_MARK):
                saved = found["annotations"]
                yield Served(
                    found["id"],
                    mark["task"] if mark == _mark(history, mark["task"]) else 0,
                    [read_version(each, PROJECT.interface, client.email_of) for each in saved],
                    {name: found[name] for name in names},
                )


def stance_in(wording: tuple[str, ...], reasons: Sequence[str]) -> tuple[Eligibility | None, str]:
    eligibility = _CHOICES.get(wording)
    return eligibility, reasons[0] if reasons and eligibility is Eligibility.EXCLUDED else ""


def _mark(history: History, task: int) -> Json:
    """With the time of its arrival, since Label Studio gives a deleted task's id to the next."""
    arrived = history.arrived.get(task)
    return {"task": task, "arrived": arrived and arrived.isoformat()}
