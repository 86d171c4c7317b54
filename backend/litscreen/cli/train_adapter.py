"""Train knowledge adapters."""

from pathlib import Path
from typing import Any

import click

from litscreen.cli.finetune import backbone_option, learning_rate_option, seed_option
from litscreen.cli.options import input_file, progress_bar
from litscreen.cli.reviews import read_labelled
from screeners.adapters.settings import CONFIGURATIONS, KNOWLEDGE, require_training_extra

data_path = click.Path(exists=True, path_type=Path)


@click.command("adapter")
@click.argument("knowledge", type=click.Choice(KNOWLEDGE))
@click.argument("data", nargs=-1, required=True, type=data_path)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder of adapters to add to.",
)
@click.option(
    "--configuration",
    "configurations",
    multiple=True,
    type=click.Choice(CONFIGURATIONS),
    help="May be repeated. Default: all three.",
)
@backbone_option
@click.option("--epochs", type=click.IntRange(min=1), help="Default: the task's own.")
@learning_rate_option
@seed_option
@click.option("--test", "tests", multiple=True, type=data_path, help="Data to score it on.")
@click.option(
    "--sparse",
    multiple=True,
    type=input_file,
    help="pico: a training file in which only some mentions are tagged.",
)
@click.option(
    "--without",
    multiple=True,
    metavar="REVIEW",
    help="screening: leave this review out, with any that overlap it, and score on it.",
)
def train_adapter_command(
    knowledge: str,
    data: tuple[Path, ...],
    output: Path,
    configurations: tuple[str, ...],
    tests: tuple[Path, ...],
    sparse: tuple[Path, ...],
    without: tuple[str, ...],
    **options: Any,
) -> None:
    """Train a knowledge adapter, for `litscreen finetune --adapters`.

    \b
    pico       JSON Lines with `tokens` and `tags` (P, I, C, O or N)
    pubmedqa   JSON Lines with `question`, `context` and `answer`
    bioasq     your own download of a BioASQ Task B training file
    screening  a folder of finished reviews
    """
    if (sparse and knowledge != "pico") or (without and knowledge != "screening"):
        raise click.UsageError("--sparse is for pico, and --without is for screening.")
    require_training_extra("Training an adapter")
    from screeners.adapters.tasks.catalogue import read_task
    from screeners.adapters.tasks.recipe import Recipe

    task = read_task(knowledge, data, tests, sparse, without, read_labelled)
    output.mkdir(parents=True, exist_ok=True)
    given = {name: value for name, value in options.items() if value is not None}
    for configuration in configurations or CONFIGURATIONS:
        with progress_bar(f"Training {configuration}", unit="step") as progress:
            adapter = task.train(Recipe(configuration, **given), progress)
        click.echo(f"Wrote {adapter.save(output)}")
        for name, scores in task.score(adapter):
            figures = ", ".join(f"{measure} {value:.3f}" for measure, value in scores.items())
            click.echo(f"  {name}: {figures}")
