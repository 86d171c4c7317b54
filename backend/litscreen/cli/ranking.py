"""Rank a file of records, or replay its screening, without a server."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from litscreen.cli.files import label_column_option, read_and_summarize
from litscreen.cli.options import (
    files_argument,
    input_file,
    model_option,
    output_option,
    progress_bar,
    question_options,
)
from litscreen.cli.reviews import encode_with_cache, true_labels
from screeners import load_screener
from screeners.errors import ScreeningError

if TYPE_CHECKING:
    from litscreen.records.record import Record
    from screeners.interface import Document, Encoder, Question, Ranker, Ranking, Screener

LONG_WAIT = 2000
"""With more records than this to encode, `rank` first writes a ranking by words."""


@click.command("rank")
@files_argument
@question_options
@output_option
@model_option
@label_column_option
def rank_command(
    files: tuple[Path, ...],
    question: "Question",
    output: Path,
    model: str | None,
    label_column: str | None,
) -> None:
    """Write every record with its chance of inclusion, likeliest first.

    Decisions that come with the files teach the ranking.
    """
    from litscreen.records.writing import check_output
    from screeners.question_check import check_question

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
    documents = [record.document for record in records]
    if screener.encoder and _count_unencoded(screener.encoder, documents) > LONG_WAIT:
        _write_ranking(output, records, screener.prepare(question, documents, None).rank(labels))
        click.echo(
            f"{output} holds a first ranking by words. A better one will replace it when the "
            "records are encoded; stop with Ctrl-C to keep the first.",
            err=True,
        )
    _write_ranking(output, records, _prepare(screener, question, records).rank(labels))
    click.echo(f"Wrote {len(records):,} records to {output}, likeliest includes first.")


@click.command("simulate")
@click.argument("file", type=input_file)
@question_options
@click.option("--known", default="", metavar="ID,ID", help="Records decided before the start.")
@click.option("--label-column", default="label", show_default=True, help="The decisions (1 or 0).")
@output_option
@model_option
def simulate_command(
    file: Path, question: "Question", known: str, label_column: str, output: Path, model: str | None
) -> None:
    """Replay the screening of a labelled file, and write the records in the order read.

    `stop` is 1 on the row where the default stopping rule first fires.
    """
    from litscreen.records.writing import check_output, write_table
    from screeners.simulation import screening_order
    from screeners.stopping import first_stop

    check_output(output, [file], table=True)
    screener = load_screener(model)
    records = read_and_summarize([file], label_column)
    labels = true_labels(file, records)
    seeds = _known_rows(known, records, file)
    ranker = _prepare(screener, question, records)
    with progress_bar("Screening") as progress:
        order = screening_order(ranker, labels, seeds, progress).tolist()
    read = [labels[row] for row in order[len(seeds) :]]
    stop = first_stop(read, len(read))
    last = None if stop is None else order[len(seeds) + stop - 1]
    rows = [(records[r].id, int(labels[r]), int(r == last), records[r].title) for r in order]
    write_table(output, ["id", "label", "stop", "title"], rows)
    click.echo(f"Wrote {len(rows):,} records to {output}, in screening order.")
    _show_outcome(read, stop)


def _write_ranking(output: Path, records: Sequence["Record"], ranking: "Ranking") -> None:
    from litscreen.records.writing import write_records
    from screeners.metrics import best_first

    order = best_first(ranking.scores)
    scores = [{"score": float(f"{chance:.6g}")} for chance in ranking.probabilities[order]]
    write_records(output, [records[row] for row in order], scores)


def _count_unencoded(encoder: "Encoder", documents: Sequence["Document"]) -> int:
    from litscreen.store import open_store
    from litscreen.store.vectors import content_hash, stored_vectors

    hashes = list(set(map(content_hash, documents)))
    return len(hashes) - len(stored_vectors(open_store(), encoder, hashes))


def _taught(record: "Record") -> bool | None:
    from litscreen.review.decisions import learning_label
    from litscreen.review.trail import NO_TRAIL

    return learning_label(NO_TRAIL, record.imported.choice) if record.imported else None


def _prepare(screener: "Screener", question: "Question", records: Sequence["Record"]) -> "Ranker":
    documents = [record.document for record in records]
    vectors = encode_with_cache(screener.encoder, documents) if screener.encoder else None
    return screener.prepare(question, documents, vectors)


def _known_rows(known: str, records: Sequence["Record"], file: Path) -> list[int]:
    rows = {str(record.id): row for row, record in enumerate(records)}
    ids = list(dict.fromkeys(part.strip() for part in known.split(",") if part.strip()))
    if missing := [name for name in ids if name not in rows]:
        raise ScreeningError(f"--known names {', '.join(missing)}, but {file} has no such id.")
    return [rows[name] for name in ids]


def _show_outcome(read: list[bool], stop: int | None) -> None:
    from screeners.metrics import loss, wss95

    if 0 < sum(read) < len(read):
        click.echo(f"Loss {loss(read):.3f} (random order: 0.5), WSS@95 {wss95(read):.3f}.")
    if stop is None:
        click.echo("The stopping rule did not fire.")
    else:
        click.echo(
            f"The stopping rule fired after {stop:,} of {len(read):,} records, "
            f"with {sum(read[:stop]):,} of {sum(read):,} includes found."
        )
