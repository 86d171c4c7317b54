"""Label Studio's three calls, free of any web framework."""

import logging
import threading
from dataclasses import replace
from typing import Any

from sqlalchemy import select

from litscreen.engine import Engine
from litscreen.gateway import live as live_projects
from litscreen.gateway.events import SAVED, heard_in
from litscreen.gateway.inbox import Inbox
from litscreen.gateway.live import LiveProject
from litscreen.gateway.messages import field, tasks_of
from litscreen.labelstudio import wiring
from litscreen.labelstudio.checklists import Checklist
from litscreen.labelstudio.client import Json
from litscreen.labelstudio.interface import read_extra_params, read_interface, storable
from litscreen.labelstudio.predictions import (
    blind_prediction,
    parts_shown,
    prediction,
)
from litscreen.labelstudio.tasks import record_of
from litscreen.labelstudio.team_terms import team_spans
from litscreen.labelstudio.wiring import REVIEWERS
from litscreen.review.log import ReaderPlan, Serving
from litscreen.review.reader import checklist_key
from litscreen.review.settings import ProjectSettings
from litscreen.review.voting import NO_SUGGESTION
from litscreen.rounds.intake.protocol import take_protocol
from litscreen.store import projects
from litscreen.store.database import batches
from litscreen.store.rankings import model_versions
from litscreen.store.readings import readings_by_text
from litscreen.store.tables import PicoSpans, Project, now
from litscreen.store.tasks import save_records
from litscreen.store.vectors import cached_vectors, content_hash
from litscreen.store.webhooks import keep_heard
from screeners.errors import ScreeningError
from screeners.interface import Document, Encoder, Span

logger = logging.getLogger(__name__)
ENCODED_PER_REQUEST = 300
"""More unseen records than this are scored by their words, to stay inside the timeout."""


class Gateway:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.inbox = Inbox(engine)
        self._live: dict[str, LiveProject] = {}
        self._told: dict[str, tuple[str, Json]] = {}
        self._warm: Encoder | None = None
        self._changing = threading.RLock()

    def setup(self, key: str, message: Json) -> str:
        """The model version that `/predict` will speak for."""
        params = read_extra_params(message.get("extra_params"))
        live = self._meet(key, field(message, "schema", str), params)
        if self.engine.has_token and not live.project.connected:
            self.inbox.signal(live.project.key)
        return live.version

    def predict(self, key: str, message: Json) -> list[Json]:
        tasks = tasks_of(message, "tasks")
        live = self._meet(key, field(message, "label_config", str))
        records = {task["id"]: record_of(task, live.interface) for task in tasks}
        if not self.engine.has_token:
            if tasks and REVIEWERS not in live.project.seen_settings:
                self._note_reviewers(live.project, tasks[0].get("overlap"))
            self.inbox.remember(key, records)
        documents = {task: record.document for task, record in records.items()}
        blind = _blind_among(live, tasks)
        results = self._predictions(live, documents, blind)
        made = [results[task["id"]] for task in tasks]
        if len(tasks) == 1:
            # The queue asks about one task, just before it shows it.
            self.inbox.served(key, _serving(live, tasks[0]["id"], made[0], bool(blind)))
        return made

    def event(self, key: str, message: Json) -> None:
        action = field(message, "action", str)
        described = field(message, "project", dict)
        label_config = field(described, "label_config", str)
        if not self.engine.has_token:
            self._take_on_trust(self._meet(key, label_config), action, message)
        elif key not in self._live:
            projects.ensure_project(self.engine.store, key, storable(label_config))
        starts_training = action == "START_TRAINING"
        self.inbox.signal(key, {"full": True, "train": True} if starts_training else None)
        keep_heard(self.engine.store, key, heard_in(action, message))

    def companion_changed(self, project_id: int) -> None:
        self.inbox.signal(projects.project_by_id(self.engine.store, project_id).key)

    def refresh(self) -> None:
        """Take in the rounds that have ended. Called off the request path."""
        for key, version in model_versions(self.engine.store).items():
            if key not in self._live or self._live[key].version != version:
                self._load(key)

    def warm_up(self) -> None:
        """Load the default encoder, for the records that no round has seen."""
        encoder = self.engine.screener().encoder
        if encoder:
            sample = [Document("The encoder is ready.", "")]
            encoder.encode(sample)
            # A stored vector tells the rounds that the download is over.
            cached_vectors(self.engine.store, encoder, sample)
            self._warm = encoder
            self._told.clear()

    def _take_on_trust(self, live: LiveProject, action: str, message: Json) -> None:
        """What a round would read from the API, if there were a token."""
        store, project, described = self.engine.store, live.project, message["project"]
        tasks = tasks_of(message, "task") if action in SAVED else []
        save_records(store, project.key, {t["id"]: record_of(t, live.interface) for t in tasks})
        projects.update_project(store, project, title=storable(str(described.get("title") or "")))
        self._note_reviewers(project, described.get(REVIEWERS))

    def _note_reviewers(self, project: Project, reviewers: Any) -> None:
        """Two reviewers are blind from their first record on, before any round."""
        if reviewers in range(1, 100) and reviewers != project.seen_settings.get(REVIEWERS):
            seen, store = {REVIEWERS: int(reviewers)}, self.engine.store
            with self._changing:
                take_protocol(store, project, project.label_config, project.extra_params, seen)

    def _load(self, key: str) -> None:
        with self._changing:
            try:
                live = live_projects.latest(
                    self.engine, projects.get_project(self.engine.store, key)
                )
            except ScreeningError as error:
                logger.debug("Project %s keeps its last model: %s", key, error)
                return
            if live:
                self._live[key] = live

    def _meet(self, key: str, label_config: str, params: Json | None = None) -> LiveProject:
        """The project as this request describes it. Only `/setup` carries the parameters."""
        self.inbox.heard_from(key)
        live, told = self._live.get(key), self._told.get(key)
        if live and told and told[0] == label_config and params in (None, told[1]):
            return live
        with self._changing:
            return self._take_in(key, label_config, params)

    def _take_in(self, key: str, label_config: str, params: Json | None) -> LiveProject:
        store, live = self.engine.store, self._live.get(key)
        with store.transaction() as session:
            project = session.get(Project, key)
        known_params = project.extra_params if project else {}
        params = known_params if params is None else params
        config = storable(label_config)
        # Refusing here is what shows an admin, in Label Studio, that an edit is unusable.
        settings = project.settings if project else ProjectSettings()
        settings.changed(**wiring.settings_in(params))
        interface = read_interface(config, params, settings.choices)
        project = project or projects.ensure_project(store, key, config)
        is_edited = (config, params) != (project.label_config, project.extra_params)
        if is_edited or not project.stored_settings:
            # With a token, a round reads all this from the API instead.
            if not self.engine.has_token or not project.stored_settings:
                take_protocol(store, project, config, params, {})
            self.inbox.signal(key, {"recheck": True} if params != known_params else None)
        if live and live.ranking:
            live = replace(live, project=project, interface=interface)
        else:
            live = live_projects.before_any_round(self.engine, project, self._warm)
        self._live[key], self._told[key] = live, (label_config, params)
        if params != project.extra_params:
            # Label Studio calls before it saves them, so the round may have come too early.
            del self._told[key]
        return live

    def _predictions(
        self, live: LiveProject, documents: dict[int, Document], blind: set[int]
    ) -> dict[int, Json]:
        settings, interface = live.project.settings, live.interface
        shown = {task: document for task, document in documents.items() if task not in blind}
        probabilities = self._probabilities(live, shown)
        pico = self._pico_spans(shown) if settings.pico_highlights else {}
        checklists = self._checklists(live.reader, shown) if live.reader else {}

        def predicted(task: int, document: Document) -> Json:
            terms = team_spans(document.abstract, settings)
            if task not in shown:
                return blind_prediction(interface, document, terms)
            chance, why = probabilities[task], live.scorer.explain(document)
            return prediction(
                interface,
                settings.mode,
                document,
                chance,
                why,
                pico.get(task, ()),
                terms,
                checklists.get(task),
            )

        return {task: predicted(task, document) for task, document in documents.items()}

    def _if_warm(self, encoder: Encoder | None) -> Encoder | None:
        same = encoder and self._warm and encoder.fingerprint == self._warm.fingerprint
        return self._warm if same else None

    def _probabilities(self, live: LiveProject, documents: dict[int, Document]) -> dict[int, float]:
        ranking = live.ranking
        looked_up = {
            task: ranking.probability(task, text) if ranking else None
            for task, text in documents.items()
        }
        found = {task: value for task, value in looked_up.items() if value is not None}
        if unseen := [task for task in documents if task not in found]:
            texts = [documents[task] for task in unseen]
            encoder = self._if_warm(live.encoder) if len(texts) <= ENCODED_PER_REQUEST else None
            scored = live.scorer.probabilities(texts, encoder.encode(texts) if encoder else None)
            found.update(zip(unseen, scored.tolist(), strict=True))
        return found

    def _checklists(self, plan: ReaderPlan, documents: dict[int, Document]) -> dict[int, Checklist]:
        hashes = {task: content_hash(document) for task, document in documents.items()}
        key = checklist_key(plan.model, plan.prompt)
        read = readings_by_text(self.engine.store, key, list(hashes.values()))
        found = {task: read[text] for task, text in hashes.items() if text in read}
        return {task: Checklist(plan.model, plan.criteria, each) for task, each in found.items()}

    def _pico_spans(self, documents: dict[int, Document]) -> dict[int, list[Span]]:
        hashes = {task: content_hash(document) for task, document in documents.items()}
        stored: dict[str, list[Any]] = {}
        with self.engine.store.transaction() as session:
            for batch in batches(list(hashes.values())):
                query = select(PicoSpans.content_hash, PicoSpans.spans)
                stored.update(session.execute(query.where(PicoSpans.content_hash.in_(batch))).all())
        return {task: [Span(*span) for span in stored.get(key, ())] for task, key in hashes.items()}


def _blind_among(live: LiveProject, tasks: list[Json]) -> set[int]:
    """A record can reach its second reader before the round that chose it has been taken in."""
    settings = live.project.settings
    return {
        task["id"]
        for task in tasks
        if settings.mode == "blind"
        or task["id"] in live.blind_tasks
        or (settings.rereads and task.get("total_annotations"))
    }


def _serving(live: LiveProject, task: int, made: Json, is_blind: bool) -> Serving:
    mode, shown = live.project.settings.mode, parts_shown(made)
    if not shown:
        return Serving(at=now(), task=task, model="", mode="blind" if is_blind else NO_SUGGESTION)
    return Serving(at=now(), task=task, model=live.version, mode=mode, shown=shown)
