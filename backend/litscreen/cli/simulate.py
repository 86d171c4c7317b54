"""Replay the screening of a finished review, without a server."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from litscreen.cli.files import read_and_summarize
from litscreen.cli.options import (
    input_file,
    model_option,
    output_option,
    progress_bar,
    question_options,
    score_column_option,
)
from litscreen.cli.reviews import checked_chances, informed, prepared, true_labels
from litscreen.review.settings import ProjectSettings, StoppingRule
from screeners import load_screener
from screeners.errors import ScreeningError

if TYPE_CHECKING:
    from litscreen.records.record import Record
    from screeners.interface import Question, Ranker

Prepare = Callable[[Sequence["Record"]], "Ranker"]


@click.command("simulate")
@click.argument("file", type=input_file)
@question_options
@click.option("--known", default="", metavar="ID,ID", help="Records decided before the start.")
@click.option("--label-column", default="label", show_default=True, help="The decisions (1 or 0).")
@click.option(
    "--votes",
    metavar="FIRST,SECOND",
    help="Replay a targeted second reading, from the columns of two reviewers' votes.",
)
@click.option(
    "--stopping-rule",
    type=click.Choice(get_args(StoppingRule)),
    help="With --votes: the first reader's. Default: test.",
)
@output_option
@model_option
@score_column_option
def simulate_command(
    file: Path,
    question: "Question",
    known: str,
    label_column: str,
    votes: str | None,
    stopping_rule: StoppingRule | None,
    output: Path,
    model: str | None,
    score_column: str | None,
) -> None:
    """Replay the screening of a labelled file, and write the records in the order read.

    `stop` is 1 on the row where the default stopping rule first fires.

    With --votes, the label only settles a disagreement, and `readings` says how many people had
    read each record when the project could stop.
    """
    from litscreen.records.writing import check_output

    if votes is None and stopping_rule:
        raise click.UsageError("--stopping-rule goes with --votes.")
    if votes is not None and known:
        raise click.UsageError("--known does not go with --votes.")
    check_output(output, [file], table=True)
    # Refuses what a project would: the empirical rule with a score column.
    ProjectSettings(stopping_rule=stopping_rule or "test", score_column=score_column or "")
    screener = load_screener(model)

    def prepare(records: Sequence["Record"]) -> "Ranker":
        chances = checked_chances(records, score_column)
        return informed(prepared(screener, question, records), chances)

    if votes is None:
        _one_reader(prepare, file, label_column, known, output)
    else:
        columns = [*(name.strip() for name in votes.split(",")), label_column]
        _two_readers(prepare, file, columns, stopping_rule == "estimate", output)


def _one_reader(
    prepare: Prepare,
    file: Path,
    label_column: str,
    known: str,
    output: Path,
) -> None:
    from litscreen.records.writing import write_table
    from screeners.simulation import screening_order
    from screeners.stopping import first_stop

    records = read_and_summarize([file], label_column)
    labels = true_labels(file, records)
    seeds = _known_rows(known, records, file)
    ranker = prepare(records)
    with progress_bar("Screening") as progress:
        order = screening_order(ranker, labels, seeds, progress).tolist()
    read = [labels[row] for row in order[len(seeds) :]]
    stop = first_stop(read, len(read))
    last = None if stop is None else order[len(seeds) + stop - 1]
    rows = [(records[r].id, int(labels[r]), int(r == last), records[r].title) for r in order]
    write_table(output, ["id", "label", "stop", "title"], rows)
    click.echo(f"Wrote {len(rows):,} records to {output}, in screening order.")
    _show_outcome(read, stop)


def _two_readers(
    prepare: Prepare,
    file: Path,
    columns: list[str],
    empirical_stop: bool,
    output: Path,
) -> None:
    from litscreen.records.votes import votes_in
    from litscreen.records.writing import write_table
    from litscreen.review.at_risk import risk_of
    from screeners.two_readers import Team, replay_second_reading

    if len(columns) != 3 or not all(columns) or columns[0] == columns[1]:
        raise click.UsageError("--votes takes two different columns, as in --votes first,second.")
    records = read_and_summarize([file], None)
    team = Team(*(votes_in(records, column, file.name) for column in columns))
    at_risk = [row for row, record in enumerate(records) if risk_of(record)]
    ranker = prepare(records)
    with progress_bar("Screening") as progress:
        outcome = replay_second_reading(ranker, team, at_risk, None, empirical_stop, progress)
    readings, included = outcome.readings.tolist(), outcome.included.tolist()
    rows = [
        (record.id, times, int(is_in) if times else None, record.title)
        for record, times, is_in in zip(records, readings, included, strict=True)
    ]
    write_table(output, ["id", "readings", "decision", "title"], rows)
    click.echo(
        f"Wrote {len(rows):,} records to {output}. {readings.count(1):,} were read once and "
        f"{readings.count(2):,} twice: {outcome.readings.mean():.2f} readings a record."
    )
    click.echo(
        f"{sum(included):,} were included, and the second reader found {outcome.misses:,} of them."
    )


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
