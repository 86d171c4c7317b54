"""Have records read within a cap, and store each answer as it comes."""

from collections.abc import Callable, Generator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import accumulate

from litscreen.config import Config, variable
from litscreen.review.reader import checklist_key
from litscreen.review.wording import roughly
from litscreen.store import Store
from litscreen.store.ledger import JobRefused
from litscreen.store.readings import save_reading
from screeners.errors import ScreeningError
from screeners.interface import Document

AT_ONCE = 4
HEADROOM, LEAST_CAP = 1.3, 20_000
FAILURES_IN_A_ROW = 8
"""Then the fault is not the records', and going on would only spend tokens."""


class CapReached(JobRefused):
    def __init__(self) -> None:
        super().__init__("The cap on tokens is reached. Raise it to go on.")


def usual_cap(expected: int, spent: int = 0) -> int:
    return roughly(spent + HEADROOM * expected + LEAST_CAP)


def require_reader(config: Config) -> None:
    if not config.reader_url:
        raise ScreeningError(
            f"No language model is set up. The admin sets {variable('reader_url')} and "
            f"{variable('reader_model')}."
        )


def read_records(
    config: Config,
    store: Store,
    checklist: tuple[str, int],
    documents: Mapping[str, Document],
    tokens_left: int,
    spend: Callable[[int], None],
) -> Generator[int]:
    """`checklist` is the prompt and its number of criteria, and `documents` are by content hash.

    Yields how many have been asked about, after every few.
    """
    # Imported here, since its client takes a second to load.
    from litscreen.reader.client import Reader

    key, waiting = checklist_key(config.reader_model, checklist[0]), list(documents)
    done = failures = 0
    with closing(Reader(config, *checklist)) as reader, ThreadPoolExecutor(AT_ONCE) as pool:
        while some := waiting[done : done + AT_ONCE]:
            costs = accumulate(reader.most_tokens(documents[text]) for text in some)
            if not (some := some[: sum(cost <= tokens_left for cost in costs)]):
                raise CapReached
            asked = {text: pool.submit(reader.read, documents[text]) for text in some}
            # Those that came are paid for, so they are kept before any error is raised.
            for text in sorted(asked, key=lambda text: asked[text].exception() is not None):
                reply = asked[text].result()
                save_reading(store, key, text, reply.reading)
                spend(reply.tokens)
                tokens_left -= reply.tokens
                failures = 0 if reply.reading else failures + 1
            if failures >= FAILURES_IN_A_ROW:
                raise ScreeningError(
                    f"{failures} records in a row could not be read. {reply.fault}"
                )
            yield (done := done + len(some))
