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
    from litscreen.engine import open_engine
    from litscreen.projects.state import fresh_state
    from litscreen.records.writing import check_output
    from litscreen.report.export import export_by_decision, export_state

    check_output(output)
    state = fresh_state(open_engine(), project_id)
    if by_decision:
        written = export_by_decision(state, output)
    else:
        export_state(state, output)
        written = {output: len(state.entries)}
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
