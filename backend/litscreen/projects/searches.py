"""Export files, read and de-duplicated, with what they say of their sources."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from itertools import groupby

from litscreen.records.duplicates import Deduplication, deduplicate
from litscreen.records.formats.raw import storable
from litscreen.records.origin import SourceKind, stated_source
from litscreen.records.reading import FileSummary, Paths, Reading, read_files
from litscreen.records.record import FileKind, Record
from litscreen.review.log import Description, SearchDetails
from litscreen.review.sources import usual_kind
from litscreen.store.tables import now
from screeners.errors import ScreeningError

LONGEST_SOURCE, LONGEST_STRATEGY = 100, 100_000


@dataclass(frozen=True)
class SearchFile:
    summary: FileSummary
    digest: str
    kind: FileKind
    stated: SearchDetails
    """As far as the file itself says."""


@dataclass(frozen=True)
class Searches:
    reading: Reading
    deduplication: Deduplication

    @classmethod
    def read(cls, paths: Paths, label_column: str | None = None) -> "Searches":
        reading = read_files(paths, label_column)
        return cls(reading, deduplicate(reading.records))

    @property
    def records(self) -> list[Record]:
        """One for each publication."""
        return self.deduplication.records

    @property
    def duplicates(self) -> int:
        return len(self.reading.records) - len(self.records)

    @property
    def copies(self) -> list[Record]:
        """The records that were merged, as they were read."""
        merged = {s for record in self.records if len(record.sources) > 1 for s in record.sources}
        return [record for record in self.reading.records if record.sources[0] in merged]

    @cached_property
    def files(self) -> list[SearchFile]:
        return files_of(self.reading)

    def descriptions(self, given: Mapping[str, SearchDetails], by: str) -> list[Description]:
        """`given` is by file name. The other files are described as they describe themselves."""
        if unknown := given.keys() - {file.summary.file for file in self.files}:
            raise ScreeningError(f"No file is called {min(unknown)}, so it cannot be described.")
        return [
            Description(at=now(), file=file.digest, details=checked_details(details), by=by)
            for file in self.files
            for details in [given.get(file.summary.file, file.stated)]
            if details != SearchDetails() or file.summary.file in given
        ]


def files_of(reading: Reading) -> list[SearchFile]:
    summaries, files = {summary.file: summary for summary in reading.summaries}, []
    for name, group in groupby(reading.records, lambda record: record.sources[0].file):
        records = list(group)
        first = records[0].sources[0]
        stated = SearchDetails(kind=usual_kind(first.kind))
        if first.kind is FileKind.SEARCH:
            stated = SearchDetails(*stated_source(summaries[name].format, records))
        files.append(SearchFile(summaries[name], first.digest, first.kind, stated))
    return files


def checked_details(details: SearchDetails) -> SearchDetails:
    source, strategy = " ".join(details.source.split()), details.strategy.strip()
    if len(source) > LONGEST_SOURCE:
        raise ScreeningError(f"A source's name may have {LONGEST_SOURCE} characters.")
    if len(strategy) > LONGEST_STRATEGY:
        raise ScreeningError(f"A search strategy may have {LONGEST_STRATEGY:,} characters.")
    if details.kind not in [*SourceKind]:
        raise ScreeningError(f"The kind of a source is one of: {', '.join(SourceKind)}.")
    # It is already tomorrow in some places.
    if details.searched_on and details.searched_on > now().date() + timedelta(days=1):
        raise ScreeningError("The date of a search cannot lie in the future.")
    kind = SourceKind(details.kind)
    return SearchDetails(storable(source), kind, details.searched_on, storable(strategy))
