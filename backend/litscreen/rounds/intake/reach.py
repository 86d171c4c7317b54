"""How far down the queue reviewers can have got since the last round."""

from collections.abc import Mapping, Sequence

from litscreen.review.history import History
from litscreen.review.log import Offer
from litscreen.review.voting import Version
from litscreen.rounds import order
from litscreen.store import Store
from litscreen.store.tables import now
from litscreen.store.tasks import IS_UNREAD, first_in_queue


def offers_within_reach(
    store: Store, key: str, history: History, versions: Mapping[int, Sequence[Version]]
) -> list[Offer]:
    """Logged before the queue is reordered, since a record that someone has open stays theirs."""
    authors = {version.author for found in versions.values() for version in found}
    open_records = order.head_size(len(authors | order.active_reviewers(history, now())))
    # The last round's rows may have moved after a reviewer had gone on in the order before it.
    passed = {*versions, *history.with_drafts, *history.last_moved, *history.asked_first}
    passed.update(history.merged_into)
    queue = [task for task, _ in first_in_queue(store, key, len(passed) + open_records, IS_UNREAD)]
    tasks = tuple(
        task
        for task in order.within_reach(queue, passed, open_records)
        if task not in history.offered and task not in history.asked_first
    )
    return [Offer(at=now(), tasks=tasks)] if tasks else []
