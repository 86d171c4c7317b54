"""One scripted review, and the proof that a disturbed run of it ended like an undisturbed one."""

from collections import Counter
from dataclasses import dataclass

import pytest

from litscreen.demo.sample import QUESTION, sample_review
from litscreen.projects.create import create_project
from litscreen.rounds.order import SHORTEST_HEAD
from litscreen.rounds.state import load_state
from litscreen.store.ledger import list_jobs
from litscreen.store.projects import list_projects
from screeners.interface import Question
from tests.support.waiting import wait_until

SAMPLE = sample_review(40)


@dataclass(frozen=True)
class Outcome:
    """By record id, so that two projects can be compared."""

    decisions: dict
    probabilities: dict
    head: list


class Screening:
    def __init__(self, backend, user, project=None, records=SAMPLE.records):
        self.backend, self.user = backend, user
        self.id = project or create_project(backend.engine, records, Question(QUESTION)).id
        self._id_by_title = {record.title: record.id for record in records}

    def record_ids(self):
        tasks = self.user.tasks(self.id)
        return {task["id"]: self._id_by_title[task["data"]["title"]] for task in tasks}

    def decide_all(self):
        """Ten decisions that stand. One of them was corrected, and an eleventh was deleted."""
        tasks = {record: task for task, record in self.record_ids().items()}
        includes = [record for record, label in SAMPLE.labels.items() if label][:2]
        *excludes, corrected, deleted = [r for r, label in SAMPLE.labels.items() if not label][:9]
        mistakes = [self.user.decide(tasks[record], "Include") for record in (corrected, deleted)]
        for record in includes + excludes:
            self.user.decide(tasks[record], "Include" if record in includes else "Exclude")
        self.user.edit(mistakes[0]["id"], "Exclude")
        self.user.undo(mistakes[1]["id"])

    @property
    def key(self):
        known = list_projects(self.backend.engine.store)
        return next((project.key for project in known if project.id == self.id), None)

    def state(self):
        return load_state(self.backend.engine.store, self.key)

    def job(self, kind):
        jobs = list_jobs(self.backend.engine.store, self.key)
        return next((job for job in jobs if job.kind == kind), None)

    def outcome(self):
        entries = self.state().entries if self.key else ()
        unread = {entry.task_id: entry.record.id for entry in entries if not entry.votes}
        queue = [unread[task] for task in self.user.queue(self.id) if task in unread]
        return Outcome(
            {e.record.id: [vote.choice for vote in e.votes] for e in entries if e.votes},
            {entry.record.id: entry.probability for entry in entries},
            queue[:SHORTEST_HEAD],
        )

    def assert_ends_like(self, expected):
        """Nobody lends a hand: the backend must get there by itself."""

        def arrived():
            found = self.outcome()
            assert found.decisions == expected.decisions
            assert found.probabilities == pytest.approx(expected.probabilities, abs=1e-6)
            assert found.head == expected.head

        eventually(arrived)
        self.assert_whole()

    def assert_whole(self):
        records = self.record_ids()
        assert Counter(records.values()) == Counter(self._id_by_title.values())
        assert Counter(self.user.queue(self.id)) == Counter(records.keys())
        stored = [vote.annotation for entry in self.state().entries for vote in entry.votes]
        made = [item["id"] for task in self.user.tasks(self.id) for item in task["annotations"]]
        assert sorted(stored) == sorted(made)
        eventually(self._assert_serves_the_best)

    def _assert_serves_the_best(self):
        state = self.state()
        best = max(entry.probability for entry in state.entries if not entry.votes)
        task = self.user.next_task(self.id)
        assert {e.task_id: e.probability for e in state.entries}[task["id"]] == best
        assert [row["model_version"] for row in task["predictions"]] == [state.model_version]
        assert task["predictions"][0]["result"]


def eventually(assertion):
    """If it never holds, the test fails with the assertion's own account."""

    def holds():
        try:
            assertion()
        except AssertionError:
            return False
        return True

    try:
        wait_until(holds, interval=0.5)
    except AssertionError:
        assertion()
