"""How many records each search identified. Neither a file's name nor its order matters."""

from collections import Counter
from collections.abc import Iterator

from litscreen.records.record import FileKind
from litscreen.review.history import History, Sighting
from litscreen.review.state import ReviewState

NO_FILE = "Added in Label Studio"
KEY_PAPERS = "Key papers in "


def count_sources(state: ReviewState) -> tuple[dict[str, int], int]:
    """The records of each source, and how many publications were deleted for good.

    A file that is no search counts only for the publications that no search has found.
    """
    history = state.history
    present, deleted = _publications(state)
    publications = [*present, *deleted]
    searches = _searches(history, publications)
    tally: Counter[str] = Counter()
    for files in publications:
        tally.update([key for key in files if key in searches] or files[:1] or [NO_FILE])
    counts = {name: tally[key] for key, name in _names(history, tally)}
    return counts | ({NO_FILE: tally[NO_FILE]} if tally[NO_FILE] else {}), len(deleted)


def _publications(state: ReviewState) -> tuple[list[list[str]], list[list[str]]]:
    """For each, the file of each of its records. One that was deleted and added again is one."""
    history = state.history
    seen: set[Sighting] = set()

    def files_of(sightings: tuple[Sighting, ...]) -> list[str]:
        new = [each for each in sightings if each not in seen]
        # Without a digest, two files of one name have the same positions.
        seen.update(each for each in sightings if history.files[each[0]].digest)
        return [key for key, _ in new]

    present = [files_of(history.sightings.get(entry.task_id, ())) for entry in state.entries]
    deleted = [(gone.sightings, files_of(gone.sightings)) for gone in reversed(history.removed)]
    return present, [files for sightings, files in deleted if files or not sightings]


def _searches(history: History, publications: list[list[str]]) -> set[str]:
    """A screened file is a search too, unless it only brings decisions on other searches."""
    plain = {key for key, file in history.files.items() if file.kind is FileKind.SEARCH}
    screened = {key for key, file in history.files.items() if file.kind is FileKind.SCREENED}
    unsearched = (files for files in publications if plain.isdisjoint(files))
    return plain | {key for files in unsearched for key in files if key in screened}


def _names(history: History, tally: Counter[str]) -> Iterator[tuple[str, str]]:
    uses: Counter[str] = Counter()
    for key, file in history.files.items():
        if tally[key]:
            name = KEY_PAPERS + file.file if file.kind is FileKind.KEY_PAPERS else file.file
            uses[name] += 1
            yield key, name if uses[name] == 1 else f"{name}, search {uses[name]}"
