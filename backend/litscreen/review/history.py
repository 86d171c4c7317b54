"""A project's log, read up to some entry."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, fields
from datetime import datetime
from itertools import groupby, pairwise

from msgspec.structs import replace

from litscreen.records.record import Choice, Source
from litscreen.review import log
from litscreen.review.log import LogEntry, Protocol, Route
from litscreen.review.settings import ProjectSettings
from litscreen.review.trail import NO_TRAIL, Trail
from litscreen.review.wording import words_of

RECORDS_ADDED = "records were added"
Sighting = tuple[str, int]
"""A file, by `file_key`, and a position in it."""


def file_key(file: str, digest: str) -> str:
    """Store format 0001 knew a file only by its name."""
    return digest or f"named {file}"


def sighting_of(source: Source) -> Sighting:
    return file_key(source.file, source.digest), source.position


def source_name(source: Source, source_names: Mapping[str, str]) -> str:
    return source_names.get(file_key(source.file, source.digest)) or source.file


@dataclass(frozen=True)
class Removed:
    """A task that was deleted. Label Studio may give its id to another."""

    removal: log.Removal
    trail: Trail
    sightings: tuple[Sighting, ...]
    stop: log.Stop | None
    """The one that stood when it was deleted."""

    @property
    def was_unread(self) -> bool:
        """Its votes are withdrawn with it, so none of them stands."""
        is_read = any(vote.choice is not Choice.SKIP for vote in self.trail.votes)
        return not (is_read or self.trail.standing or self.removal.imported)


@dataclass
class History:
    length: int = 0
    protocol: Protocol = field(default_factory=Protocol)
    events: list[LogEntry] = field(default_factory=list)
    """The entries that concern the whole review, such as amendments and stops."""
    ranks_queue: bool = False
    log_lost: bool = False
    stop: log.Stop | None = None
    """The one that has not been withdrawn."""
    stop_position: int = 0
    additions_come_first: bool = False
    files: dict[str, log.Search] = field(default_factory=dict)
    sightings: dict[int, tuple[Sighting, ...]] = field(default_factory=dict)
    arrived: dict[int, datetime] = field(default_factory=dict)
    removed: list[Removed] = field(default_factory=list)
    trails: dict[int, Trail] = field(default_factory=dict)
    offered: dict[int, str] = field(default_factory=dict)
    """The tasks that the ranking has drawn, each with the model that last put it in front."""
    last_moved: tuple[int, ...] = ()
    asked_first: dict[int, Route | None] = field(default_factory=dict)
    """The tasks that go ahead of the ranking, in their order. None is one that was recalled."""
    managers: tuple[str, ...] = ()
    descriptions: dict[str, log.Description] = field(default_factory=dict)
    key_papers: tuple[str, ...] = ()
    pairings: dict[frozenset[int], log.Pairing] = field(default_factory=dict)
    """The pairs that someone has merged or kept apart."""
    merged_into: dict[int, int] = field(default_factory=dict)
    unreachable_since: datetime | None = None
    model: log.Model | None = None
    reader_plan: log.ReaderPlan | None = None
    selections: list[log.Selection] = field(default_factory=list)
    """Less the tasks that were deleted. A pilot that was ended asks for one reader."""
    selected: dict[int, Route] = field(default_factory=dict)
    """The tasks for which the protocol asks several readers, in the order of serving."""
    full_text: log.FullTextPlan | log.FullTextCounts | None = None
    full_text_key: str = ""
    """Of the Label Studio project in which the full texts are assessed."""
    unsaved_assessments: tuple[tuple[int, str], ...] = ()
    studies: dict[int, int] = field(default_factory=dict)
    """The tasks that share a study with others, each with a number for it."""

    @property
    def source_names(self) -> dict[str, str]:
        """By `file_key`, for the files that have been described."""
        return {file: entry.details.source for file, entry in self.descriptions.items()}

    @property
    def settings(self) -> ProjectSettings:
        return self.protocol.settings or ProjectSettings()

    @property
    def blind_tasks(self) -> list[int]:
        asked = self.asked_first | self.selected
        return [task for task, route in asked.items() if route and route.is_blind]

    @property
    def records_read(self) -> int:
        return sum(bool(trail.answers) for trail in self.trails.values())

    @property
    def unread_and_deleted_since_the_stop(self) -> int:
        since = (gone for gone in self.removed if self.stop and gone.stop == self.stop)
        return sum(gone.was_unread for gone in since)

    @property
    def reader_in_use(self) -> log.ReaderPlan | None:
        """An amendment pauses it, since its checklist may no longer be the review's criteria."""
        plan, question = self.reader_plan, self.protocol.question
        is_current = plan and words_of(plan.question) == words_of(question)
        return plan if is_current and self.settings.reader else None

    @property
    def reader_plans(self) -> list[log.ReaderPlan]:
        """The first of each run with one model and prompt."""
        plans = (event for event in self.events if isinstance(event, log.ReaderPlan))
        return [next(run) for _, run in groupby(plans, lambda plan: (plan.model, plan.prompt))]

    @property
    def rests_on_opinions(self) -> bool:
        """A language model or a score column has shaped the scores of records that were read."""
        changes = [event for event in self.events if isinstance(event, log.Amendment)]
        ends = [
            later.at
            for earlier, later in pairwise(changes)
            if earlier.protocol.settings and earlier.protocol.settings.has_opinions
        ]
        answers = (answer for trail in self.trails.values() for answer in trail.answers)
        return self.settings.has_opinions or bool(ends and any(a.at <= ends[-1] for a in answers))

    @property
    def full_text_plan(self) -> log.FullTextPlan | None:
        """None unless the full texts are assessed here."""
        return self.full_text if isinstance(self.full_text, log.FullTextPlan) else None

    @property
    def studies_of_kept(self) -> dict[int, int]:
        """A copy brings its study to the task that it is merged into."""
        return {self.kept_for(task): study for task, study in self.studies.items()} | self.studies

    @property
    def has_stopped(self) -> bool:
        """At any time, though the stop may have been withdrawn."""
        return self.stop_position > 0

    @property
    def with_drafts(self) -> set[int]:
        return {task for task, trail in self.trails.items() if trail.drafts}

    @property
    def versions(self) -> dict[str, str]:
        used = [event.versions for event in self.events if isinstance(event, log.Software)]
        return used[-1] if used else {}

    def trail(self, task: int) -> Trail:
        return self.trails.get(task, NO_TRAIL)

    def readers_of(self, task: int) -> int:
        return max(self.settings.reviewers, self.trail(task).readers)

    def selections_for(self, route: Route) -> list[log.Selection]:
        return [selection for selection in self.selections if selection.route is route]

    def kept_for(self, task: int) -> int:
        """The task that stands for its publication: itself, unless it has been merged."""
        while task in self.merged_into:
            task = self.merged_into[task]
        return task

    def mode_at(self, moment: datetime) -> str:
        chosen = (e for e in reversed(self.events) if isinstance(e, log.Amendment))
        settings = next((e.protocol.settings for e in chosen if e.at <= moment), None)
        return (settings or self.settings).mode

    def extended(self, entries: Iterable[LogEntry]) -> "History":
        """A copy that has read these too. Threads can go on sharing the original."""
        longer = History(**{item.name: copy(getattr(self, item.name)) for item in fields(self)})
        for entry in entries:
            longer.read(entry)
        return longer

    def read(self, entry: LogEntry) -> None:
        self.length += 1
        if isinstance(entry, log.Removal):
            self._remove(entry)
        elif isinstance(entry, log.TaskEntry):
            self.trails[entry.task] = self.trail(entry.task).with_entry(entry)
            if entry.task in self.merged_into:
                self._carry_votes(self.kept_for(entry.task))
        elif isinstance(entry, log.Offer):
            for task in entry.tasks:
                self.offered[task] = entry.model or self.offered.get(task, "")
            self.last_moved = entry.tasks if entry.model else self.last_moved
        elif isinstance(entry, log.Search):
            key = file_key(entry.file, entry.digest)
            self.files.setdefault(key, entry)
            for position, task in entry.became:
                self.sightings[task] = (*self.sightings.get(task, ()), (key, position))
        else:
            self.events.append(entry)
            self._take_event(entry)
            self._take_curation(entry)
            self._take_selection(entry)
            self._take_full_text(entry)

    def _take_event(self, event: LogEntry) -> None:
        match event:
            case log.Amendment(protocol=protocol):
                if protocol.meanings != self.protocol.meanings:
                    meanings = protocol.meanings
                    self.trails = {t: old.with_meanings(meanings) for t, old in self.trails.items()}
                self.protocol = protocol
            case log.Naming(alias=alias, name=name):
                self.trails = {t: old.with_name(alias, name) for t, old in self.trails.items()}
            case log.Connection():
                self.ranks_queue = event.ranks_queue
                self.log_lost |= event.log_lost
            case log.Arrival(tasks=tasks):
                self.arrived.update(dict.fromkeys(tasks, event.at))
                self._ask_first(tasks if self.additions_come_first else (), Route.ADDED)
            case log.Check():
                self._ask_first(event.tasks, event.route)
            case log.RandomDraw():
                self.asked_first.update(dict.fromkeys(event.tasks, Route.RANDOM_CHECK))
            case log.Software():
                self.model = event.model
            case log.Recall():
                self._ask_first(event.tasks, None)
            case log.Stop():
                self.stop, self.stop_position, self.additions_come_first = event, self.length, True
            case log.StopWithdrawal():
                self.stop, self.additions_come_first = None, event.cause == RECORDS_ADDED

    def _take_curation(self, event: LogEntry) -> None:
        match event:
            case log.Management():
                self.managers = event.managers
            case log.Description():
                self.descriptions[event.file] = event
            case log.ReaderPlan():
                self.reader_plan = event
            case log.KeyPapers():
                self.key_papers = event.references
            case log.Outage():
                self.unreachable_since = None if event.is_over else event.at
            case log.Pairing():
                self._pair(event)
            case log.Separation(task=task):
                known = self.sightings.get(task, ())
                self.sightings[task] = tuple(each for each in known if each not in event.sightings)
            case log.Rescreening():
                for task in event.tasks:
                    unsettled = {"settlement": None, "shelved": None}
                    self.trails[task] = replace(self.trail(task), rescreened=True, **unsettled)
            case log.Amendment() | log.Naming():
                self._carry_votes(*{self.kept_for(task) for task in self.merged_into})

    def _take_selection(self, event: LogEntry) -> None:
        match event:
            case log.Selection():
                self.selections.append(event)
                self._ask_for_readers(event)
            case log.PilotEnd():
                pilot = self.selections_for(Route.PILOT)[-1]
                self.selections[self.selections.index(pilot)] = replace(pilot, readers=1)
                for task in pilot.tasks:
                    self.asked_first.pop(task, None)
                self._select_afresh()
            case log.Amendment():
                self._select_afresh()

    def _select_afresh(self) -> None:
        for task in self.selected:
            self.trails[task] = replace(self.trail(task), readers=1)
        self.selected = {}
        for selection in self.selections:
            self._ask_for_readers(selection)

    def _ask_for_readers(self, selection: log.Selection) -> None:
        is_wanted = {
            Route.PILOT: selection.readers > 1,
            Route.SPOT_CHECK: self.settings.spot_check,
            Route.SECOND_READING: self.settings.second_reading,
        }
        for task in selection.tasks if is_wanted[selection.route] else ():
            self.selected.setdefault(task, selection.route)
            self.trails[task] = replace(self.trail(task), readers=selection.readers)
            if selection.route is Route.PILOT:
                self.asked_first[task] = Route.PILOT

    def _take_full_text(self, event: LogEntry) -> None:
        match event:
            case log.FullTextPlan() | log.FullTextCounts():
                self.full_text = event
            case log.FullTextProject():
                self.full_text_key = event.key
            case log.UnsavedAssessments():
                self.unsaved_assessments = event.changes
            case log.Study(tasks=(task,)):
                self.studies = {t: n for t, n in self.studies.items() if self.kept_for(t) != task}
            case log.Study(tasks=tasks):
                joined = set(map(self.studies_of_kept.get, tasks))
                others = (task for task, study in self.studies.items() if study in joined)
                self.studies |= dict.fromkeys([*tasks, *others], self.length)

    def _pair(self, pairing: log.Pairing) -> None:
        pair = frozenset((pairing.task, pairing.other))
        earlier = self.pairings.pop(pair, None)
        if earlier and earlier.verdict is log.PairVerdict.MERGED:
            del self.merged_into[earlier.task]
        if pairing.verdict is log.PairVerdict.MERGED:
            if pairing.task in self.merged_into or self.kept_for(pairing.other) == pairing.task:
                return  # No task may be a copy of two others, or of itself.
            self.merged_into[pairing.task] = pairing.other
        if pairing.verdict is not log.PairVerdict.OPEN:
            self.pairings[pair] = pairing
        for task in pair:
            self.trails[task] = replace(self.trail(task), is_copy=task in self.merged_into)
        self._carry_votes(*pair & self.merged_into.keys(), *map(self.kept_for, pair))

    def _carry_votes(self, *tasks: int) -> None:
        for task in tasks:
            copies = {t: self.trail(t) for t in self.merged_into if self.kept_for(t) == task}
            merges = (self.pairings[frozenset((t, self.merged_into[t]))] for t in copies)
            was_included = any(merge.copy_was_included for merge in merges)
            trail = self.trail(task).with_copies(copies.values(), was_included)
            full_text = trail.full_text.with_copies(each.full_text for each in copies.values())
            self.trails[task] = replace(trail, full_text=full_text)

    def _ask_first(self, tasks: Iterable[int], route: Route | None) -> None:
        for task in tasks:
            self.asked_first.setdefault(task, route)

    def _remove(self, removal: log.Removal) -> None:
        task = removal.task
        for pairing in [pairing for pair, pairing in self.pairings.items() if task in pair]:
            # Otherwise deleting the task that was kept would take its publication away.
            self._pair(replace(pairing, verdict=log.PairVerdict.OPEN))
        self.removed.append(
            Removed(
                removal, self.trails.pop(task, NO_TRAIL), self.sightings.pop(task, ()), self.stop
            )
        )
        for by_task in (self.arrived, self.offered, self.asked_first, self.selected, self.studies):
            by_task.pop(task, None)
        self.selections = [_without(selection, task) for selection in self.selections]


def _without(selection: log.Selection, task: int) -> log.Selection:
    lists = {name: getattr(selection, name) for name in ("tasks", "among", "doubted")}
    kept = {n: tuple(t for t in tasks if t != task) for n, tasks in lists.items() if task in tasks}
    return replace(selection, **kept)
