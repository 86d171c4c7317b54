"""Train models on finished reviews."""

from pathlib import Path
from typing import Any

import click

from litscreen.cli.reviews import (
    folder_argument,
    read_labelled,
    recipe_options,
    train_with_progress,
)
from litscreen.cli.train_adapter import train_adapter_command
from screeners.training.recipe import STRATEGIES, Recipe


@click.group("train")
def train_command() -> None:
    """Train a screener or a knowledge adapter."""


train_command.add_command(train_adapter_command)


@train_command.command("screener")
@folder_argument
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write. Pass it to --model afterwards.",
)
@click.option(
    "--strategy", type=click.Choice(list(STRATEGIES)), default="default", show_default=True
)
@recipe_options
@click.option(
    "--without",
    multiple=True,
    metavar="REVIEW",
    help="Leave this review out, with any that overlap it. May be repeated.",
)
def train_screener_command(
    folder: Path, output: Path, strategy: str, settings: dict[str, Any], without: tuple[str, ...]
) -> None:
    """Train a general-purpose screener on a folder of finished reviews.

    FOLDER holds one file for each review, with a `label` column, and an index.json with
    their questions: {"NAME": {"question": "...", "criteria": "..."}}.
    """
    from screeners.reviews import leave_out, load_reviews
    from screeners.storage import check_target, save_screener

    recipe = Recipe(strategy, **settings)
    check_target(output)
    reviews = leave_out(load_reviews(folder, read=read_labelled), without)
    records = sum(len(review.labels) for review in reviews)
    click.echo(f"Training on {len(reviews)} reviews with {records:,} records.", err=True)
    save_screener(train_with_progress(reviews, recipe), output)
    click.echo(f"Wrote {output}. Use it with --model {output.resolve()}")
