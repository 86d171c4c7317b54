"""Arguments and options that several commands share."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from screeners.question import PICO_ELEMENTS, Pico, Question

input_file = click.Path(exists=True, dir_okay=False, path_type=Path)
output_file = click.Path(dir_okay=False, path_type=Path)
files_argument = click.argument("files", nargs=-1, required=True, type=input_file)
project_argument = click.argument("project_id", metavar="PROJECT", type=click.IntRange(min=1))
output_option = click.option(
    "-o", "--output", required=True, type=output_file, help="The file to write."
)
model_option = click.option(
    "--model", help="A screener's name or folder, in place of the shipped default."
)
score_column_option = click.option(
    "--score-column", metavar="NAME", help="Another tool's chance of inclusion: 0 to 1, or empty."
)


def with_options(command: Callable[..., None], options: Sequence[Any]) -> Callable[..., None]:
    """`--help` lists them in this order."""
    for option in reversed(options):
        command = option(command)
    return command


def name_or_folder(model: str) -> str:
    """A folder is stored by its whole path, since the backend runs elsewhere."""
    return str(Path(model).resolve()) if model and Path(model).is_dir() else model


def question_options(command: Callable[..., None], required: bool = True) -> Callable[..., None]:
    """Add the question, criteria and PICO options; the command gets one `question`."""

    @functools.wraps(command)
    def with_question(question: str | None, criteria: str, **options: Any) -> None:
        pico = Pico(**{element: options.pop(element) for element in PICO_ELEMENTS})
        if question is None and (criteria or pico != Pico()):
            raise click.UsageError("Criteria and PICO elements go with --question.")
        command(
            question=None if question is None else Question(question, criteria, pico), **options
        )

    options = [
        click.option("--question", required=required, help="The review question."),
        click.option("--criteria", default="", help="Inclusion and exclusion criteria."),
        *(click.option(f"--{name}", default="", help=f"PICO: {name}.") for name in PICO_ELEMENTS),
    ]
    return with_options(with_question, options)


optional_question_options = functools.partial(question_options, required=False)


@contextmanager
def progress_bar(description: str, unit: str = "record") -> Iterator[Callable[[int, int], None]]:
    """A progress callback that draws a bar on standard error."""
    from tqdm import tqdm

    with tqdm(desc=description, unit=unit, delay=0.5, mininterval=0.5) as bar:

        def update(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield update
