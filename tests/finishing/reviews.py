"""An invented review that tests can screen step by step, with no server."""

from collections import Counter
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

from litscreen.records.record import Choice, ImportedDecision, Record, Source
from litscreen.review.decisions import Decision, Vote, current_decision
from litscreen.review.settings import ProjectSettings
from litscreen.review.state import Entry, Event, ReviewState
from litscreen.review.summary import summarise
from screeners.interface import Question

ENGLISH = "We studied the effect of a walking programme in a sample of adults with low mood."
GERMAN = "Wir untersuchten die Wirkung eines Gehprogramms bei Erwachsenen mit Depressionen."


class Review:
    def __init__(self, records=0, **settings):
        self.settings = ProjectSettings(**settings)
        self.question = Question("Does walking lift mood?")
        self.entries, self.events, self.overrides = {}, [], {}
        self._ticks = self._last_task = 0
        self.add(records)

    def now(self):
        self._ticks += 1
        return datetime(2026, 3, 1, tzinfo=UTC) + timedelta(seconds=self._ticks)

    def log(self, kind, **detail):
        self.events.append(Event(self.now(), kind, detail))

    def add(self, count, file="search.ris", abstract=ENGLISH, imported=None, copies=1):
        """Import `count` publications, each `copies` times. Returns their task ids."""
        tasks, at = range(self._last_task + 1, self._last_task + count + 1), self.now()
        self._last_task += count
        earlier = ImportedDecision(imported, "ASReview") if imported else None
        for task in tasks:
            sources = (Source(file, task, task),) * copies if file else ()
            record = Record(task, f"Study {task}", abstract, sources=sources, imported=earlier)
            self.entries[task] = Entry(task, record, Decision.UNREAD, added_at=at)
        if file and count:
            self.log("import", files=[{"file": file, "records": count * copies}])
        return list(tasks)

    def change(self, task, **fields):
        self.entries[task] = replace(self.entries[task], **fields)

    def vote(self, task, choice, reviewer="a", drawn=True, **fields):
        at, entry, choice = self.now(), self.entries[task], Choice(choice)
        vote = Vote(self._ticks, reviewer, choice, at, at, choice, **{"mode": "blind", **fields})
        if not entry.votes:
            self.change(task, drawn=drawn, probability_when_drawn=entry.probability)
        self.change(task, votes=(*entry.votes, vote))

    def edit(self, task, position, choice, **fields):
        votes = list(self.entries[task].votes)
        edited = {"choice": Choice(choice), "updated_at": self.now(), **fields}
        votes[position] = replace(votes[position], **edited)
        self.change(task, votes=tuple(votes))

    def unread(self):
        return [t for t, e in self.entries.items() if not e.votes and not e.record.imported]

    def screen(self, count, choice, reviewers="a", **options):
        """Each of `reviewers` gives the next `count` unread records this vote."""
        tasks = self.unread()[:count]
        for task in tasks:
            for reviewer in reviewers:
                self.vote(task, choice, reviewer, **options)
        return tasks

    def delete(self, task):
        sources = self.entries.pop(task).record.sources
        self.log("tasks_deleted", count=1, records=len(sources) or 1)

    def set_criteria(self, criteria):
        before, self.question = self.question, replace(self.question, criteria=criteria)
        self.log("question", before=asdict(before), after=asdict(self.question))

    def set(self, **after):
        before = {name: getattr(self.settings, name) for name in after}
        self.settings = replace(self.settings, **after)
        self.log("settings", before=before, after=after)

    def decision(self, task):
        entry = self.entries[task]
        imported = entry.record.imported and entry.record.imported.choice
        return current_decision(entry.votes, self.settings.reviewers, imported)

    def decisions(self):
        return Counter(map(self.decision, self.entries))

    @property
    def state(self):
        return ReviewState(
            project_id=7,
            key="7.1",
            question=self.question,
            settings=self.settings,
            entries=tuple(replace(e, decision=self.decision(t)) for t, e in self.entries.items()),
            events=tuple(self.events),
            **{"title": "Walking and mood", **self.overrides},
        )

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
