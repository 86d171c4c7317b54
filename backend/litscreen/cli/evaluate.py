"""Compare screeners on finished reviews."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from litscreen.cli.options import output_file, progress_bar
from litscreen.cli.reviews import (
    encode_with_cache,
    folder_argument,
    read_labelled,
    recipe_options,
    train_with_progress,
)
from screeners.errors import ScreeningError
from screeners.training.recipe import STRATEGIES, Recipe

if TYPE_CHECKING:
    from screeners.evaluation import Result
    from screeners.reviews import Review
    from screeners.screener import TrainedScreener

COSTLY_FOLDS = 5


@click.command("evaluate")
@folder_argument
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    type=click.Choice(list(STRATEGIES)),
    help="Train this strategy without each review in turn. May be repeated.",
)
@recipe_options
@click.option(
    "--model", "models", multiple=True, help="A screener trained elsewhere. May be repeated."
)
@click.option(
    "--folds",
    type=click.IntRange(min=2),
    help=f"Leave out groups of reviews. Strategies that fine-tune use {COSTLY_FOLDS} unless told.",
)
@click.option("--review", "names", multiple=True, help="Measure on this one only. May be repeated.")
@click.option("--core", is_flag=True, help='Measure on the reviews marked "core" in the index.')
@click.option(
    "--learn/--no-learn",
    default=True,
    help="Whether loss and WSS@95 are of a replay that learns from each decision.",
)
@click.option(
    "--curves",
    type=output_file,
    default="recall-curves.svg",
    show_default=True,
    help="The SVG file for the recall curves.",
)
@click.option("-o", "--output", type=output_file, help="Also write the table to this file.")
def evaluate_command(
    folder: Path,
    strategies: tuple[str, ...],
    settings: dict[str, Any],
    models: tuple[str, ...],
    folds: int | None,
    names: tuple[str, ...],
    core: bool,
    learn: bool,
    curves: Path,
    output: Path | None,
) -> None:
    """Measure screeners on finished reviews that they have not learnt from.

    FOLDER is as for `litscreen train screener`. Reviews that share records are left out together.
    """
    from litscreen.records.writing import check_output
    from litscreen.records.writing.atomic import replacing
    from screeners.evaluation import left_out, refuse_seen
    from screeners.recall_chart import recall_chart
    from screeners.reviews import load_reviews
    from screeners.storage import load_screener

    recipes = _recipes(strategies or (() if models else ("default",)), settings)
    if curves.suffix.lower() != ".svg" or not curves.parent.is_dir():
        raise ScreeningError(f"--curves needs an .svg file in a folder that exists, not {curves}.")
    if output:
        check_output(output, folder.iterdir(), table=True)
    reviews = load_reviews(folder, read=read_labelled)
    measured = _chosen(reviews, names, core)
    runs: dict[str, Iterable[tuple[TrainedScreener, Review]]] = {}
    for model in models:
        screener = load_screener(model)
        refuse_seen(screener, measured)
        runs[f"model {model}"] = [(screener, review) for review in measured]
    for recipe in recipes:
        count = folds or (COSTLY_FOLDS if recipe.fine_tunes else None)
        train = partial(train_with_progress, recipe=recipe)
        runs[recipe.strategy] = left_out(reviews, measured, train, count)
    results = {name: _measure(name, run, len(measured), learn) for name, run in runs.items()}
    with replacing(curves) as file:
        file.write(recall_chart(results).encode())
    click.echo(f"Drew the recall curves in {curves}.")
    if output:
        _write_table(output, results)


def _recipes(strategies: Sequence[str], settings: Mapping[str, Any]) -> list[Recipe]:
    """Each setting goes to the strategies that read it."""
    for name in settings:
        if not any(name in STRATEGIES[strategy] for strategy in strategies):
            raise click.UsageError(f"No chosen strategy reads --{name.replace('_', '-')}.")
    return [
        Recipe(strategy, **{n: v for n, v in settings.items() if n in STRATEGIES[strategy]})
        for strategy in strategies
    ]


def _chosen(reviews: list["Review"], names: Sequence[str], core: bool) -> list["Review"]:
    from screeners.reviews import reviews_named

    chosen = [r for r in reviews_named(reviews, names) or reviews if r.core or not core]
    if not chosen:
        raise ScreeningError('None of these reviews is marked "core" in the index.')
    return chosen


def _measure(
    name: str, run: Iterable[tuple["TrainedScreener", "Review"]], count: int, learn: bool
) -> list["Result"]:
    from screeners.evaluation import mean_measures, measure, ranker_for

    results = []
    with progress_bar(f"Measuring {name}", unit="review") as progress:
        for screener, review in run:
            results.append(measure(ranker_for(screener, review, encode_with_cache), review, learn))
            progress(len(results), count)
    results.sort(key=lambda result: result.review)
    rows = [(result.review, result.measures) for result in results]
    rows.append(("Mean", mean_measures(results)))
    width = max(len(name), *(len(title) for title, _ in rows))
    click.echo(name.ljust(width) + "".join(f"{title:>11}" for title in rows[0][1]))
    for title, measures in rows:
        click.echo(title.ljust(width) + "".join(f"{value:11.3f}" for value in measures.values()))
    click.echo()
    return results


def _write_table(output: Path, results: Mapping[str, Sequence["Result"]]) -> None:
    from litscreen.records.writing import write_table

    rows = [
        {"screener": name, "review": result.review}
        | {title: None if math.isnan(v) else round(v, 4) for title, v in result.measures.items()}
        for name, own in results.items()
        for result in own
    ]
    write_table(output, list(rows[0]), [list(row.values()) for row in rows])
    click.echo(f"Wrote the table to {output}.")
