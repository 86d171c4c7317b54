"""Random teams in real Label Studio, beside a small model that knows what they really did."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from litscreen.demo.sample import QUESTION
from litscreen.labelstudio.changes import Changes
from litscreen.labelstudio.conflicts import read_served
from litscreen.projects.actions import record_stop
from litscreen.projects.conflicts import serve_conflicts
from litscreen.projects.connect import connect_project, set_project
from litscreen.projects.importing import add_records
from litscreen.records.reading import read_files
from litscreen.records.writing import write_records
from litscreen.report.audit import audit_rows
from litscreen.store.lease import exclusively
from litscreen.store.projects import project_id_of
from screeners.interface import Question
from tests.support.team import WITH_ABSTRACTS, Project

RECORDS = [replace(record, doi=f"10.1000/{record.id}") for record in WITH_ABSTRACTS[:14]]
CHOICES = ("include", "exclude", "exclude", "maybe")
OPEN = ("unread", "awaiting second reviewer", "conflict")


class Truth:
    """Shares no code with litscreen. A vote is None where nobody can know it any more."""

    def __init__(self, reviewers):
        self.reviewers = reviewers
        self.titles = {}  # task -> title
        self.votes = {}  # (task, annotation, person) -> choice, oldest first
        self.settled = {}  # task -> choice
        self.heard = Counter()  # (task, person, choice) of all that litscreen can know
        self.identified = self.deleted = self.tidied = 0
        self.stopped = False

    def standing(self, task):
        return {who: choice for (t, _, who), choice in self.votes.items() if t == task}

    def is_disputed(self, task):
        choices = set(self.standing(task).values())
        return None in choices or (len(choices) > 1 and choices != {"include", "maybe"})

    def decision(self, task):
        choices = list(self.standing(task).values())
        if task in self.settled or self.is_disputed(task):
            return self.settled.get(task, "conflict")
        if len(choices) < self.reviewers:
            return "awaiting second reviewer" if choices else "unread"
        return choices[0] if len(set(choices)) == 1 else "include"

    def change(self, task, votes):
        before, self.votes = self.standing(task).items(), votes
        new = {choice for _, choice in self.standing(task).items() - before}
        if not self.is_disputed(task) or new - {self.settled.get(task)}:
            self.settled.pop(task, None)

    def vote(self, task, annotation, who, choice):
        others = {key: old for key, old in self.votes.items() if key != (task, annotation, who)}
        self.change(task, {**others, (task, annotation, who): choice})
        self.heard[task, who, choice or "unknown"] += 1


class Team:
    def __init__(self, backend, people, seed, folder):
        self.chance, self.backend, self.people = random.Random(seed), backend, people
        self.folder, self.searches, self.annotations, self.gone = folder, [], {}, set()
        self.truth = Truth(self.chance.choice([1, 2, 2]))
        self.project = Project.create(backend, self._new_search(), reviewers=self.truth.reviewers)
        self._note_tasks()
        self.done = Counter()

    def step(self):
        weights = {"vote": 10, "edit": 5, "skip": 2, "undo": 2, "settle": 4, "outage": 1}
        weights |= {"delete": 1, "search": 1, "amend": 1, "stop": 2}
        [action] = self.chance.choices(list(weights), list(weights.values()))
        self.done[action] += getattr(self, action)() is not False
        return action

    def vote(self, heard=True):
        who, task, choice = (
            self.chance.choice(each) for each in (self.people, self._busy(), CHOICES)
        )
        made = who.decide(task, choice.capitalize())
        self.annotations[made["id"]] = task, choice
        if heard:
            self.truth.vote(task, made["id"], who.email, choice)
        return task, made["id"], who

    def edit(self, annotation=None, but=None):
        if not self.annotations:
            return False
        annotation = annotation or self.chance.choice(sorted(self.annotations))
        task, old = self.annotations[annotation]
        who = self.chance.choice([person for person in self.people if person is not but])
        choice = self.chance.choice([choice for choice in CHOICES if choice != old])
        who.edit(annotation, choice.capitalize())
        self.annotations[annotation] = task, choice
        self.truth.vote(task, annotation, who.email, choice)
        return True

    def skip(self):
        who, task = self.chance.choice(self.people), self.chance.choice(self._busy())
        who.skip(task)
        self.truth.heard[task, who.email, "skip"] += 1

    def undo(self):
        if not self.annotations:
            return False
        annotation = self.chance.choice(sorted(self.annotations))
        task, _ = self.annotations.pop(annotation)
        self.chance.choice(self.people).undo(annotation)
        self.truth.change(task, {k: v for k, v in self.truth.votes.items() if k[1] != annotation})
        return True

    def settle(self):
        conflicts = [task for task in self.truth.titles if self.truth.decision(task) == "conflict"]
        if not conflicts:
            return False
        task, engine, history = (
            self.chance.choice(conflicts),
            self.project.engine,
            self.project.state.history,
        )
        with exclusively(engine.store, self.project.row.key, "upkeep"):
            serve_conflicts(engine, self.project.row, history)
            served = read_served(
                Changes(engine.label_studio), project_id_of(self.project.row.conflicts_key)
            )
            [offer] = [each for each in served if each.task == task and not each.answers]
            who, choice = self.chance.choice(self.people), self.chance.choice(CHOICES)
            who.decide(offer.id, choice.capitalize())
        self.truth.settled[task] = choice
        self.truth.heard[task, who.email, choice] += 1
        return True

    def outage(self):
        """One vote that litscreen finds later, and one that is overwritten before it can."""
        self.backend.stop()
        self.vote()
        task, annotation, owner = self.vote(heard=False)
        self.truth.vote(task, annotation, owner.email, None)
        self.edit(annotation, but=owner)
        self.backend.start()

    def delete(self):
        if len(self.truth.titles) < 3:
            return False
        task = self.chance.choice(sorted(self.truth.titles))
        self.chance.choice(self.people).delete(f"/api/tasks/{task}/")
        self.truth.tidied += self.truth.stopped and not self.truth.standing(task)
        self.gone.add(self.truth.titles.pop(task))
        self.truth.deleted += 1
        self.annotations = {a: found for a, found in self.annotations.items() if found[0] != task}
        self.truth.votes = {key: v for key, v in self.truth.votes.items() if key[0] != task}
        self.truth.settled.pop(task, None)
        return True

    def search(self):
        kept = [s for s in self.searches if not {r.title for r in s} & self.gone]
        again = kept and self.chance.random() < 0.3
        records = self.chance.choice(kept) if again else self._new_search()
        add_records(self.project.engine, self.project.id, records)
        self._note_tasks()

    def amend(self):
        engine, project = self.project.engine, self.project.id
        if self.chance.random() < 0.5:
            self.truth.reviewers = 3 - self.truth.reviewers
            set_project(engine, project, reviewers=self.truth.reviewers)
        else:
            connect_project(engine, project, Question(QUESTION, f"Over {self.chance.random()}."))

    def stop(self):
        decisions = {self.truth.decision(task) for task in self.truth.titles}
        if decisions & set(OPEN) != {"unread"}:
            return False
        record_stop(self.project.engine, self.project.id, anyway=True)
        self.truth.tidied *= self.truth.stopped
        self.truth.stopped = True
        assert self.project.summary.verdict.status == "stopped"
        return True

    def _busy(self):
        """A few tasks get most of the attention, so that votes meet."""
        tasks = sorted(self.truth.titles)
        return tasks[:3] * 4 + tasks

    def _new_search(self):
        """Every file has the same name."""
        path = self.folder / str(len(self.searches)) / "search.ris"
        path.parent.mkdir()
        write_records(path, self.chance.sample(RECORDS, self.chance.randint(5, 7)))
        self.searches.append(read_files([path]).records)
        self.truth.identified += len(self.searches[-1])
        return self.searches[-1]

    def _note_tasks(self):
        tasks = self.people[0].tasks(self.project.id)
        self.truth.titles = {task["id"]: task["data"]["title"] for task in tasks}

    def check(self):
        truth, summary = self.truth, self.project.summary
        for entry in summary.state.entries:
            assert dict(entry.trail.positions) == truth.standing(entry.task_id)
        decisions = {task: truth.decision(task) for task in truth.titles}
        exported = self.project.export()
        assert {task: row["litscreen_decision"] for task, row in exported.items()} == decisions
        audit = [row for row in audit_rows(summary.state) if row.get("reviewer")]
        assert Counter((row["task"], row["reviewer"], row["vote"]) for row in audit) == truth.heard

        prisma, tally = summary.prisma, Counter(decisions.values())
        truth.stopped &= summary.verdict.status in ("stopped", "complete")
        assert truth.stopped or summary.verdict.status != "stopped", "a stop has revived"
        tidied = truth.tidied if truth.stopped else 0
        assert prisma.identified == truth.identified
        assert prisma.removed_otherwise == truth.deleted - tidied
        assert prisma.duplicates == truth.identified - truth.deleted - len(decisions)
        assert (prisma.excluded, prisma.sought) == (
            tally["exclude"],
            tally["include"] + tally["maybe"],
        )
        unread = tally["unread"] if summary.verdict.status == "stopped" else 0
        assert prisma.ineligible_by_automation == unread + tidied
        assert prisma.pending == sum(tally[decision] for decision in OPEN) - unread


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 10))]
)
def test_no_vote_is_lost_or_credited_wrongly_and_prisma_adds_up(backend, people, seed, tmp_path):
    team, steps = Team(backend, people, seed, tmp_path), []
    for _ in range(50):
        steps.append(team.step())
        try:
            team.check()
        except AssertionError as error:
            error.add_note(f"After: {' '.join(steps)}")
            raise
    assert all(team.done[action] for action in ("vote", "edit", "settle"))
