"""`litscreen demo`."""

import shlex
import signal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from litscreen.cli.options import input_file, optional_question_options, progress_bar
from litscreen.config import DEFAULT_PORT, Config

if TYPE_CHECKING:
    from litscreen.demo.workspace import Workspace
    from litscreen.projects.searches import Searches
    from screeners.interface import Question

PORT = click.IntRange(1, 65535)


@click.command("demo")
@click.argument("files", nargs=-1, type=input_file)
@optional_question_options
@click.option(
    "--folder",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Where projects and decisions are kept. Default: demo, in litscreen's data folder.",
)
@click.option("--port", default=8080, show_default=True, type=PORT, help="For Label Studio.")
@click.option("--backend-port", default=DEFAULT_PORT, show_default=True, type=PORT)
def demo_command(
    files: tuple[Path, ...],
    question: "Question | None",
    folder: Path | None,
    port: int,
    backend_port: int,
) -> None:
    """Start Label Studio and the backend, with a sample review or your own FILES.

    Ctrl-C stops both, and the same command resumes. A busy port is swapped for a free one.
    """
    from litscreen.demo.workspace import running_workspace

    searches, question, title = _choose_review(files, question)
    folder = (folder or Config.from_environment().data_dir / "demo").absolute()
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    click.echo("Starting Label Studio. The first time takes about a minute.")
    try:
        with running_workspace(folder, port, backend_port) as workspace:
            click.echo(f"Opening a review of {len(searches.records):,} records.")
            with progress_bar("Importing") as progress:
                project_id, is_new = workspace.open_review(searches, question, title, progress)
            _welcome(workspace, project_id, is_new)
            workspace.watch()
    except KeyboardInterrupt:
        click.echo(f"\nStopped. Your work is kept in {folder}, and the same command resumes it.")


def _choose_review(
    files: tuple[Path, ...], question: "Question | None"
) -> "tuple[Searches, Question, str]":
    """Records, question and project title. Bad input is refused here, before anything starts."""
    from litscreen.cli.projects import read_searches
    from litscreen.demo import sample
    from litscreen.labelstudio.question import render_config
    from litscreen.projects.searches import Searches
    from screeners.interface import Question

    if not files and question is None:
        own = Question(sample.QUESTION, sample.CRITERIA)
        with TemporaryDirectory() as folder:
            path = sample.sample_review().write(Path(folder, sample.FILE))
            return Searches.read(path), own, sample.TITLE
    if not files or question is None:
        raise click.ClickException(
            "Your own review needs both a file and a question, as in: "
            "make demo FILE=search.ris QUESTION='Does exercise reduce depression?'"
        )
    render_config(question)
    return read_searches(files, None), question, ""


def _welcome(workspace: "Workspace", project_id: int, is_new: bool) -> None:
    account, title = workspace.label_studio.account, workspace.project_titles()[project_id]
    click.echo(f"""
Project {project_id}, "{title}", {"is ready" if is_new else "is as you left it"}.

Open this in your browser. It signs you in, and offers that review and "New review".

  Address:   {workspace.address}

Should a page ask you to sign in:

  Email:     {account.email}
  Password:  {account.password}

For commands in another terminal: source {shlex.quote(str(workspace.settings_file))}

Leave this window open while you work. Press Ctrl-C to stop.""")
