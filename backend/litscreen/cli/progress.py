"""Follow a review to its end: status, pilot, checks, the stop, full texts and the report."""

import json
from pathlib import Path

import click

from litscreen.cli.options import output_file, project_argument


@click.command("status")
@click.argument("project_id", metavar="[PROJECT]", type=click.IntRange(min=1), required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON: one project, or a list of all.")
def status_command(project_id: int | None, as_json: bool) -> None:
    """Show progress and whether the team may stop."""
    from litscreen.engine import open_engine
    from litscreen.labelstudio.client import LabelStudioError
    from litscreen.projects.overview import load_overview
    from litscreen.projects.project import Project
    from litscreen.projects.terminal import status_json, status_text
    from litscreen.store.projects import list_projects, project_by_id

    engine = open_engine()
    store = engine.store
    if project_id is None:
        overviews = [load_overview(engine, project) for project in list_projects(store)]
    else:
        try:
            overviews = [Project(engine, project_id).overview()]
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


@click.command("pilot")
@project_argument
@click.option("--size", type=int, default=50, show_default=True, help="Records, drawn at random.")
@click.option("--people", type=int, help="How many take part. Default: all with an account.")
@click.option("--end", is_flag=True, help="End the pilot with the votes cast so far.")
def pilot_command(project_id: int, size: int, people: int | None, end: bool) -> None:
    """Have everyone screen the same records first, to see how well they agree."""
    from litscreen.projects.project import Project

    project = Project.open(project_id)
    click.echo(project.end_pilot() if end else project.start_pilot(size, people))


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
    from litscreen.projects.project import Project
    from litscreen.review.random_check import planned_size

    if size and kind != "random":
        raise click.UsageError("--size belongs to the random check.")
    project = Project.open(project_id)
    if kind == "random" and not yes:
        size = planned_size(project.state(), size)
        click.confirm(f"Draw {size:,} records? It can be done only once.", abort=True)
    click.echo(project.check(kind, size))


@click.command("stop")
@project_argument
@click.option("--anyway", is_flag=True, help="Stop without a verdict. The report says so.")
def stop_command(project_id: int, anyway: bool) -> None:
    """Record that screening has stopped, so that the report is final."""
    from litscreen.projects.project import Project

    click.echo(Project.open(project_id).stop(anyway))


@click.command("full-text")
@project_argument
@click.option("--reviewers", type=click.IntRange(1, 2), default=2, show_default=True)
@click.option("--reason", "reasons", multiple=True, help="For exclusion. Repeat it for each.")
def full_text_command(project_id: int, reviewers: int, reasons: tuple[str, ...]) -> None:
    """Serve the includes for their full texts, now and as they come."""
    from litscreen.projects.project import Project

    project = Project.open(project_id)
    click.echo(project.start_full_text(reviewers, reasons or None))
    click.echo(f"Assess them at {project.overview().full_text_url}")


@click.command("report")
@project_argument
@click.option(
    "-o",
    "--output",
    type=output_file,
    help="The HTML file to write. Default: report-PROJECT.html.",
)
def report_command(project_id: int, output: Path | None) -> None:
    """Write the report, the PRISMA diagram and the audit file."""
    from litscreen.projects.project import Project
    from litscreen.report.document import report_paths
    from litscreen.report.methods import methods_text

    paths = report_paths(output or Path(f"report-{project_id}.html"))
    summary = Project.open(project_id).report(paths[0])
    click.echo(methods_text(summary))
    click.echo(f"\nWrote {', '.join(map(str, paths))}.", err=True)
    if not summary.finished:
        click.echo(f"It is a draft until `litscreen stop {project_id}` is run.", err=True)
