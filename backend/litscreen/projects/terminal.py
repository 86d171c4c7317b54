"""The status page's content as JSON and as plain text."""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from itertools import groupby
from typing import Any

from litscreen.projects.overview import Overview
from litscreen.report import automation, full_text, rereading
from litscreen.review.decisions import Decision
from litscreen.review.samples import Sample
from litscreen.review.second_reading import SecondReading
from litscreen.review.summary import Summary
from litscreen.review.wording import (
    estimate_text,
    kappa_band,
    kappa_text,
    moment,
    p_text,
    percent,
    rule_name,
    target_text,
)
from litscreen.text import count, listed
from screeners.agreement import Agreement

WIDTH, INDENT = 100, 14


def status_json(overview: Overview) -> dict[str, Any]:
    summary = overview.summary
    state, prisma = summary.state, summary.prisma
    document = {
        "project": state.project_id,
        "title": state.title,
        "question": state.question and state.question.text,
        "ranks_queue": state.ranks_queue,
        "criteria": state.question and state.question.criteria,
        "choices": state.history.protocol.meanings,
        "warnings": overview.warnings,
        "read_at": overview.read_at,
        "settings": asdict(state.settings),
        "records": len(state.entries),
        "decided": summary.decided,
        "decisions": {decision.name.lower(): summary.decisions[decision] for decision in Decision},
        "skipped": summary.skipped,
        "waiting": [
            {
                "reviewer": item.reviewer,
                "kind": item.kind,
                "task": item.entry.task_id,
                "title": item.entry.record.title,
            }
            for item in summary.waiting
        ],
        "conflicts_url": overview.conflicts_url or None,
        "stopping": asdict(summary.verdict),
        "recall_curve": asdict(summary.curve),
        "at_risk": [
            {**asdict(group), "ranking_recall": group.ranking_recall}
            for group in summary.risk_groups
        ],
        "random_check": summary.random_check and asdict(summary.random_check),
        "agreement": {
            **_agreement(summary.agreement),
            "pairs": [
                {"first": pair.first, "second": pair.second, **_agreement(pair.agreement)}
                for pair in summary.agreements
            ],
        },
        "second_reading": summary.second_reading and _second_reading(summary.second_reading),
        "reader": summary.reader
        and {"read": summary.reader.read, **_agreement(summary.reader.agreement)},
        "samples": list(map(_sample, summary.samples)),
        "full_text_url": overview.full_text_url or None,
        "full_texts": [
            {"task": task, "status": report.status, "study": report.study}
            for task, report in summary.reports.items()
        ],
        "second_look": [{"task": e.task_id, "title": e.record.title} for e in summary.doubted],
        "prisma": {**asdict(prisma), "identified": prisma.identified, "screened": prisma.screened},
        "exclusion_reasons": summary.reasons,
        "terms": {"for": state.terms_for, "against": state.terms_against},
        "model": {"in_use": state.model_version, "versions": list(map(asdict, overview.versions))},
        "jobs": list(map(asdict, overview.jobs)),
    }
    return json.loads(json.dumps(document, default=datetime.isoformat))


def _agreement(agreement: Agreement) -> dict[str, Any]:
    derived = {name: getattr(agreement, name) for name in ("records", "observed", "kappa")}
    return {**asdict(agreement), **derived}


def _second_reading(second: SecondReading) -> dict[str, Any]:
    names = ("has_begun", "to_go", "read_twice", "includes_read", "excludes_read", "misses")
    return {name: getattr(second, name) for name in (*names, "dropped", "unsettled")}


def _sample(sample: Sample) -> dict[str, Any]:
    disagreements = [each.entry.task_id for each in sample.disagreements]
    return {**vars(sample), "observed": sample.observed, "disagreements": disagreements}


def status_text(overview: Overview) -> str:
    state = overview.summary.state
    lines = [_printable(f"Project {state.project_id}: {state.name}")]
    previous = ""
    for label, text in (
        *_review_lines(overview.summary),
        *(("Pilot", sentence) for sentence in rereading.pilot_sentences(overview.summary)),
        *(("Read twice", sentence) for sentence in rereading.sentences(overview.summary)),
        *(("Opinions", sentence) for sentence in automation.opinion_sentences(overview.summary)),
        *(("Full text", sentence) for sentence in full_text.sentences(overview.summary)),
        *_waiting_lines(overview),
        *_machinery_lines(overview),
    ):
        margin = ("" if label == previous else f"  {label}").ljust(INDENT)
        lines += textwrap.wrap(
            _printable(text), WIDTH, initial_indent=margin, subsequent_indent=" " * INDENT
        )
        previous = label
    return "\n".join(lines)


def _printable(text: str) -> str:
    """A title must not be able to send commands to the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _review_lines(summary: Summary) -> Iterator[tuple[str, str]]:
    state, verdict = summary.state, summary.verdict
    tally = ", ".join(f"{summary.decisions[d]:,} {d}" for d in Decision if summary.decisions[d])
    yield "Progress", f"{summary.decided:,} of {count(len(state.entries), 'record')} decided"
    yield "Progress", tally
    yield "Stopping", f"{verdict.headline}. {verdict.explanation}"
    for text in (*verdict.to_do, *verdict.notes):
        yield "Stopping", f"- {text}"
    settings = state.settings
    yield "Rule", f"The {rule_name(settings)}, for {target_text(settings)}"
    if evidence := verdict.evidence:
        drawn = f"{count(evidence.found, 'include')} in {count(evidence.read, 'record')}"
        yield "Rule", f"{drawn} drawn by the ranking; {p_text(evidence.p)}"
        if evidence.estimate:
            yield "Rule", f"Includes left, empirical estimate: {estimate_text(evidence.estimate)}"
    for group in summary.risk_groups:
        unread = f"{len(group.unread_task_ids):,} of {group.records:,} unread"
        yield "At risk", f"{group.name}: {unread}, {count(group.includes, 'include')}"
    if check := summary.random_check:
        bound = (
            "" if check.recall_bound is None else f"; recall {percent(check.recall_bound)} or more"
        )
        found = count(check.includes, "include")
        yield "Check", f"{check.decided:,} of {check.size:,} random records decided, {found}{bound}"
    agreement = summary.agreement
    if agreement.observed is not None:
        kappa = agreement.kappa
        strength = kappa_text(kappa) + ("" if kappa is None else f" ({kappa_band(kappa)})")
        share = f"{percent(agreement.observed)} of {count(agreement.records, 'record')}"
        yield "Agreement", f"{share}; Cohen's kappa {strength}"


def _waiting_lines(overview: Overview) -> Iterator[tuple[str, str]]:
    summary = overview.summary
    yield from (("Warning", warning) for warning in overview.warnings)
    if summary.conflicts and overview.conflicts_url:
        yield "Conflicts", f"Settle them at {overview.conflicts_url}?labeling=1"
    if summary.to_screen_again and overview.conflicts_url:
        records = count(summary.to_screen_again, "excluded record")
        yield "Conflicts", f"Screen {records} again at {overview.conflicts_url}?labeling=1"
    if overview.full_text_url:
        yield "Full text", f"Assess them at {overview.full_text_url}"
    for (reviewer, kind), items in groupby(summary.waiting, lambda w: (w.reviewer, w.kind)):
        tasks = [str(item.entry.task_id) for item in items]
        yield (
            "Waiting",
            f"{reviewer}, {kind}: {'task' if len(tasks) == 1 else 'tasks'} {listed(tasks)}",
        )


def _machinery_lines(overview: Overview) -> Iterator[tuple[str, str]]:
    state = overview.summary.state
    yield "Words for", ", ".join(state.terms_for)
    yield "Against", ", ".join(state.terms_against)
    yield "Model", f"{overview.model_use} {state.model_version}"
    for version in overview.versions:
        yield "Versions", f"{version.name}: {version.validation}"
    for job in overview.jobs:
        done = "" if job.share_done is None else f", {job.share_done:.0%}"
        yield "Jobs", f"{job.name}: {job.state}{done}. {job.message}"
    if overview.read_at:
        yield "As of", moment(overview.read_at)
