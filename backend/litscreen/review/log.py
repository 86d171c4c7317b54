"""The entries of the review log. Each is written once, when it happens, and never changed.

They are stored as JSON. A new field needs a default, and anything else needs a migration.
"""

from datetime import date, datetime
from enum import StrEnum

from msgspec import Struct

from litscreen.records.origin import SourceKind
from litscreen.records.record import Choice, FileKind, ImportedDecision
from litscreen.review.settings import ProjectSettings
from screeners.question import Question

Positions = tuple[tuple[str, Choice | None], ...]
"""Who stood for which choice in a disagreement."""


class Route(StrEnum):
    """How a record reached a person."""

    RANKING = "ranking"
    RANDOM_CHECK = "random check"
    AT_RISK = "at-risk check"
    ADDED = "added records"
    OTHER_CHECK = "check"
    PILOT = "pilot"
    SPOT_CHECK = "spot check"
    SECOND_READING = "second reading"
    OUTSIDE = "outside the ranking"
    UNKNOWN = "unknown"

    @property
    def is_blind(self) -> bool:
        return self not in (Route.RANKING, Route.ADDED, Route.OUTSIDE, Route.UNKNOWN)


class Protocol(Struct, frozen=True, kw_only=True):
    question: Question | None = None
    settings: ProjectSettings | None = None
    """None until someone has chosen, or Label Studio has first called."""
    meanings: dict[str, Choice | None] = {}
    """Of each choice in the interface, by its stored value. None is a choice in doubt."""
    reasons: tuple[str, ...] = ()


class LogEntry(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="entry", tag=True):
    at: datetime


class Amendment(LogEntry, frozen=True, kw_only=True):
    """The whole protocol, as it stands from now on."""

    protocol: Protocol
    by: str = ""
    why: str = ""
    clarification: bool = False
    """The new wording means what the old one did, so the evidence for a stop stands."""


class Management(LogEntry, frozen=True, kw_only=True):
    """Who may change the review from now on, beside the admin."""

    managers: tuple[str, ...]
    by: str = ""


class Outage(LogEntry, frozen=True, kw_only=True):
    """Label Studio has ceased to answer, or answers again."""

    is_over: bool = False


class Refusal(LogEntry, frozen=True, kw_only=True):
    """An edit in Label Studio that could not become part of the protocol."""

    cause: str


class Connection(LogEntry, frozen=True, kw_only=True):
    ranks_queue: bool
    log_lost: bool = False
    """The project had been ranked before, under a log that is gone."""


class Model(Struct, frozen=True):
    """A screener, as a reader of the report would know it."""

    name: str
    is_shipped: bool
    encoder: str
    reviews: int
    """How many it was trained on."""


class Software(LogEntry, frozen=True, kw_only=True):
    """The versions that rank from now on."""

    versions: dict[str, str]
    model: Model | None = None


class Naming(LogEntry, frozen=True, kw_only=True):
    """Someone who was known only by a number turns out to have this name."""

    alias: str
    name: str


class Search(LogEntry, frozen=True, kw_only=True):
    """A file's records. Entries with one digest are parts of one file."""

    file: str
    digest: str
    kind: FileKind
    became: tuple[tuple[int, int], ...]
    """Each record's position in the file, and its task."""


class SearchDetails(Struct, frozen=True):
    """What PRISMA-S asks about a search."""

    source: str = ""
    kind: SourceKind = SourceKind.DATABASE
    searched_on: date | None = None
    strategy: str = ""


class Description(LogEntry, frozen=True, kw_only=True):
    """Where a file came from. The latest holds."""

    file: str
    """By `history.file_key`."""
    details: SearchDetails
    by: str = ""


class PairVerdict(StrEnum):
    MERGED = "merged"
    APART = "kept apart"
    OPEN = "undone"


class Pairing(LogEntry, frozen=True, kw_only=True):
    """Someone's word on two tasks. If they are merged, `task` is a copy of `other`."""

    task: int
    other: int
    verdict: PairVerdict
    by: str = ""
    copy_was_included: bool = False
    """And the other was not. A settlement or a file may have decided that, with no vote."""


class Separation(LogEntry, frozen=True, kw_only=True):
    """These records had been merged into the task on import, and were taken out again."""

    task: int
    sightings: tuple[tuple[str, int], ...]
    by: str = ""


class KeyPapers(LogEntry, frozen=True, kw_only=True):
    """The papers that the team expects to find, each by a DOI, a PubMed id or a title."""

    references: tuple[str, ...]
    by: str = ""


class Teaching(LogEntry, frozen=True, kw_only=True):
    """These key papers were given an include without being screened, or lost it again."""

    tasks: tuple[int, ...]
    taught: bool
    by: str = ""


class Rescreening(LogEntry, frozen=True, kw_only=True):
    """These were excluded under earlier criteria, and are to be decided again."""

    tasks: tuple[int, ...]
    by: str = ""


class Arrival(LogEntry, frozen=True, kw_only=True):
    tasks: tuple[int, ...]


class Offer(LogEntry, frozen=True, kw_only=True):
    """The ranking had these tasks within the reviewers' reach."""

    tasks: tuple[int, ...]
    model: str = ""
    """That put them there. Empty if reviewers went on down the queue as it stood."""


class Check(LogEntry, frozen=True, kw_only=True):
    """These tasks were put ahead of the ranking."""

    tasks: tuple[int, ...]
    route: Route
    by: str = ""


class RandomDraw(LogEntry, frozen=True, kw_only=True):
    tasks: tuple[int, ...]
    seed: int
    unread: int
    found: int
    confidence: float
    by: str = ""


class Selection(LogEntry, frozen=True, kw_only=True):
    """These tasks are to be read by several people, and go first in this order."""

    route: Route
    """The pilot, the spot check or the second reading."""
    tasks: tuple[int, ...]
    seed: int
    readers: int = 2
    among: tuple[int, ...] = ()
    """The records that a spot check had a first chance at."""
    share: float = 0.0
    """That the spot check asked for."""
    doubted: tuple[int, ...] = ()
    """The excludes of a second reading, most doubted first."""
    least_doubt: float | None = None
    """The chance that the model gave the last of them."""
    by: str = ""


class PilotEnd(LogEntry, frozen=True, kw_only=True):
    """The pilot waits for no more votes."""

    by: str = ""


class ReaderPlan(LogEntry, frozen=True, kw_only=True):
    """Someone has agreed that the records go to this address, with these instructions."""

    address: str
    model: str
    question: Question
    criteria: tuple[str, ...]
    prompt: str
    most_tokens: int
    by: str = ""


class FullTextPlan(LogEntry, frozen=True, kw_only=True):
    """From now on the includes are assessed in Label Studio, in this way."""

    reviewers: int
    reasons: tuple[str, ...]
    by: str = ""


class FullTextProject(LogEntry, frozen=True, kw_only=True):
    key: str


class TypedFlow(Struct, frozen=True):
    """One column of the diagram."""

    sought: int
    not_retrieved: int
    excluded: dict[str, int]


class FullTextCounts(LogEntry, frozen=True, kw_only=True):
    """The full texts were assessed elsewhere, and someone has typed in the result."""

    flows: tuple[TypedFlow, ...]
    studies: int
    by: str = ""


class UnsavedAssessments(LogEntry, frozen=True, kw_only=True):
    """Who has changed which task's assessment on the screen, and not pressed Update."""

    changes: tuple[tuple[int, str], ...]


class Study(LogEntry, frozen=True, kw_only=True):
    """These tasks are reports of one study. A task that is named alone stands alone again."""

    tasks: tuple[int, ...]
    by: str = ""


class Recall(LogEntry, frozen=True, kw_only=True):
    """These skipped or postponed tasks were brought back. They keep their route."""

    tasks: tuple[int, ...]


class TaskEntry(LogEntry, frozen=True, kw_only=True):
    task: int


class Removal(TaskEntry, frozen=True, kw_only=True):
    record: str | int
    title: str
    imported: ImportedDecision | None = None


class Serving(TaskEntry, frozen=True, kw_only=True):
    """Label Studio asked for a suggestion, to show it with the record."""

    model: str
    mode: str
    shown: tuple[str, ...] = ()


class Answer(TaskEntry, frozen=True, kw_only=True):
    """One saved version of an annotation. Its reviewer is whoever pressed the button."""

    annotation: int
    reviewer: str
    choice: Choice | None
    reasons: tuple[str, ...] = ()
    note: str = ""

    @property
    def is_skip(self) -> bool:
        return self.choice is Choice.SKIP


class Vote(Answer, frozen=True, kw_only=True):
    """A choice of None is in doubt if it has a wording, and else was lost."""

    began: datetime
    """When its reviewer first saved this annotation."""
    wording: tuple[str, ...] = ()
    owner: str = ""
    """Whose annotation it is, if not the reviewer's."""
    others_note: str = ""
    """A note that someone else had left in the annotation."""
    cancelled: bool = False
    """Label Studio calls it a skip."""
    route: Route = Route.UNKNOWN
    mode: str = ""
    """Empty if it is not known what was shown."""
    shown: tuple[str, ...] = ()
    model: str = ""
    accepted_preselection: bool = False
    probability: float | None = None
    """The record's latest score, which no vote on it had yet influenced."""
    late: bool = False
    """litscreen was not reached when it was cast."""

    @property
    def is_in_doubt(self) -> bool:
        return self.choice is None and bool(self.wording)

    @property
    def is_lost(self) -> bool:
        """Someone else overwrote it before litscreen had read it."""
        return self.choice is None and not self.wording


class Settlement(Answer, frozen=True, kw_only=True):
    between: Positions | None
    """The votes that its reviewer saw. None for a "Final decision" of store format 0001."""
    served_as: int | None = None
    """Its task in the project where conflicts are settled."""


class Eligibility(StrEnum):
    INCLUDED = "included"
    EXCLUDED = "excluded"
    NOT_RETRIEVED = "not retrieved"


class Assessment(TaskEntry, frozen=True, kw_only=True):
    """Someone's word on a full text. An eligibility of None was overwritten before it was read."""

    reviewer: str
    eligibility: Eligibility | None
    reason: str = ""
    note: str = ""
    annotation: int | None = None
    """In the project of full texts. None for a settlement, which is made on litscreen's page."""
    served_as: int | None = None


class AssessmentWithdrawal(TaskEntry, frozen=True, kw_only=True):
    annotation: int


class Reopening(TaskEntry, frozen=True, kw_only=True):
    """Every copy of its publication was marked as a duplicate, so this one needs a settlement."""


class Withdrawal(TaskEntry, frozen=True, kw_only=True):
    """An annotation was deleted, with every answer in it."""

    annotation: int
    by: str = ""


class Note(TaskEntry, frozen=True, kw_only=True):
    """A note that came with no vote."""

    reviewer: str
    text: str


class Draft(TaskEntry, frozen=True, kw_only=True):
    """What a reviewer has on the screen and has not submitted."""

    draft: int
    reviewer: str
    began: datetime
    annotation: int | None = None
    choice: Choice | None = None
    """None unless it or its reasons differ from what was saved."""
    reasons: tuple[str, ...] = ()
    postponed: bool = False
    set_aside: bool = False
    """A manager has said that it need not be waited for."""
    by: str = ""
    """Who said so."""


class DraftClosed(TaskEntry, frozen=True, kw_only=True):
    draft: int


class Stop(LogEntry, frozen=True, kw_only=True):
    rule_met: bool
    by: str = ""
    read: int = 0
    found: int = 0
    p: float | None = None
    """None if there was no evidence, or it was not recorded."""
    unsure: int = 0
    held: bool = False
    """The rule was met, but some records were still to be decided."""


class StopWithdrawal(LogEntry, frozen=True, kw_only=True):
    cause: str


AnyEntry = (
    Amendment
    | Refusal
    | Connection
    | Software
    | Naming
    | Management
    | Outage
    | Search
    | Description
    | Pairing
    | Separation
    | KeyPapers
    | Teaching
    | Rescreening
    | Arrival
    | Offer
    | Check
    | RandomDraw
    | Selection
    | PilotEnd
    | ReaderPlan
    | FullTextPlan
    | FullTextProject
    | FullTextCounts
    | UnsavedAssessments
    | Study
    | Assessment
    | AssessmentWithdrawal
    | Recall
    | Removal
    | Serving
    | Vote
    | Settlement
    | Reopening
    | Withdrawal
    | Note
    | Draft
    | DraftClosed
    | Stop
    | StopWithdrawal
)
