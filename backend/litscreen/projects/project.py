"""One review, as the pages, the commands and Python all work with it."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from litscreen.engine import Engine, open_engine
from litscreen.projects import actions, amending, key_papers, pairs, people, reader, rereading
from litscreen.projects.connect import add_suggestion_tags, connect_project, set_project
from litscreen.projects.create import create_project
from litscreen.projects.disconnecting import disconnect
from litscreen.projects.full_text import actions as full_text
from litscreen.projects.importing import Import, add_records
from litscreen.projects.overview import Overview, load_overview
from litscreen.projects.searches import Searches, checked_details
from litscreen.projects.separating import separate
from litscreen.projects.state import ADMIN, find_project, fresh_state, ranked_project
from litscreen.projects.tabs import rename_source
from litscreen.projects.terminal import status_json
from litscreen.records.reading import Paths
from litscreen.records.writing import check_output
from litscreen.report.document import report_paths, write_report
from litscreen.report.export import export_by_decision, export_state
from litscreen.review.key_papers import KeyPaper, locate_key_papers
from litscreen.review.log import Description, PairVerdict, SearchDetails
from litscreen.review.settings import ProjectSettings
from litscreen.review.state import ReviewState
from litscreen.review.summary import Summary, summarise
from litscreen.rounds.state import load_state
from litscreen.store.log import append, load_history
from litscreen.store.projects import get_project
from litscreen.store.tables import now
from screeners.errors import ScreeningError
from screeners.interface import Progress, Question


@dataclass(frozen=True)
class Project:
    """Get one from `create`, `open` or `connect`. A method that acts returns what it did."""

    engine: Engine = field(repr=False, compare=False)
    id: int
    by: str = ADMIN
    """Whom the log names for what is done through this object."""

    @classmethod
    def create(
        cls,
        files: Paths | Searches,
        question: Question | str,
        *,
        title: str = "",
        reasons: Sequence[str] | None = None,
        details: Mapping[str, SearchDetails] | None = None,
        by: str = ADMIN,
        progress: Progress | None = None,
        engine: Engine | None = None,
        **settings: Any,
    ) -> "Project":
        """A ranked review, managed by `by`. `details` describe the searches, by file name."""
        question, chosen = _question(question), ProjectSettings().changed(**_known(settings))
        searches, engine = _searches(files), engine or open_engine()
        made = create_project(
            engine,
            searches.records,
            question,
            chosen,
            title,
            progress,
            reasons=reasons,
            by=by,
            copies=searches.copies,
            descriptions=searches.descriptions(details or {}, by),
        )
        return cls(engine, made.id, by)

    @classmethod
    def open(cls, project_id: int, *, by: str = ADMIN, engine: Engine | None = None) -> "Project":
        engine = engine or open_engine()
        return cls(engine, find_project(engine, project_id).id, by)

    @classmethod
    def connect(
        cls,
        project_id: int,
        question: Question | str | None = None,
        *,
        why: str = "",
        by: str = ADMIN,
        engine: Engine | None = None,
        **settings: Any,
    ) -> "Project":
        """Rank the queue of a project that was made in Label Studio."""
        engine, stated = engine or open_engine(), None if question is None else _question(question)
        row = connect_project(engine, project_id, stated, why, by, **_known(settings))
        return cls(engine, row.id, by)

    def disconnect(self) -> str:
        """Remove what litscreen added in Label Studio. Records, votes and the log stay."""
        return disconnect(self.engine, find_project(self.engine, self.id))

    def add_suggestion_tags(self) -> str:
        """Give the project's own interface a place for the score, reason and highlights."""
        return add_suggestion_tags(self.engine, find_project(self.engine, self.id))

    @property
    def url(self) -> str:
        """Where people screen."""
        return self.engine.config.project_url(self.id)

    @property
    def status_url(self) -> str:
        """A read-only page that needs no sign-in."""
        return self.engine.credentials.status_url(self.id)

    @property
    def settings(self) -> ProjectSettings:
        return find_project(self.engine, self.id).settings

    def state(self, full: bool = False) -> ReviewState:
        """Every record with its votes. `full` also rereads the tasks that seem unchanged."""
        return fresh_state(self.engine, self.id, full)

    def overview(self) -> Overview:
        state = self.state()
        row = get_project(self.engine.store, state.key)
        return load_overview(self.engine, row, summarise(state))

    def status(self) -> dict[str, Any]:
        """As `litscreen status --json` prints it."""
        return status_json(self.overview())

    def add(
        self,
        files: Paths | Searches,
        *,
        details: Mapping[str, SearchDetails] | None = None,
        progress: Progress | None = None,
    ) -> Import:
        """A further search. Only new publications become tasks."""
        searches = _searches(files)
        described = searches.descriptions(details or {}, self.by)
        return add_records(
            self.engine,
            self.id,
            searches.records,
            progress,
            copies=searches.copies,
            descriptions=described,
        )

    def describe_search(self, file: str, details: SearchDetails) -> None:
        """`file` is a file's name or, where two have one name, its digest."""
        store, row = self.engine.store, find_project(self.engine, self.id)
        history = load_history(store, row.key)
        known = history.files
        found = [digest for digest, search in known.items() if file in (digest, search.file)]
        if len(found) != 1:
            raise ScreeningError(f"This review has {len(found) or 'no'} files called {file}.")
        details = checked_details(details)
        append(store, row.key, [Description(at=now(), file=found[0], details=details, by=self.by)])
        if details.source != history.source_names.get(found[0], ""):
            rename_source(self.engine, row, found[0])

    def doubtful_pairs(self) -> list[pairs.Pair]:
        return pairs.doubtful_pairs(self.engine, find_project(self.engine, self.id))

    def merge(self, task: int, other: int) -> str:
        return self._decide_pair(task, other, PairVerdict.MERGED)

    def keep_apart(self, task: int, other: int) -> str:
        return self._decide_pair(task, other, PairVerdict.APART)

    def undo_pair(self, task: int, other: int) -> str:
        """Take back `merge` or `keep_apart`."""
        return self._decide_pair(task, other, PairVerdict.OPEN)

    def separate(self, task: int, digest: str, position: int) -> str:
        """Take one of a record's `sources` out of a merge that was made on import."""
        return separate(self.engine, self.id, task, (digest, position), self.by)

    def amend(
        self,
        question: Question | None = None,
        *,
        reasons: Sequence[str] | None = None,
        why: str = "",
        clarification: bool = False,
    ) -> str:
        """Unless it is a clarification, a new question restarts the evidence for stopping."""
        if isinstance(question, str):
            raise ScreeningError("Give a Question, with its criteria: it replaces both.")
        return amending.amend_protocol(
            self.engine, self.id, question, reasons, why, clarification, self.by
        )

    def screen_excludes_again(self, most: int | None = None) -> str:
        return amending.screen_excludes_again(self.engine, self.id, most, self.by)

    def set(self, *, why: str = "", **settings: Any) -> ProjectSettings:
        return set_project(self.engine, self.id, why, self.by, **_known(settings)).settings

    def reader_offer(self, criteria: Sequence[str] | None = None) -> reader.Offer:
        """Where the records would go, with which checklist, and for about how many tokens."""
        return reader.offer(self.engine, find_project(self.engine, self.id), criteria)

    def start_reader(
        self, criteria: Sequence[str] | None = None, most_tokens: int | None = None
    ) -> str:
        """Send the titles and abstracts to the language model that the admin has set up."""
        return reader.start_reader(self.engine, self.id, criteria, most_tokens, self.by)

    def stop_reader(self) -> str:
        return reader.stop_reader(self.engine, self.id, self.by)

    def set_key_papers(self, references: Sequence[str] | str) -> None:
        """Each is a DOI, a PubMed id or a title."""
        row = find_project(self.engine, self.id)
        key_papers.list_key_papers(self.engine, row, references, self.by)

    def key_papers(self) -> list[KeyPaper]:
        key = find_project(self.engine, self.id).key
        return locate_key_papers(load_state(self.engine.store, key))

    def teach(self, tasks: Collection[int], taught: bool = True) -> str:
        """Count these unread records as included beforehand, or cease to."""
        return key_papers.teach(self.engine, self.id, tasks, taught, self.by)

    def set_managers(self, emails: Sequence[str]) -> None:
        people.set_managers(self.engine, find_project(self.engine, self.id), emails, self.by)

    def invitation_url(self) -> str:
        return people.invitation_url(self.engine, self.id)

    def check(self, kind: str, size: int | None = None) -> str:
        """One of random, at-risk, added and excludes. `size` is that of the random check."""
        match kind:
            case "random":
                return actions.draw_random_check(self.engine, self.id, size, self.by)
            case "at-risk":
                return actions.serve_at_risk(self.engine, self.id, self.by)
            case "added":
                return actions.serve_additions(self.engine, self.id, self.by)
            case "excludes":
                return actions.list_second_look(self.engine, self.id)
        raise ScreeningError("A check is one of: random, at-risk, added, excludes.")

    def start_pilot(self, size: int, people: int | None = None) -> str:
        """So many people, or else all with an account, first screen the same random records."""
        return rereading.start_pilot(self.engine, self.id, size, people, self.by)

    def end_pilot(self) -> str:
        return rereading.end_pilot(self.engine, self.id, self.by)

    def set_drafts_aside(self) -> str:
        return actions.set_drafts_aside(self.engine, self.id, self.by)

    def stop(self, anyway: bool = False) -> str:
        return actions.record_stop(self.engine, self.id, anyway, self.by)

    def start_full_text(self, reviewers: int = 2, reasons: Sequence[str] | None = None) -> str:
        return full_text.start(self.engine, self.id, reviewers, reasons, self.by)

    def settle_full_text(
        self, task: int, eligibility: str, reason: str = "", note: str = ""
    ) -> str:
        """As included, excluded or not retrieved."""
        return full_text.settle(self.engine, self.id, task, eligibility, reason, note, self.by)

    def group_reports(self, tasks: Collection[int]) -> str:
        """These report one study. A single task is taken out of its study."""
        return full_text.group(self.engine, self.id, tasks, self.by)

    def enter_full_text_counts(self, *columns: full_text.TypedCounts, studies: int) -> str:
        """For full texts assessed elsewhere: `(not_retrieved, {reason: excluded})`."""
        return full_text.enter_counts(self.engine, self.id, columns, studies, self.by)

    def report(self, path: str | os.PathLike[str]) -> Summary:
        """Write the report and, beside it, the PRISMA diagram and the audit file."""
        page, *_ = report_paths(Path(path))
        summary = summarise(self.state())
        write_report(summary, page)
        return summary

    def export(self, path: str | os.PathLike[str], by_decision: bool = False) -> dict[Path, int]:
        """Returns the files written, each with its number of records."""
        check_output(path)
        state = self.state()
        if by_decision:
            return export_by_decision(state, path)
        export_state(state, path)
        return {Path(path): len(state.entries)}

    def _decide_pair(self, task: int, other: int, verdict: PairVerdict) -> str:
        row = ranked_project(self.engine, self.id)
        return pairs.decide_pair(self.engine, row, task, other, verdict, self.by)


def _question(question: Question | str) -> Question:
    return Question(question) if isinstance(question, str) else question


def _searches(files: Paths | Searches) -> Searches:
    return files if isinstance(files, Searches) else Searches.read(files)


def _known(settings: dict[str, Any]) -> dict[str, Any]:
    names = [name for name in vars(ProjectSettings()) if name != "reader"]
    if unknown := settings.keys() - set(names):
        raise ScreeningError(f"There is no setting {min(unknown)}. They are: {', '.join(names)}.")
    return settings
