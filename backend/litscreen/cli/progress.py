"""Follow a review to its end: status, checks, the stop and the report."""

import json
from pathlib import Path

import click

from litscreen.cli.options import project_argument


@click.command("status")
@click.argument("project_id", metavar="[PROJECT]", type=click.IntRange(min=1), required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON: one project, or a list of all.")
def status_command(project_id: int | None, as_json: bool) -> None:
    """Show progress and whether the team may stop."""
    from litscreen.engine import open_engine
    from litscreen.labelstudio.client import LabelStudioError
    from litscreen.projects.overview import load_overview
    from litscreen.projects.state import fresh_state
    from litscreen.projects.terminal import status_json, status_text
    from litscreen.review.summary import summarise
    from litscreen.store.projects import get_project, list_projects, project_by_id

    engine = open_engine()
    store = engine.store
    if project_id is None:
        overviews = [load_overview(engine, project) for project in list_projects(store)]
    else:
        try:
            state = fresh_state(engine, project_id, full=False)
            overviews = [load_overview(engine, get_project(store, state.key), summarise(state))]
        except LabelStudioError as error:
            if error.status:
                raise
            click.echo(f"{error} This is the project as it was last read.", err=True)
            overviews = [load_overview(engine, project_by_id(store, project_id))]
    if as_json:
        documents = [status_json(overview) for overview in overviews]
        click.echo(json.dumps(documents[0] if project_id else documents, indent=2))
    else:
        nothing = "There is no project yet. `litscreen create` makes one."
        click.echo("\n\n".join(map(status_text, overviews)) or nothing)


@click.command("check")
@project_argument
@click.argument("kind", type=click.Choice(["random", "at-risk", "added", "excludes"]))
@click.option("--size", type=click.IntRange(min=1), help="Of the random check.")
@click.option("--yes", is_flag=True, help="Draw the random check without asking.")
def check_command(project_id: int, kind: str, size: int | None, yes: bool) -> None:
    """Have reviewers look at records that the ranking may have missed.

    \b
    random    a random sample of the unread records, drawn once; it bounds recall
    at-risk   the unread records with no abstract or not in English
    added     the unread records of an updated search
    excludes  the excluded records that the model most doubts, in a tab
    """
    from litscreen.engine import open_engine
    from litscreen.projects import actions
    from litscreen.projects.state import fresh_state
    from litscreen.review.random_check import planned_size

    if size and kind != "random":
        raise click.UsageError("--size belongs to the random check.")
    engine = open_engine()
    if kind == "random":
        if not yes:
            size = planned_size(fresh_state(engine, project_id, full=False), size)
            click.confirm(f"Draw {size:,} records? It can be done only once.", abort=True)
        click.echo(actions.draw_random_check(engine, project_id, size))
    else:
        action = {
            "at-risk": actions.serve_at_risk,
            "added": actions.serve_additions,
            "excludes": actions.list_second_look,
        }[kind]
        click.echo(action(engine, project_id))


@click.command("stop")
@project_argument
@click.option("--anyway", is_flag=True, help="Stop without a verdict. The report says so.")
def stop_command(project_id: int, anyway: bool) -> None:
    """Record that screening has stopped, so that the report is final."""
    from litscreen.engine import open_engine
    from litscreen.projects.actions import record_stop

    click.echo(record_stop(open_engine(), project_id, anyway))


@click.command("report")
@project_argument
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The HTML file to write. Default: report-PROJECT.html.",
)
def report_command(project_id: int, output: Path | None) -> None:
    """Write the report, the PRISMA diagram and the audit file."""
    from litscreen.engine import open_engine
    from litscreen.projects.state import fresh_state
    from litscreen.report.document import report_paths, write_report
    from litscreen.report.methods import methods_text
    from litscreen.review.summary import summarise

    paths = report_paths(output or Path(f"report-{project_id}.html"))
    summary = summarise(fresh_state(open_engine(), project_id))
    write_report(summary, paths[0])
    click.echo(methods_text(summary))
    click.echo(f"\nWrote {', '.join(map(str, paths))}.", err=True)
    if not summary.finished:
        click.echo(f"It is a draft until `litscreen stop {project_id}` is run.", err=True)
