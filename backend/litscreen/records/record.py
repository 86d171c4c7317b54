"""One bibliographic record, with where it came from."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from screeners.interface import Document, is_abstract

BIBLIOGRAPHIC = (
    "title",
    "abstract",
    "authors",
    "year",
    "journal",
    "volume",
    "issue",
    "pages",
    "doi",
)
"""The text attributes of a record, in the order in which they are written."""
# With the columns of Embase and the tags of RIS and Scopus that are kept under their own names.
_INDEX_TERMS = (
    "keywords",
    *(
        f"Emtree {kind} Index Terms{focus}"
        for kind in ("Medical", "Drug")
        for focus in ("", " (Major Focus)")
    ),
)
_PUBLICATION_TYPES = ("type", "M3", "document_type")


class Choice(StrEnum):
    INCLUDE = "include"
    EXCLUDE = "exclude"
    MAYBE = "maybe"
    DUPLICATE = "duplicate"
    SKIP = "skip"


class FileKind(StrEnum):
    SEARCH = "search"
    SCREENED = "screened"
    """Another tool's export, with some decisions."""
    KEY_PAPERS = "key papers"
    """Every record is marked as an include."""
    OWN_EXPORT = "own export"


@dataclass(frozen=True, slots=True)
class Source:
    """One appearance of a record in an export file."""

    file: str
    position: int
    id: str | int
    digest: str = ""
    """Of the file's bytes, which name it better than its name does."""
    kind: FileKind = FileKind.SEARCH


@dataclass(frozen=True, slots=True)
class ImportedDecision:
    """A decision that was made elsewhere and came in with the file."""

    choice: Choice
    origin: str
    reasons: tuple[str, ...] = ()
    note: str = ""


@dataclass(frozen=True, slots=True)
class Record:
    id: str | int
    title: str = ""
    abstract: str = ""
    authors: str = ""
    year: str = ""
    journal: str = ""
    doi: str = ""
    fields: dict[str, Any] = field(default_factory=dict)
    """Every other field of the export. `keywords`, `notes`, `url` and a few more have one name
    whatever the format; the rest keep their own."""
    sources: tuple[Source, ...] = ()
    """More than one after duplicates are merged."""
    imported: ImportedDecision | None = None
    volume: str = ""
    issue: str = ""
    pages: str = ""
    original: dict[str, Any] = field(default_factory=dict)
    """In a project, the texts that came with markup, as they came."""

    @property
    def has_abstract(self) -> bool:
        return is_abstract(self.abstract)

    @property
    def document(self) -> Document:
        return Document(
            self.title, self.abstract, self.keywords, self.publication_type, self.journal
        )

    @property
    def keywords(self) -> str:
        return self._listed(_INDEX_TERMS)

    @property
    def publication_type(self) -> str:
        return self._listed(_PUBLICATION_TYPES)

    def _listed(self, names: tuple[str, ...]) -> str:
        values = filter(None, map(self.fields.get, names))
        return "; ".join("; ".join(map(str, v)) if isinstance(v, list) else str(v) for v in values)

    def to_json(self) -> dict[str, Any]:
        # Built by hand because `asdict` copies deeply, which large imports would feel.
        return {
            "id": self.id,
            **{name: getattr(self, name) for name in BIBLIOGRAPHIC},
            "fields": dict(self.fields),
            "sources": [
                {name: getattr(s, name) for name in Source.__slots__} for s in self.sources
            ],
            "imported": asdict(self.imported) if self.imported else None,
            **({"original": dict(self.original)} if self.original else {}),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Record":
        imported = stored.get("imported")
        if imported:
            typed = {"choice": Choice(imported["choice"]), "reasons": tuple(imported["reasons"])}
            imported = ImportedDecision(**{**imported, **typed})
        sources = tuple(
            Source(**{**source, "kind": FileKind(source.get("kind", FileKind.SEARCH))})
            for source in stored.get("sources", ())
        )
        return cls(**{**stored, "sources": sources, "imported": imported})


def provenance_of(record: Record) -> dict[str, Any]:
    stored = record.to_json()
    del stored["title"], stored["abstract"]
    return stored


def record_from(document: Document, provenance: dict[str, Any]) -> Record:
    return Record.from_json({**provenance, "title": document.title, "abstract": document.abstract})
