"""An invented review that tests can screen step by step, with no server."""

from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

from msgspec import structs

from litscreen.records.record import Choice, FileKind, ImportedDecision, Record, Source
from litscreen.review import log, random_check, samples
from litscreen.review.decisions import awaited_tasks
from litscreen.review.history import History
from litscreen.review.second_reading import next_selection
from litscreen.review.settings import ProjectSettings
from litscreen.review.state import ReviewState, entries_of
from litscreen.review.summary import summarise
from litscreen.review.voting import Circumstances, Version, entries_for
from litscreen.rounds.intake.records import new_records
from screeners.interface import Question

ENGLISH = "We studied the effect of a walking programme in a sample of adults with low mood."
GERMAN = "Wir untersuchten die Wirkung eines Gehprogramms bei Erwachsenen mit Depressionen."


class Review:
    def __init__(self, records=0, **settings):
        self.history, self.title = History(), "Walking and mood"
        self.records, self.probabilities, self.annotations = {}, {}, {}
        self._ticks = self._last_task = 0
        question = Question("Does walking lift mood?")
        self.amend(question=question, settings=ProjectSettings(**settings))
        self.log(log.Connection, ranks_queue=True)
        self.add(records)

    def now(self):
        self._ticks += 1
        return datetime(2026, 3, 1, tzinfo=UTC) + timedelta(seconds=self._ticks)

    def log(self, kind, **values):
        self.history.read(kind(at=self.now(), **values))

    def amend(self, **parts):
        self.log(log.Amendment, protocol=structs.replace(self.history.protocol, **parts))

    def set(self, **changes):
        self.amend(settings=replace(self.history.settings, **changes))

    def set_criteria(self, criteria):
        self.amend(question=replace(self.history.protocol.question, criteria=criteria))

    def add(self, count, file="search.ris", abstract=ENGLISH, imported=None, copies=1):
        """Import a new file of `count` publications, each `copies` times. Returns the tasks."""
        first = self._last_task + 1
        earlier = ImportedDecision(Choice(imported), "ASReview") if imported else None
        records = []
        for task in range(first, first + count):
            positions = range(task * copies, (task + 1) * copies) if file else ()
            sources = tuple(Source(file, n, n, str(first), FileKind.SEARCH) for n in positions)
            records.append(
                Record(task, f"Study {task}", abstract, sources=sources, imported=earlier)
            )
        return self.add_records(records)

    def add_records(self, records):
        new = dict(enumerate(records, self._last_task + 1))
        self._last_task += len(new)
        self.records |= new
        for entry in list(new_records(self.history, new, dict.fromkeys(new, self.now()))):
            self.history.read(entry)
        return list(new)

    def vote(self, task, choice, reviewer="a", drawn=True, watched=True, **form):
        if drawn:
            self.log(log.Offer, tasks=(task,), model="litscreen-m1")
        at = self.now()
        version = Version(self._ticks, reviewer, reviewer, at, at, cancelled=choice == "skip")
        self.annotations.setdefault(task, []).append(version)
        self._save(task, -1, choice, watched, **form)

    def edit(self, task, position, choice, editor=None, **form):
        editor = editor or self.annotations[task][position].owner
        self._save(task, position, choice, True, editor=editor, updated_at=self.now(), **form)

    def _save(self, task, position, choice, watched, **form):
        chosen = {} if choice == "skip" else {"choice": Choice(choice), "wording": (choice,)}
        version = replace(self.annotations[task][position], **chosen, **form)
        self.annotations[task][position] = version
        known = Circumstances(watched, probability=self.probabilities.get(task))
        for entry in entries_for(self.history, task, version, known):
            self.history.read(entry)

    def undo(self, task, position):
        annotation = self.annotations[task].pop(position).annotation
        self.log(log.Withdrawal, task=task, annotation=annotation)

    def settle(self, task, choice, reviewer="c", **form):
        between = self.history.trail(task).positions
        answer = {"annotation": self._ticks + 1, "reviewer": reviewer, "choice": Choice(choice)}
        self.log(log.Settlement, task=task, between=between, served_as=1, **answer, **form)

    def stop(self):
        self.history.read(self.verdict.as_stop(self.now(), "the admin"))

    def draw(self, size=None):
        draw = random_check.draw(self.state, self.now(), 1, size)
        self.history.read(draw)
        return draw.tasks

    def pilot(self, size, readers):
        pilot = samples.draw_pilot(self.state, size, readers, self.now(), 1)
        self.history.read(pilot)
        return pilot.tasks

    def choose(self):
        """As the upkeep does once the first reading is over. Returns the tasks that wait."""
        chosen = samples.draw_spot_check(self.state, self.now(), 1, is_last=True)
        if not chosen and (second := self.summary.second_reading):
            chosen = next_selection(second, self.now(), self._ticks)
        if chosen:
            self.history.read(chosen)
        return awaited_tasks(self.history)

    def assess(self, task, eligibility, reviewer="a", reason="", settles=False):
        annotation = None if settles else self._ticks + 1
        said = {"eligibility": log.Eligibility(eligibility), "reason": reason}
        self.log(log.Assessment, task=task, reviewer=reviewer, annotation=annotation, **said)
        return annotation

    def unread(self):
        return [t for t, r in self.records.items() if t not in self.annotations and not r.imported]

    def screen(self, count, choice, reviewers="a", **options):
        """Each of `reviewers` gives the next `count` unread records this vote."""
        tasks = self.unread()[:count]
        for task in tasks:
            for reviewer in reviewers:
                self.vote(task, choice, reviewer, **options)
        return tasks

    def delete(self, task):
        record = self.records.pop(task)
        self.log(log.Removal, task=task, record=record.id, title=record.title)

    def decision(self, task):
        return entries_of(self.history, {task: self.records[task]}, {})[0].decision

    def decisions(self):
        return Counter(entry.decision for entry in self.state.entries)

    @property
    def state(self):
        entries = entries_of(self.history, self.records, self.probabilities)
        return ReviewState(7, self.title, self.history.extended(()), entries, "7.1")

    @property
    def summary(self):
        return summarise(self.state)

    @property
    def verdict(self):
        return self.summary.verdict


def stoppable(excludes=606, reviewers="a", **settings):
    """1,000 records and 40 includes: the test is first met after 606 excludes."""
    review = Review(1000, reviewers=len(reviewers), **settings)
    review.screen(40, "include", reviewers)
    review.screen(excludes, "exclude", reviewers)
    return review


def svg_text(path):
    return " ".join(" ".join(ElementTree.parse(path).getroot().itertext()).split())
