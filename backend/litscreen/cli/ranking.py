"""Rank a file of records without a server."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from litscreen.cli.files import label_column_option, read_and_summarize
from litscreen.cli.options import (
    files_argument,
    model_option,
    output_option,
    question_options,
    score_column_option,
)
from litscreen.cli.reader import checklist_options, read_in_order
from litscreen.cli.reviews import checked_chances, informed, prepared
from litscreen.text import count
from screeners import load_screener

if TYPE_CHECKING:
    from litscreen.labelstudio.checklists import Checklist
    from litscreen.records.record import Record
    from screeners.interface import Document, Encoder, Question, Ranking

LONG_WAIT = 2000
"""With more records than this to encode, `rank` first writes a ranking by words."""


@click.command("rank")
@files_argument
@question_options
@output_option
@model_option
@label_column_option
@score_column_option
@click.option(
    "--reader", is_flag=True, help="Send the records to the language model that is set up."
)
@checklist_options
def rank_command(
    files: tuple[Path, ...],
    question: "Question",
    output: Path,
    model: str | None,
    label_column: str | None,
    score_column: str | None,
    reader: bool,
    checklist: tuple[str, ...],
    tokens: int | None,
) -> None:
    """Write every record with its chance of inclusion, likeliest first.

    Decisions that come with the files teach the ranking.
    """
    from litscreen.records.writing import check_output
    from screeners.question_check import check_question

    if (checklist or tokens) and not reader:
        raise click.UsageError("--criterion and --tokens go with --reader.")
    check_output(output, files)
    screener = load_screener(model)
    records = read_and_summarize(files, label_column)
    for line in check_question(question):
        click.echo(line, err=True)
    labels = {
        row: label for row, record in enumerate(records) if (label := _taught(record)) is not None
    }
    if labels:
        click.echo(f"Learning from {len(labels):,} decisions in the files.", err=True)
    documents, chances = [r.document for r in records], checked_chances(records, score_column)
    if chances and (score_column or "").casefold() == "score":
        # The output's own column has that name.
        given = ({"given_score": None if math.isnan(chance) else chance} for chance in chances)
        records = [replace(r, fields=r.fields | own) for r, own in zip(records, given, strict=True)]
    if screener.encoder and _count_unencoded(screener.encoder, documents) > LONG_WAIT:
        _write_ranking(output, records, screener.prepare(question, documents, None).rank(labels))
        click.echo(
            f"{output} holds a first ranking by words. A better one will replace it when the "
            "records are encoded; stop with Ctrl-C to keep the first.",
            err=True,
        )
    ranker = prepared(screener, question, records)
    read: list[Checklist | None] = []
    if reader:
        read = read_in_order(question, checklist, tokens, documents, ranker.rank(labels), labels)
    _write_ranking(output, records, informed(ranker, chances, read).rank(labels), read)
    click.echo(f"Wrote {len(records):,} records to {output}, likeliest includes first.")
    if foreign := sum(document.is_surely_in_other_language for document in documents):
        click.echo(
            f"{count(foreign, 'record is', 'records are')} not in English. The model cannot read "
            "those, so a low score says nothing against them.",
            err=True,
        )


def _write_ranking(
    output: Path,
    records: Sequence["Record"],
    ranking: "Ranking",
    checklists: Sequence["Checklist | None"] = (),
) -> None:
    from litscreen.records.writing import write_records
    from screeners.metrics import best_first

    order = best_first(ranking.scores)
    columns: list[dict[str, Any]] = [{"score": float(f"{p:.6g}")} for p in ranking.probabilities]
    for own, checklist in zip(columns, checklists, strict=False):
        own["reader_chance"] = checklist and checklist.reading.chance
        own["reader_checklist"] = checklist and "\n".join(checklist.items())
    write_records(output, [records[row] for row in order], [columns[row] for row in order])


def _count_unencoded(encoder: "Encoder", documents: Sequence["Document"]) -> int:
    from litscreen.store import open_store
    from litscreen.store.vectors import content_hash, stored_vectors

    hashes = list(set(map(content_hash, documents)))
    return len(hashes) - len(stored_vectors(open_store(), encoder, hashes))


def _taught(record: "Record") -> bool | None:
    from litscreen.review.decisions import learning_label
    from litscreen.review.trail import NO_TRAIL

    return learning_label(NO_TRAIL, record.imported.choice) if record.imported else None
