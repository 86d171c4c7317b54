"""Commands that work on export files alone."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from litscreen.cli.options import files_argument, output_file, output_option
from litscreen.text import count

if TYPE_CHECKING:
    from litscreen.records.duplicates import DoubtfulPair
    from litscreen.records.record import Record

_DOUBTFUL_SHOWN = 20

label_column_option = click.option(
    "--label-column", metavar="NAME", help="Read this column as earlier decisions (1 or 0)."
)


def read_and_summarize(files: Sequence[Path], label_column: str | None = None) -> list["Record"]:
    from litscreen.records.reading import read_files

    reading = read_files(files, label_column)
    for summary in reading.summaries:
        click.echo(summary, err=True)
    return reading.records


def show_doubtful(pairs: Sequence["DoubtfulPair"]) -> None:
    if pairs:
        click.echo(f"Possible duplicates, kept apart: {len(pairs):,}", err=True)
    for pair in pairs[:_DOUBTFUL_SHOWN]:
        click.echo(f"  {pair}", err=True)
    if len(pairs) > _DOUBTFUL_SHOWN:
        hint = "`litscreen dedupe FILE... -o merged.ris --doubtful pairs.xlsx` lists them all."
        click.echo(f"  {hint}", err=True)


@click.command("convert")
@files_argument
@output_option
@label_column_option
def convert_command(files: tuple[Path, ...], output: Path, label_column: str | None) -> None:
    """Write the records of any exports as one .jsonl, .csv, .ris or .xlsx file."""
    from litscreen.records.writing import check_output, write_records

    check_output(output, files)
    records = read_and_summarize(files, label_column)
    write_records(output, records)
    click.echo(f"Wrote {count(len(records), 'record')} to {output}.")


@click.command("dedupe")
@files_argument
@output_option
@label_column_option
@click.option(
    "--doubtful",
    type=output_file,
    help="Write every doubtful pair to this .csv or .xlsx file.",
)
def dedupe_command(
    files: tuple[Path, ...], output: Path, label_column: str | None, doubtful: Path | None
) -> None:
    """Merge the records that describe the same publication. Doubtful pairs stay apart."""
    from litscreen.records.duplicates import deduplicate, write_doubtful
    from litscreen.records.writing import check_output, write_records

    check_output(output, files)
    if doubtful:
        check_output(doubtful, files, table=True)
        if doubtful.resolve() == output.resolve():
            raise click.UsageError("--doubtful and --output must be different files.")
    records = read_and_summarize(files, label_column)
    result = deduplicate(records)
    write_records(output, result.records, [{"merged_ids": ids} for ids in result.merged_ids])
    click.echo(
        f"Wrote {count(len(result.records), 'publication')} to {output}, "
        f"after merging {count(len(records) - len(result.records), 'duplicate')}."
    )
    if doubtful:
        write_doubtful(doubtful, result.doubtful)
        click.echo(f"Wrote {count(len(result.doubtful), 'doubtful pair')} to {doubtful}.")
    else:
        show_doubtful(result.doubtful)
