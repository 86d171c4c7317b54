"""The log of a project in store format 0001, with the decisions and counts that it had there.

Entries are plain JSON here, so that later changes to the log's classes cannot change this step.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import cycle
from typing import Any

from litscreen.store.migrations.first_votes import Json, entry, vote_entries


def first_log(project: Any, rows: Callable[[str], Sequence[Any]]) -> list[Json]:
    """`rows` gives the project's rows of a table, in the order of their ids."""
    tasks, events = rows("tasks"), rows("events")
    sampled = {t for e in events if e.kind == "random_check" for t in e.detail["task_ids"]}
    connection = {"ranks_queue": project.connected, "log_lost": project.history_lost}
    dated = [*_amendments(project, events), *_arrivals(tasks), *_finishing(events)]
    log = [
        entry("Connection", project.created_at, **connection),
        *_searches(project, rows("task_texts"), events),
        *sorted(dated, key=lambda each: datetime.fromisoformat(each["at"])),
        *_queue(project, tasks, rows("rounds")),
    ]
    votes = defaultdict(list)
    for vote in rows("votes"):
        votes[vote.task_id].append(vote)
    reviewers = project.stored_settings.get("reviewers", 1)
    for task in tasks:
        route = _route(project, task, sampled)
        log += vote_entries(votes[task.id], reviewers, route, task.probability_when_drawn)
    return log


def _amendments(project: Any, events: Sequence[Any]) -> list[Json]:
    """Each event says what stood before it, so the protocols are found from the last one back."""
    protocol = {"question": project.stored_question, "settings": project.stored_settings or None}
    found = []
    for event in reversed(events):
        if event.kind in ("question", "settings"):
            found.append(entry("Amendment", event.at, protocol=protocol))
            before = event.detail["before"]
            if event.kind == "settings":
                before = {**protocol["settings"], **before}
            protocol = {**protocol, event.kind: before}
    return [entry("Amendment", project.created_at, protocol=protocol), *reversed(found)]


def _arrivals(tasks: Sequence[Any]) -> Iterator[Json]:
    by_second = defaultdict(list)
    for task in tasks:
        if task.added_at:
            by_second[task.added_at.replace(microsecond=0)].append(task)
    for group in by_second.values():
        yield entry("Arrival", max(t.added_at for t in group), tasks=[t.id for t in group])


def _finishing(events: Sequence[Any]) -> Iterator[Json]:
    for event in events:
        detail = dict(event.detail)
        if event.kind == "stop":
            yield entry("Stop", event.at, rule_met=detail["rule_met"])
        elif event.kind == "random_check":
            yield entry("RandomDraw", event.at, tasks=detail.pop("task_ids"), **detail)


def _searches(project: Any, texts: Sequence[Any], events: Sequence[Any]) -> Iterator[Json]:
    """Of a deleted task only counts were kept. It gets a negative id, and no title."""
    became: dict[str, list[tuple[int, int]]] = {}
    imported: Counter[str] = Counter()
    times: dict[str, datetime] = {}
    for event in (event for event in events if event.kind == "import"):
        for file in event.detail["files"]:
            became.setdefault(file["file"], [])
            imported[file["file"]] += file["records"]
            times.setdefault(file["file"], event.at)
    for text in texts:
        for source in text.provenance.get("sources", ()):
            became.setdefault(source["file"], []).append((source["position"], text.id))
    deletions = [
        e.at for e in events if e.kind == "tasks_deleted" for _ in range(e.detail["count"])
    ]
    deleted = {-number: at for number, at in enumerate(deletions, 1)}
    in_turn = cycle(deleted)
    for file, found in became.items():
        gone = [(0, next(in_turn)) for _ in range(imported[file] - len(found)) if deleted]
        at = times.get(file, project.created_at)
        yield entry("Search", at, file=file, digest="", kind="search", became=found + gone)
    for task, at in deleted.items():
        yield entry("Removal", at, task=task, record="", title="")


def _queue(project: Any, tasks: Sequence[Any], rounds: Sequence[Any]) -> Iterator[Json]:
    offered = {task.id for task in tasks if task.offered}
    yield entry("Offer", project.created_at, tasks=sorted(offered))
    for past in rounds:
        head = [task for task in past.head if task in offered]
        yield entry("Offer", past.at, tasks=head, model=past.model_version)
    if asked := sorted((task.priority, task.id) for task in tasks if task.priority is not None):
        yield entry("Check", datetime.now(UTC), tasks=[task for _, task in asked], route="check")


def _route(project: Any, task: Any, sampled: set[int]) -> str:
    if project.history_lost or not project.connected:
        return "unknown"
    if task.drawn or (task.drawn is None and task.offered and task.priority is None):
        return "ranking"
    if task.priority is not None:
        return "random check" if task.id in sampled else "check"
    return "unknown" if task.drawn is None else "outside the ranking"
