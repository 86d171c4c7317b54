"""Have records read within a cap, and store each answer as it comes."""

import time
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

from litscreen.config import Config, variable
from litscreen.review.reader import checklist_key
from litscreen.review.wording import roughly
from litscreen.store import Store
from litscreen.store.ledger import JobRefused
from litscreen.store.readings import save_reading
from screeners.errors import ScreeningError
from screeners.interface import Document

if TYPE_CHECKING:
    from litscreen.reader.client import Reader, Reply

AT_ONCE = 4
BACKOFF, LONGEST_WAIT = (0.5, 1.0, 2.0, 4.0), 60.0
"""Seconds before each further try."""
HEADROOM, LEAST_CAP = 1.3, 20_000
FAILURES_IN_A_ROW = 8
"""Then the fault is not the records', and going on would only spend tokens."""


class CapReached(JobRefused):
    def __init__(self) -> None:
        super().__init__("The cap on tokens is reached. Raise it to go on.")


@dataclass
class Allowance:
    """It is consulted before every request, a retry too."""

    tokens: int
    on_spending: Callable[[int], None]
    is_wanted: Callable[[], bool] = lambda: True

    def spend(self, tokens: int) -> None:
        self.tokens -= tokens
        self.on_spending(tokens)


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
    allowance: Allowance,
) -> Generator[int]:
    """`checklist` is the prompt and its number of criteria, and `documents` are by content hash.

    Yields how many have been asked about, whenever the last few ended with an answer.
    """
    # Imported here, since its client takes a second to load.
    from litscreen.reader.client import Reader

    key, waiting = checklist_key(config.reader_model, checklist[0]), list(documents)
    done = failures = 0
    with closing(Reader(config, *checklist)) as reader:
        while (some := waiting[done : done + AT_ONCE]) and allowance.is_wanted():
            batch = _affordable(reader, {text: documents[text] for text in some}, allowance)
            replies = []
            for text, reply in _with_retries(reader, batch, allowance):
                replies.append(reply)
                if reply.may_be_the_records:
                    save_reading(store, key, text, reply.reading, reply.fault)
                    failures = 0 if reply.reading else failures + 1
            unanswered = [reply for reply in replies if reply.retry_after is not None]
            for reply in unanswered:
                if len(unanswered) == len(replies) or not reply.may_be_the_records:
                    raise ScreeningError(reply.fault)
            if failures >= FAILURES_IN_A_ROW:
                cause = replies[-1].fault
                raise JobRefused(f"{failures} records in a row could not be read. {cause}")
            done += len(batch)
            if not failures:
                yield done


def _affordable(
    reader: "Reader", batch: dict[str, Document], allowance: Allowance
) -> dict[str, Document]:
    costs = accumulate(map(reader.most_tokens, batch.values()))
    if not (number := sum(cost <= allowance.tokens for cost in costs)):
        raise CapReached
    return dict(list(batch.items())[:number])


def _with_retries(
    reader: "Reader", batch: dict[str, Document], allowance: Allowance
) -> Iterator[tuple[str, "Reply"]]:
    """Each record's last reply, unless the reading ceases to be wanted."""
    left = dict(batch)
    for backoff in (*BACKOFF, None):
        with ThreadPoolExecutor(AT_ONCE) as pool:
            due = _affordable(reader, left, allowance)
            asked = {text: pool.submit(reader.read, document) for text, document in due.items()}
        wait = backoff or 0
        # Those that came are paid for, so they are kept before any error is raised.
        for text in sorted(asked, key=lambda text: asked[text].exception() is not None):
            reply = asked[text].result()
            allowance.spend(reply.tokens)
            wait = max(wait, reply.retry_after or 0)
            if reply.retry_after is None or backoff is None:
                del left[text]
                yield text, reply
        if not left or backoff is None:
            return
        time.sleep(min(wait, LONGEST_WAIT))
        if not allowance.is_wanted():
            return
