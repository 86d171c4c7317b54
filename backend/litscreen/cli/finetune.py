"""Fine-tune a project's screener, and choose among its versions."""

import json
from dataclasses import asdict
from typing import Any

import click

from litscreen.cli.options import name_or_folder, project_argument
from screeners.adapters.settings import CONFIGURATIONS, METHODS, FineTuneSettings

backbone_option = click.option(
    "--backbone", help="A BERT-like model, by Hugging Face name or folder. Default: MiniLM."
)
learning_rate_option = click.option(
    "--learning-rate", type=click.FloatRange(0, 1, min_open=True), help="Default: the method's own."
)
seed_option = click.option("--seed", type=click.IntRange(0, 2**32 - 1), help="Default: 0.")


@click.command("finetune")
@project_argument
@click.option(
    "--method",
    type=click.Choice(METHODS),
    help="Fusion of knowledge adapters (default), one new adapter, or the full encoder.",
)
@click.option(
    "--configuration",
    type=click.Choice(CONFIGURATIONS),
    help="Default: follows the share of includes.",
)
@backbone_option
@click.option(
    "--adapters",
    type=click.Path(exists=True, file_okay=False, resolve_path=True),
    help="A folder of knowledge adapters, in place of the shipped ones.",
)
@click.option(
    "--layers",
    type=click.IntRange(min=1),
    help=f"How many top layers learn. Default: {FineTuneSettings.layers}.",
)
@click.option("--epochs", type=click.IntRange(min=1), help=f"Default: {FineTuneSettings.epochs}.")
@learning_rate_option
@seed_option
@click.option("--keep", is_flag=True, help="Use these settings, and no others, from now on.")
@click.option("--background", is_flag=True, help="Leave it to the backend and return at once.")
@click.option("--cancel", is_flag=True, help="Stop the fine-tune that is waiting or running.")
def finetune_command(
    project_id: int, keep: bool, background: bool, cancel: bool, **options: Any
) -> None:
    """Train a screener on the project's own decisions.

    The result is served only if it ranks the latest decisions clearly better than the active
    learner does. Ctrl-C cancels.
    """
    from tqdm import tqdm

    from litscreen.engine import open_engine
    from litscreen.finetune.starting import describe_request, start_fine_tune
    from litscreen.projects.state import find_project
    from litscreen.rounds.versions import describe_use, list_versions
    from litscreen.store.ledger import cancel_job
    from litscreen.worker.following import follow

    engine = open_engine()
    project = find_project(engine, project_id)
    if cancel:
        was_due = cancel_job(engine.store, project.key, "fine-tune")
        click.echo("Cancelled." if was_due else "No fine-tune is waiting or running.")
        return
    settings = {name: value for name, value in options.items() if value is not None}
    if "backbone" in settings:
        settings["backbone"] = name_or_folder(settings["backbone"])
    job = start_fine_tune(engine, project, settings, keep)
    if background:
        click.echo(f"{describe_request(job)} `litscreen versions {project_id}` shows progress.")
        return
    with tqdm(total=1.0, bar_format="{percentage:3.0f}%|{bar:30}| {elapsed} {desc}") as bar:

        def show(share: float, stage: str) -> None:
            if (share, stage) != (bar.n, bar.desc):
                bar.n = share
                bar.set_description_str(stage)

        message = follow(engine, job.id, show)
    click.echo(message)
    project = find_project(engine, project_id)
    click.echo(describe_use(project, list_versions(engine.store, project.key)))


@click.command("versions")
@project_argument
@click.option(
    "--pin",
    "pinned",
    metavar="VERSION",
    help="Always serve this: a version's name or number, or active-learner.",
)
@click.option("--unpin", is_flag=True, help="Serve whatever validated best again.")
@click.option("--roll-back", "back", is_flag=True, help="Retire the version in use.")
@click.option("--json", "as_json", is_flag=True, help="Print every setting and figure as JSON.")
def versions_command(
    project_id: int, pinned: str | None, unpin: bool, back: bool, as_json: bool
) -> None:
    """List a project's fine-tuned versions, pin one, or roll back.

    To pin another general-purpose screener, use --pin active-learner and `litscreen set --model`.
    """
    from litscreen.engine import open_engine
    from litscreen.finetune.starting import describe_job
    from litscreen.projects.state import ADMIN, find_project
    from litscreen.rounds import versions

    if (pinned is not None) + unpin + back > 1:
        raise click.UsageError("Give only one of --pin, --unpin and --roll-back.")
    engine = open_engine()
    project = find_project(engine, project_id)
    if back:
        project = versions.roll_back(engine, project, ADMIN)
    elif unpin or pinned is not None:
        project = versions.pin(engine, project, pinned, ADMIN)
    found = versions.list_versions(engine.store, project.key)
    if as_json:
        in_use = versions.version_in_use(project, found)
        listing = {
            "in_use": in_use.name if in_use else versions.ACTIVE_LEARNER,
            "pin": project.settings.pin,
            "versions": [{"name": version.name, **asdict(version)} for version in found],
        }
        click.echo(json.dumps(listing, default=str))
        return
    for version in found:
        made = f"{version.created_at.astimezone():%Y-%m-%d %H:%M}"
        click.echo(f"{version.name}  {made}  {version.decisions:,} decisions  {version.method}")
        click.echo(f"  {version.summary}")
    if not found:
        click.echo(f"No version yet. `litscreen finetune {project_id}` makes one.")
    if line := describe_job(engine, project):
        click.echo(line)
    click.echo(versions.describe_use(project, found))
