"""Make and change Label Studio projects."""

import functools
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from litscreen.cli.files import label_column_option, show_doubtful
from litscreen.cli.options import (
    files_argument,
    model_option,
    name_or_folder,
    optional_question_options,
    progress_bar,
    project_argument,
    question_options,
    score_column_option,
    with_options,
)
from litscreen.review.settings import (
    MEANINGS,
    SECOND_READING_FLOOR,
    Mode,
    ProjectSettings,
    StoppingRule,
)
from litscreen.text import count

if TYPE_CHECKING:
    from litscreen.projects.project import Project
    from litscreen.projects.searches import Searches
    from screeners.interface import Question


def settings_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the `ProjectSettings` options; the command gets those given, as `changes`."""

    @functools.wraps(command)
    def with_changes(**options: Any) -> None:
        given = {name: options.pop(name, None) for name in vars(ProjectSettings())}
        changes = {name: value for name, value in given.items() if value is not None}
        if "model" in changes:
            changes["model"] = name_or_folder(changes["model"])
        if answers := changes.pop("choices", ()):
            changes["choices"] = dict(map(_answer, answers))
        command(changes=changes, **options)

    options = [
        click.option(
            "--mode",
            type=click.Choice(get_args(Mode)),
            help="What reviewers are shown. Default: suggest, or blind for two reviewers.",
        ),
        click.option(
            "--reviewers", type=click.IntRange(1, 2), help="People who judge each record."
        ),
        click.option(
            "--second-reading/--no-second-reading",
            default=None,
            help="A second person reads the includes, and the excludes that the model doubts.",
        ),
        click.option(
            "--second-reading-floor",
            type=float,
            help="The fewest excludes that it takes, as a share of the records read. "
            f"Default: {SECOND_READING_FLOOR}.",
        ),
        click.option(
            "--spot-check", type=float, help="The share that a second person checks at random."
        ),
        click.option("--recall", type=float, help="Share of the includes to find. Default: 0.95."),
        click.option("--confidence", type=float, help="Of the stopping test. Default: 0.95."),
        click.option(
            "--stopping-rule",
            type=click.Choice(get_args(StoppingRule)),
            help="The statistical test (default) or the empirical estimate.",
        ),
        model_option,
        score_column_option,
        click.option(
            "--fine-tune-every",
            type=click.IntRange(min=0),
            help="Fine-tune after this many new decisions. Default: 0, never.",
        ),
        click.option(
            "--pico-highlights/--no-pico-highlights",
            default=None,
            help="Highlight population, intervention, comparator and outcome.",
        ),
    ]
    return with_options(with_changes, options)


def _answer(given: str) -> tuple[str, str]:
    wording, _, meaning = given.rpartition("=")
    if not wording or meaning.strip().lower() not in MEANINGS:
        raise click.UsageError(
            f"--choice takes WORDING=MEANING, with one of: {', '.join(MEANINGS)}."
        )
    return wording, meaning.strip().lower()


def amendment_options(command: Callable[..., None]) -> Callable[..., None]:
    choice = click.option(
        "--choice",
        "choices",
        multiple=True,
        metavar="WORDING=MEANING",
        help=f"What a choice of the interface means: {', '.join(MEANINGS)}. Repeat it for each.",
    )
    why = click.option("--why", default="", help="The reason for the change, for the report.")
    return choice(why(settings_options(command)))


@click.command("create")
@files_argument
@question_options
@click.option("--title", default="", help="The project's name. Default: the question's start.")
@settings_options
@label_column_option
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def create_command(
    files: tuple[Path, ...],
    question: "Question",
    title: str,
    changes: dict[str, Any],
    label_column: str | None,
    as_json: bool,
) -> None:
    """Make a ranked Label Studio project from database exports."""
    from litscreen.projects.project import Project
    from screeners.question_check import check_question

    ProjectSettings(**changes)  # Refused before any file is read.
    searches = read_searches(files, label_column)
    with progress_bar("Importing") as progress:
        project = Project.create(searches, question, title=title, progress=progress, **changes)
    records = len(searches.records)
    for line in check_question(question):
        click.echo(line, err=True)
    if as_json:
        links = {"url": project.url, "status_url": project.status_url}
        click.echo(json.dumps({"project": project.id, "records": records, **links}))
    else:
        _announce(project, f"Project {project.id} is ready, with {records:,} records.")


@click.command("add")
@project_argument
@files_argument
@label_column_option
def add_command(project_id: int, files: tuple[Path, ...], label_column: str | None) -> None:
    """Add an updated search: only new publications become tasks."""
    from litscreen.projects.project import Project

    searches = read_searches(files, label_column)
    with progress_bar("Importing") as progress:
        result = Project.open(project_id).add(searches, progress=progress)
    show_doubtful(result.doubtful)
    added, known = count(result.added, "new record"), count(result.known, "was", "were")
    click.echo(f"Added {added}. {known} in the project already.")


@click.command("connect")
@project_argument
@optional_question_options
@amendment_options
def connect_command(
    project_id: int, question: "Question | None", why: str, changes: dict[str, Any]
) -> None:
    """Rank the queue of an existing Label Studio project."""
    from litscreen.labelstudio.suggestion_tags import missing_tags
    from litscreen.projects.connect import ChoicesInDoubt
    from litscreen.projects.project import Project
    from litscreen.projects.state import find_project
    from litscreen.rounds.state import interface_of

    try:
        project = Project.connect(project_id, question, why=why, **changes)
    except ChoicesInDoubt as doubt:
        if not sys.stdin.isatty():
            raise
        meaning = click.Choice(MEANINGS)
        answers = {w: click.prompt(f"The choice {w!r} means", type=meaning) for w in doubt.wordings}
        changes["choices"] = changes.get("choices", {}) | answers
        project = Project.connect(project_id, question, why=why, **changes)
    row = find_project(project.engine, project.id)
    click.echo(f"Question: {row.question.text if row.question else ''}")
    for wording, choice in interface_of(row).choices.items():
        click.echo(f"The choice {wording!r} counts as {choice}.")
    click.echo(f"Reviewers for each record: {row.settings.reviewers}. Mode: {row.settings.mode}.")
    if missing := missing_tags(row.label_config, interface_of(row)):
        click.echo(f"Reviewers cannot see {missing.shows}. The admin's page offers tags for that.")
    _announce(project, f"Project {project.id} is connected and ranked.")


@click.command("disconnect")
@project_argument
def disconnect_command(project_id: int) -> None:
    """Remove what litscreen added to a project. Records and votes stay."""
    from litscreen.projects.project import Project

    click.echo(Project.open(project_id).disconnect())


@click.command("set")
@project_argument
@amendment_options
def set_command(project_id: int, why: str, changes: dict[str, Any]) -> None:
    """Show or change a project's settings. The report lists later changes."""
    from litscreen.projects.project import Project

    project = Project.open(project_id)
    settings = project.set(why=why, **changes) if changes else project.settings
    for name, value in vars(settings).items():
        value = ", ".join(value) if isinstance(value, tuple) else value
        click.echo(f"{name.replace('_', '-')}: {'default' if value is None else value}")


def read_searches(files: tuple[Path, ...], label_column: str | None) -> "Searches":
    from litscreen.projects.searches import Searches

    searches = Searches.read(files, label_column)
    for summary in searches.reading.summaries:
        click.echo(summary, err=True)
    click.echo(f"Duplicates merged: {searches.duplicates:,}", err=True)
    show_doubtful(searches.deduplication.doubtful)
    return searches


def _announce(project: "Project", headline: str) -> None:
    click.echo(f"{headline}\nScreen:   {project.url}  (press Label All Tasks)")
    click.echo(f"Progress: {project.status_url}")
