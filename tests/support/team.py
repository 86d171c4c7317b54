"""A project in real Label Studio, and what its team and its admin can see of it."""

import csv
import tempfile
from pathlib import Path

from litscreen.demo.sample import QUESTION, sample_review
from litscreen.projects.create import create_project
from litscreen.projects.overview import load_overview
from litscreen.projects.state import find_project, fresh_state
from litscreen.projects.terminal import status_json
from litscreen.report.audit import audit_rows
from litscreen.report.export import export_state
from litscreen.report.methods import methods_text
from litscreen.review.settings import ProjectSettings
from litscreen.review.summary import summarise
from litscreen.rounds.round import run_round_now
from litscreen.store.projects import project_by_id, project_id_of
from screeners.interface import Question
from tests.support.waiting import wait_until

SAMPLE = sample_review(200)
WITH_ABSTRACTS = [record for record in SAMPLE.records if record.abstract]
IS_INCLUDE = {r.title: SAMPLE.labels[r.id] for r in WITH_ABSTRACTS}


def conflicts_project(engine, project):
    """The id of the project in which this one's conflicts are settled, once it has a task."""

    def found():
        key = project_by_id(engine.store, project).conflicts_key
        return key and engine.label_studio.find_project(key)["task_number"] and project_id_of(key)

    return wait_until(found, "the project of conflicts")


class Project:
    def __init__(self, backend, project):
        self.backend, self.engine, self.id = backend, backend.engine, project

    @classmethod
    def create(cls, backend, records=12, criteria="", **settings):
        records = WITH_ABSTRACTS[:records] if isinstance(records, int) else records
        chosen = ProjectSettings(**{"model": "words", **settings})
        project = create_project(backend.engine, records, Question(QUESTION, criteria), chosen)
        return cls(backend, project.id)

    @property
    def row(self):
        return find_project(self.engine, self.id)

    @property
    def state(self):
        return fresh_state(self.engine, self.id, full=False)

    @property
    def summary(self):
        return summarise(self.state)

    @property
    def methods(self):
        return methods_text(self.summary)

    @property
    def status(self):
        summary = self.summary
        return status_json(load_overview(self.engine, self.row, summary))

    @property
    def status_url(self):
        return self.engine.credentials.status_url(self.id)

    def round(self):
        run_round_now(self.engine, self.row.key)

    def entry(self, task):
        return next(entry for entry in self.state.entries if entry.task_id == task)

    def audit(self, task, *columns):
        rows = [row for row in audit_rows(self.state) if row["task"] == task]
        return [tuple(row.get(name) or "" for name in columns) for row in rows]

    def export(self):
        """The rows of the CSV file, by task."""
        with tempfile.TemporaryDirectory() as folder:
            export_state(self.state, path := Path(folder, "out.csv"))
            with path.open(encoding="utf-8-sig", newline="") as file:
                return {int(row["litscreen_task"]): row for row in csv.DictReader(file)}

    def screen(self, reviewer, choice=None):
        """Decide the next record, truthfully unless a choice is given. Returns the annotation."""
        task = reviewer.next_task(self.id)
        truth = "Include" if IS_INCLUDE.get(task["data"]["title"]) else "Exclude"
        return reviewer.decide(task["id"], choice or truth)

    def screen_until_the_rule_is_met(self, reviewer):
        made = []
        while self.summary.verdict.status == "continue":
            made.append(self.screen(reviewer))
            self.round()
        return made
