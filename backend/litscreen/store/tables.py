"""The schema. A change here needs a migration in `migrations/versions`."""

from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Text,
    TypeDecorator,
    UniqueConstraint,
    text,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from litscreen.review.settings import ProjectSettings
from screeners.question import Pico, Question


def now() -> datetime:
    return datetime.now(UTC)


class UtcTime(TypeDecorator[datetime]):
    """SQLite forgets time zones, so both databases hold plain UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    type_annotation_map: ClassVar = {
        str: Text,
        int: BigInteger,
        float: Double,
        bytes: LargeBinary,
        datetime: UtcTime,
        dict[str, Any]: JSON(none_as_null=True),
        list[Any]: JSON,
    }


def _project_key(primary_key: bool = True) -> Mapped[str]:
    return mapped_column(
        ForeignKey("projects.key", ondelete="CASCADE"),
        primary_key=primary_key,
        index=not primary_key,
    )


def _partial_index(name: str, column: str, condition: str) -> Index:
    where = text(condition)
    return Index(name, "project_key", column, sqlite_where=where, postgresql_where=where)


def _serial_id() -> Mapped[int]:
    return mapped_column(Integer, primary_key=True)


class Project(Base):
    __tablename__ = "projects"

    key: Mapped[str] = mapped_column(primary_key=True)
    """Label Studio's "<id>.<creation time>": a reinstalled Label Studio uses the ids again."""
    id: Mapped[int] = mapped_column(index=True)
    title: Mapped[str] = mapped_column(default="")
    label_studio_version: Mapped[str] = mapped_column(default="")
    label_config: Mapped[str]
    extra_params: Mapped[dict[str, Any]] = mapped_column(default=dict)
    seen_settings: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """These three are as last seen in Label Studio, so that an edit there can be told."""
    stored_question: Mapped[dict[str, Any] | None]
    stored_settings: Mapped[dict[str, Any]] = mapped_column(default=dict)
    connected: Mapped[bool] = mapped_column(default=False)
    """litscreen orders this project's queue. These three are written with the log, and copy it."""
    log_length: Mapped[int] = mapped_column(default=0)
    stop_checked: Mapped[int] = mapped_column(default=0)
    """The length of the log when the stop was last found to hold."""
    conflicts_key: Mapped[str] = mapped_column(default="")
    """Of the Label Studio project in which this one's conflicts are settled."""
    gone: Mapped[bool] = mapped_column(default=False)
    """Deleted in Label Studio, or its backend was removed there."""
    read_at: Mapped[datetime | None]
    read_until: Mapped[datetime | None]
    """When its tasks were last read: by litscreen's clock, and by Label Studio's at the least."""
    read_with: Mapped[str] = mapped_column(default="")
    """The tags and reviewers that the tasks were read by. If they change, all are read again."""
    prediction_count: Mapped[int] = mapped_column(default=0)
    """As last seen. A fall means that someone deleted predictions."""
    pool_revision: Mapped[str] = mapped_column(default="")
    """Changes when a task is added, removed or reworded."""
    text_revision: Mapped[str] = mapped_column(default="")
    """The same, but a removal leaves it."""
    reader_tokens: Mapped[int] = mapped_column(default=0)
    """All that the language model has used for this review."""
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def settings(self) -> ProjectSettings:
        return ProjectSettings(**self.stored_settings)

    @property
    def question(self) -> Question | None:
        stored = self.stored_question
        return Question(**{**stored, "pico": Pico(**stored["pico"])}) if stored else None


class Task(Base):
    __tablename__ = "tasks"
    __table_args__ = (
        _partial_index("ix_tasks_queue", "rank_score", "rank_score IS NOT NULL"),
        _partial_index("ix_tasks_unplaced", "id", "rank_row_id IS NULL"),
        _partial_index("ix_tasks_imported", "id", "imported IS NOT NULL"),
        _partial_index("ix_tasks_annotated", "annotation_count", "annotation_count > 0"),
    )

    project_key: Mapped[str] = _project_key()
    id: Mapped[int] = mapped_column(primary_key=True)
    added_at: Mapped[datetime | None]
    imported: Mapped[str | None]
    annotation_count: Mapped[int] = mapped_column(default=0)
    finished_by: Mapped[int] = mapped_column(default=0)
    overlap: Mapped[int] = mapped_column(default=0)
    is_labeled: Mapped[bool] = mapped_column(default=False)
    """As Label Studio has them: it serves a task until `overlap` people have finished it."""
    tells_of_stop: Mapped[bool] = mapped_column(default=False)
    rank_row_id: Mapped[int | None]
    rank_score: Mapped[float | None]
    """Label Studio serves the lowest first."""
    content_hash: Mapped[str]


class TaskText(Base):
    """Apart from `Task`, so that a round reads a large project's queue without its texts."""

    __tablename__ = "task_texts"

    project_key: Mapped[str] = _project_key()
    id: Mapped[int] = mapped_column(primary_key=True)
    title: Mapped[str]
    abstract: Mapped[str]
    provenance: Mapped[dict[str, Any]]
    """The record, less its title and abstract."""


class LogRow(Base):
    __tablename__ = "log"

    project_key: Mapped[str] = _project_key()
    position: Mapped[int] = mapped_column(primary_key=True)
    entry: Mapped[str]
    """A `LogEntry` as JSON."""


class Heard(Base):
    """From a webhook: a version of an annotation, or else the id of what was deleted."""

    __tablename__ = "heard"

    id: Mapped[int] = _serial_id()
    project_key: Mapped[str] = _project_key(primary_key=False)
    task_id: Mapped[int | None]
    annotation_id: Mapped[int | None]
    annotation: Mapped[dict[str, Any] | None]


class SignIn(Base):
    __tablename__ = "sign_ins"

    digest: Mapped[str] = mapped_column(primary_key=True)
    ends_at: Mapped[datetime]
    person: Mapped[str] = mapped_column(default="")
    """The email address of a Label Studio account. Empty for the admin's token."""


class Copy(Base):
    """A record as its file had it, before it was merged with others."""

    __tablename__ = "copies"

    project_key: Mapped[str] = _project_key()
    digest: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    record: Mapped[dict[str, Any]]


class Submission(Base):
    """The form for a new review or a further search, from its first word to its result."""

    __tablename__ = "submissions"

    id: Mapped[str] = mapped_column(primary_key=True)
    owner: Mapped[str]
    adds_to: Mapped[int | None]
    """A project's id. None makes a new review."""
    state: Mapped[str] = mapped_column(default="open")
    """One of open, importing and done."""
    form: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """As it was typed."""
    revision: Mapped[int] = mapped_column(default=0)
    previewed: Mapped[int] = mapped_column(default=0)
    """The files are due to be read while `revision` exceeds this."""
    preview: Mapped[dict[str, Any]] = mapped_column(default=dict)
    attempts: Mapped[int] = mapped_column(default=0)
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int] = mapped_column(default=0)
    failure: Mapped[str] = mapped_column(default="")
    result: Mapped[dict[str, Any]] = mapped_column(default=dict)
    changed_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def is_unread(self) -> bool:
        return self.revision > self.previewed


class Vector(Base):
    __tablename__ = "vectors"

    encoder: Mapped[str] = mapped_column(primary_key=True)
    content_hash: Mapped[str] = mapped_column(primary_key=True)
    values: Mapped[bytes]


class StoredRanking(Base):
    """The latest round's result, replaced whole in one transaction."""

    __tablename__ = "rankings"

    project_key: Mapped[str] = _project_key()
    model_version: Mapped[str]
    inputs: Mapped[str]
    """A digest of all that the result depends on."""
    model: Mapped[str | None]
    has_vectors: Mapped[bool]
    terms: Mapped[dict[str, Any]]
    arrays: Mapped[bytes]
    scorer: Mapped[bytes]


class Job(Base):
    """One kind of work for one project. It is due while `requested` exceeds `answered`."""

    __tablename__ = "jobs"
    __table_args__ = (UniqueConstraint("project_key", "kind", "part"),)

    id: Mapped[int] = _serial_id()
    project_key: Mapped[str] = _project_key(primary_key=False)
    kind: Mapped[str]
    part: Mapped[int] = mapped_column(default=0)
    options: Mapped[dict[str, Any]] = mapped_column(default=dict)
    options_request: Mapped[int] = mapped_column(default=0)
    """The latest request that brought options. They lapse once it is answered."""
    requested: Mapped[int] = mapped_column(default=0)
    answered: Mapped[int] = mapped_column(default=0)
    requested_at: Mapped[datetime] = mapped_column(default=now)
    owner: Mapped[str | None]
    heartbeat_at: Mapped[datetime | None]
    attempts: Mapped[int] = mapped_column(default=0)
    """Starts since the last one that came to an end."""
    cancel_requested: Mapped[bool] = mapped_column(default=False)
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int] = mapped_column(default=0)
    message: Mapped[str] = mapped_column(default="")
    outcome: Mapped[str | None]
    """Of the latest run: finished, refused, failed or cancelled."""
    finished_at: Mapped[datetime | None]
    runs: Mapped[int] = mapped_column(default=0)
    failures: Mapped[int] = mapped_column(default=0)
    seconds: Mapped[float] = mapped_column(default=0.0)

    @property
    def pending_options(self) -> dict[str, Any]:
        return self.options if self.options_request > self.answered else {}

    @property
    def state(self) -> str:
        """One of running, waiting, finished, refused, failed and cancelled."""
        if self.owner:
            return "running"
        return "waiting" if self.requested > self.answered else self.outcome or "finished"


class ModelVersion(Base):
    """One fine-tuned screener. The row is written last, so a half-made version has none."""

    __tablename__ = "model_versions"

    project_key: Mapped[str] = _project_key()
    number: Mapped[int] = mapped_column(primary_key=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    decisions: Mapped[int]
    """How many it was trained on."""
    settings: Mapped[dict[str, Any]]
    validation: Mapped[dict[str, Any]]
    promoted: Mapped[bool]
    folder: Mapped[str]
    """Of its weights, inside the data folder."""
    arrays: Mapped[bytes] = mapped_column(deferred=True)


class PicoSpans(Base):
    __tablename__ = "pico_spans"

    content_hash: Mapped[str] = mapped_column(primary_key=True)
    spans: Mapped[list[Any]]
    """[start, end, label] in the abstract, with label P, I, C or O."""


class StoredReading(Base):
    __tablename__ = "readings"

    checklist: Mapped[str] = mapped_column(primary_key=True)
    content_hash: Mapped[str] = mapped_column(primary_key=True)
    reading: Mapped[str | None]
    """A `Reading` as JSON. None while no answer could be used."""
    failures: Mapped[int] = mapped_column(default=0)
    fault: Mapped[str] = mapped_column(default="")
    """Of the last failure."""
