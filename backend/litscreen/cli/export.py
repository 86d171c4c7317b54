"""Take a project's decisions out of Label Studio."""

from collections import Counter
from pathlib import Path

import click

from litscreen.cli.options import output_option, project_argument
from litscreen.text import count


@click.command("export")
@project_argument
@output_option
@click.option(
    "--by-decision",
    is_flag=True,
    help="Write one file for each decision, as Covidence and Rayyan need.",
)
def export_command(project_id: int, output: Path, by_decision: bool) -> None:
    """Write the records and their decisions as .ris, .csv, .xlsx or .jsonl."""
    from litscreen.projects.project import Project
    from litscreen.records.writing import check_output

    check_output(output)
    project = Project.open(project_id)
    written, state = project.export(output, by_decision), project.state()
    for path, records in written.items():
        click.echo(f"Wrote {count(records, 'record')} to {path}.")
    counts = Counter(entry.decision.value for entry in state.entries)
    click.echo(", ".join(f"{decision}: {n:,}" for decision, n in sorted(counts.items())))
    if not state.ranks_queue:
        click.echo(
            "litscreen does not manage this project's queue, so records that nobody has opened "
            f"may be missing. Run `litscreen connect {project_id}` to be sure of them all.",
            err=True,
        )
