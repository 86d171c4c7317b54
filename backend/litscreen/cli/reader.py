"""Have a language model check records, in a project or in a file."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import click

from litscreen.cli.options import progress_bar, project_argument
from litscreen.text import count
from screeners.errors import ScreeningError

if TYPE_CHECKING:
    from litscreen.labelstudio.checklists import Checklist
    from screeners.interface import Document, Labels, Question, Ranking


def checklist_options(command: Callable[..., None]) -> Callable[..., None]:
    criterion = click.option(
        "--criterion",
        "checklist",
        multiple=True,
        help="What an included record meets. Repeat it for each. Default: from the criteria.",
    )
    tokens = click.option(
        "--tokens", type=click.IntRange(min=1), help="The cap. Default: a little over the estimate."
    )
    return criterion(tokens(command))


@click.command("reader")
@project_argument
@checklist_options
@click.option("--off", is_flag=True, help="Turn it off. Its answers are kept.")
@click.option("--yes", is_flag=True, help="Send the records without asking.")
def reader_command(
    project_id: int, checklist: tuple[str, ...], tokens: int | None, off: bool, yes: bool
) -> None:
    """Have a language model check a project's records against the criteria."""
    from litscreen.projects.project import Project

    project = Project.open(project_id)
    if off:
        click.echo(project.stop_reader())
        return
    terms = project.reader_offer(checklist or None)
    _announce(terms.criteria, terms.records, terms.tokens, terms.model, terms.address)
    click.echo(
        f"The cap is {tokens or terms.cap:,} tokens, of which {terms.spent:,} are used.", err=True
    )
    if not yes:
        click.confirm("Send them?", abort=True, err=True)
    click.echo(project.start_reader(terms.criteria, tokens))


def read_in_order(
    question: "Question",
    checklist: Sequence[str],
    tokens: int | None,
    documents: Sequence["Document"],
    ranking: "Ranking",
    labels: "Labels",
) -> list["Checklist | None"]:
    """The decided records first, and then the likeliest. A fault leaves the rest unread."""
    from litscreen.config import Config
    from litscreen.labelstudio.checklists import Checklist
    from litscreen.reader.checklist import checked_checklist, suggested_checklist
    from litscreen.reader.reading import Allowance, read_records, require_reader, usual_cap
    from litscreen.reader.workload import workload
    from litscreen.store import open_store
    from litscreen.store.readings import commonest_fault, readings_by_text
    from litscreen.store.vectors import content_hash
    from screeners.metrics import best_first

    config, store = Config.from_environment(), open_store()
    require_reader(config)
    criteria = checked_checklist(checklist or suggested_checklist(question))
    in_turn = (documents[row] for row in (*labels, *best_first(ranking.scores).tolist()))
    work = workload(store, config.reader_model, question, criteria, in_turn)
    _announce(criteria, len(work.unread), work.tokens, config.reader_model, config.reader_url)
    spent: list[int] = []
    allowance, fault = Allowance(tokens or usual_cap(work.tokens), spent.append), ""
    steps = read_records(config, store, (work.instructions, len(criteria)), work.unread, allowance)
    try:
        with progress_bar("Reading") as progress:
            for done in steps:
                progress(done, len(work.unread))
    except ScreeningError as error:
        fault = str(error)
    hashes = [*map(content_hash, documents)]
    known = readings_by_text(store, work.key, hashes)
    if known.keys() != set(hashes):
        fault = fault or commonest_fault(store, work.key)
        if not known:
            raise ScreeningError(fault)
        click.echo(f"{fault} Run it again for the rest: no answer is paid for twice.", err=True)
    read = f"{sum(text in known for text in hashes):,} of {count(len(hashes), 'record')}"
    click.echo(f"It has read {read}, and used {sum(spent):,} tokens just now.", err=True)
    return [
        Checklist(config.reader_model, criteria, known[text]) if text in known else None
        for text in hashes
    ]


def _announce(criteria: Sequence[str], records: int, tokens: int, model: str, address: str) -> None:
    for number, criterion in enumerate(criteria, 1):
        click.echo(f"{number}. {criterion}", err=True)
    click.echo(
        f"The titles and abstracts of {count(records, 'record')} go to {model} at {address}, for "
        f"about {tokens:,} tokens.",
        err=True,
    )
