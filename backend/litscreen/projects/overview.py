"""A review's summary with the state of the machinery behind it: jobs and model versions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby

from litscreen.engine import Engine
from litscreen.labelstudio.question import shown_wrongly
from litscreen.projects.conflicts import conflicts_url
from litscreen.projects.full_text.serving import full_text_url
from litscreen.records.chances import chances_in
from litscreen.review.log import Amendment, Refusal
from litscreen.review.state import ReviewState
from litscreen.review.summary import Summary, summarise
from litscreen.review.wording import moment
from litscreen.rounds.state import load_state
from litscreen.rounds.versions import describe_use, list_versions, version_in_use
from litscreen.store.ledger import list_jobs
from litscreen.store.tables import Job, Project, now
from litscreen.text import listed

JOB_NAMES = {
    "round": "Re-ranking",
    "encode": "Reading the records into the model",
    "upkeep": "Serving what needs another look",
    "read": "Asking the language model",
    "fine-tune": "Fine-tuning",
    "pico": "Finding PICO highlights",
}
REFUSAL_SHOWN_FOR = timedelta(days=2)
_MOST_TELLING_FIRST = ("running", "waiting", "failed", "refused", "cancelled", "finished")


@dataclass(frozen=True)
class JobLine:
    """One kind of job, with its parts taken together."""

    kind: str
    name: str
    state: str
    message: str
    has_failed: bool
    """Its latest run failed, though it may be waiting to run again."""
    share_done: float | None
    finished_at: datetime | None

    @property
    def is_active(self) -> bool:
        return self.state in ("running", "waiting")


@dataclass(frozen=True)
class VersionLine:
    name: str
    created_at: datetime
    decisions: int
    method: str
    validation: str
    in_use: bool


@dataclass(frozen=True)
class Overview:
    summary: Summary
    jobs: tuple[JobLine, ...]
    versions: tuple[VersionLine, ...]
    """Fine-tuned ones, newest first."""
    model_use: str
    read_at: datetime | None
    """When Label Studio was last read. None if litscreen only hears from it."""
    conflicts_url: str
    full_text_url: str
    warnings: tuple[str, ...]
    """About the protocol."""


def load_overview(engine: Engine, project: Project, summary: Summary | None = None) -> Overview:
    """From the store alone, so it also works while Label Studio is down."""
    versions = list_versions(engine.store, project.key)
    in_use = version_in_use(project, versions)
    summary = summary or summarise(load_state(engine.store, project.key))
    return Overview(
        summary=summary,
        jobs=job_lines(engine, project),
        versions=tuple(
            VersionLine(v.name, v.created_at, v.decisions, v.method, v.summary, v is in_use)
            for v in reversed(versions)
        ),
        model_use=describe_use(project, versions),
        read_at=project.read_at,
        conflicts_url=conflicts_url(engine, project),
        full_text_url=full_text_url(engine, summary.state.history),
        warnings=tuple(_warnings(project, summary.state)),
    )


def _warnings(project: Project, state: ReviewState) -> Iterator[str]:
    if doubts := [f'"{wording}"' for wording in state.doubtful_choices]:
        yield f"Votes for {listed(doubts)} do not count until the admin says what is meant."
    edits = [event for event in state.history.events if isinstance(event, Refusal | Amendment)]
    for edit in edits[-2:]:
        if isinstance(edit, Refusal) and now() - edit.at < REFUSAL_SHOWN_FOR:
            yield f"An edit in Label Studio was refused on {moment(edit.at)}. {edit.cause}"
    if state.settings.reader and state.history.reader_plan and not state.history.reader_in_use:
        yield "The language model is paused since the amendment. A manager resumes it on its tab."
    column = state.settings.score_column
    if column and not any(
        map(math.isfinite, chances_in([e.record for e in state.entries], column))
    ):
        yield f"No record has a chance of inclusion in the column {column}, so it is not used."
    if not project.connected and (problem := shown_wrongly(project.label_config, state.question)):
        yield f"{problem} Correct it under Settings > Labeling Interface > Code."


def is_in_use(job: Job, project: Project) -> bool:
    """What became of a job no longer matters once its feature is off."""
    settings = project.settings
    return {"pico": settings.pico_highlights, "read": settings.reader}.get(job.kind, True)


def job_lines(engine: Engine, project: Project) -> tuple[JobLine, ...]:
    jobs = [job for job in list_jobs(engine.store, project.key) if job.requested or job.runs]
    jobs = [job for job in jobs if is_in_use(job, project)]
    jobs.sort(key=lambda job: list(JOB_NAMES).index(job.kind))
    return tuple(_line(list(parts)) for _, parts in groupby(jobs, key=lambda job: job.kind))


def _line(parts: list[Job]) -> JobLine:
    job = min(parts, key=lambda part: _MOST_TELLING_FIRST.index(part.state))
    shares = [
        part.done / (part.total or 1) if part.state == "running" else float(part.state != "waiting")
        for part in parts
    ]
    return JobLine(
        kind=job.kind,
        name=JOB_NAMES[job.kind],
        state=job.state,
        message=job.message,
        has_failed=job.outcome == "failed",
        share_done=sum(shares) / len(parts) if job.state == "running" and any(shares) else None,
        finished_at=max(filter(None, (part.finished_at for part in parts)), default=None),
    )
