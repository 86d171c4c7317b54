"""How many records each search identified. Neither a file's name nor its order matters."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from litscreen.records.origin import SourceKind
from litscreen.records.record import FileKind
from litscreen.review.history import History, Removed, Sighting
from litscreen.review.log import SearchDetails
from litscreen.review.state import Entry, ReviewState

NO_FILE = "Added in Label Studio"
KEY_PAPERS = "Key papers in "


@dataclass(frozen=True)
class CountedFile:
    key: str
    file: str
    name: str
    """In the PRISMA diagram, where files of one source are added up."""
    details: SearchDetails
    records: int
    added_at: datetime | None = None
    described_by: str = ""


@dataclass(frozen=True)
class Identification:
    files: list[CountedFile]
    present: list[tuple[Entry, bool]]
    deleted: list[tuple[Removed, bool]]
    """For good. Each publication comes with whether it was found by other methods alone."""


def identify(state: ReviewState) -> Identification:
    """A file that is no search counts only for the publications that no search has found."""
    history = state.history
    present, deleted = _publications(state)
    searches = _searches(history, [files for _, files in (*present, *deleted)])

    def counted(files: list[str]) -> list[str]:
        return [key for key in files if key in searches] or files[:1] or [NO_FILE]

    tally = Counter(key for _, files in (*present, *deleted) for key in counted(files))
    files = _counted_files(history, tally)
    other = {file.key for file in files if file.details.kind is SourceKind.OTHER}
    searched = {
        history.kept_for(entry.task_id) for entry, keys in present if {*counted(keys)} - other
    }
    return Identification(
        files,
        [(entry, history.kept_for(entry.task_id) not in searched) for entry, _ in present],
        [(gone, other.issuperset(counted(keys))) for gone, keys in deleted],
    )


def usual_kind(kind: FileKind) -> SourceKind:
    return SourceKind.OTHER if kind is FileKind.KEY_PAPERS else SourceKind.DATABASE


def _publications(
    state: ReviewState,
) -> tuple[list[tuple[Entry, list[str]]], list[tuple[Removed, list[str]]]]:
    """For each, the file of each of its records. One that was deleted and added again is one."""
    history = state.history
    found_in: dict[Sighting, list[str]] = {}

    def files_of(sightings: tuple[Sighting, ...], may_be_known: bool = False) -> list[str]:
        new = [each for each in sightings if each not in found_in]
        known = (found_in[each] for each in sightings if may_be_known and each in found_in)
        own: list[str] = []
        files = next(known, own)
        files += [key for key, _ in new]
        # Without a digest, two files of one name have the same positions.
        found_in.update((each, files) for each in new if history.files[each[0]].digest)
        return own

    present = [(e, files_of(history.sightings.get(e.task_id, ()))) for e in state.entries]
    deleted = [(gone, files_of(gone.sightings, True)) for gone in reversed(history.removed)]
    return present, [(gone, files) for gone, files in deleted if files or not gone.sightings]


def _searches(history: History, publications: list[list[str]]) -> set[str]:
    """A screened file is a search too, unless it only brings decisions on other searches."""
    plain = {key for key, file in history.files.items() if file.kind is FileKind.SEARCH}
    screened = {key for key, file in history.files.items() if file.kind is FileKind.SCREENED}
    unsearched = (files for files in publications if plain.isdisjoint(files))
    return plain | {key for files in unsearched for key in files if key in screened}


def _counted_files(history: History, tally: Counter[str]) -> list[CountedFile]:
    uses: Counter[str] = Counter()
    files = []
    for key, file in history.files.items():
        described = history.descriptions.get(key)
        details = described.details if described else SearchDetails(kind=usual_kind(file.kind))
        name = details.source or file.file
        name = KEY_PAPERS + name if file.kind is FileKind.KEY_PAPERS else name
        if tally[key] and not details.source:
            uses[name] += 1
            name = name if uses[name] == 1 else f"{name}, search {uses[name]}"
        by = described.by if described else ""
        files.append(CountedFile(key, file.file, name, details, tally[key], file.at, by))
    if tally[NO_FILE]:
        files.append(CountedFile(NO_FILE, "", NO_FILE, SearchDetails(), tally[NO_FILE]))
    return files
