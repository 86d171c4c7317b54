"""Find population, intervention, comparator and outcome in abstracts."""

from dataclasses import asdict
from pathlib import Path

import click

from litscreen.cli.options import files_argument, input_file, output_option, progress_bar


@click.command("pico")
@files_argument
@output_option
@click.option("--adapter", type=input_file, help="A PICO adapter, in place of the shipped one.")
def pico_command(files: tuple[Path, ...], output: Path, adapter: Path | None) -> None:
    """Mark population, intervention, comparator and outcome in each abstract.

    Writes JSON Lines: each record's `id` and its `spans`, with `start` and `end` in the
    abstract, a `label` of P, I, C or O, and the `text`.
    """
    from litscreen.records.reading import read_files
    from litscreen.records.writing import check_output, write_table
    from screeners.adapters.settings import require_training_extra

    require_training_extra("PICO tagging")
    if output.suffix.lower() != ".jsonl":
        raise click.BadParameter("its name must end in .jsonl.", param_hint="--output")
    check_output(output, files, table=True)
    records = read_files(files).records
    from screeners.adapters.pico import PicoTagger

    found = PicoTagger.load(adapter).spans([record.document for record in records])
    rows = []
    with progress_bar("Tagging") as progress:
        for record, spans in zip(records, found, strict=True):
            quoted = [{**asdict(s), "text": record.abstract[s.start : s.end]} for s in spans]
            rows.append((record.id, quoted))
            progress(len(rows), len(records))
    write_table(output, ["id", "spans"], rows)
    click.echo(f"Wrote the spans of {len(rows):,} records to {output}.", err=True)
