"""A record as a Label Studio task, and back. The task's `meta` keeps its provenance."""

from collections.abc import Mapping

from litscreen.labelstudio.annotations import imported_annotation
from litscreen.labelstudio.client import Json
from litscreen.labelstudio.interface import Interface
from litscreen.records.assembly import as_list
from litscreen.records.display import plain_text
from litscreen.records.record import Record, provenance_of, record_from
from litscreen.review.history import source_name

NO_ABSTRACT = "This record has no abstract. Decide from the title, or choose Maybe."
AUTHORS_SHOWN = 120
TABLE_COLUMNS = ("year", "source", "publication_type", "index_terms", "language")
_RIS_TYPES = {
    "JOUR": "Journal article",
    "BOOK": "Book",
    "CHAP": "Book chapter",
    "CONF": "Conference paper",
    "CPAPER": "Conference paper",
    "THES": "Thesis",
    "RPRT": "Report",
    "GEN": "Other",
}


def task_data(record: Record, interface: Interface) -> Json:
    authors = record.authors
    if len(authors) > AUTHORS_SHOWN:
        authors = authors[:AUTHORS_SHOWN].rsplit(" ", 1)[0] + " …"
    parts = (authors, record.journal, record.year, record.doi and f"doi:{record.doi}")
    texts = {interface.title_field: record.title, interface.abstract_field: record.abstract}
    return {
        **{field: text for field, text in texts.items() if field},
        "record_id": record.id,
        "citation": plain_text(" · ".join(part for part in parts if part)),
        "notice": notice_of(record),
    }


def table_data(record: Record, source_names: Mapping[str, str]) -> Json:
    """What people filter the table by. `source_names` are those of the log."""
    values = (
        record.year,
        source_of(record, source_names),
        _type_in_words(record.publication_type),
        record.keywords,
        "; ".join(as_list(record.fields.get("language"))),
    )
    return dict(zip(TABLE_COLUMNS, (plain_text(value) for value in values), strict=True))


def source_of(record: Record, source_names: Mapping[str, str]) -> str:
    return "; ".join(dict.fromkeys(source_name(each, source_names) for each in record.sources))


def _type_in_words(listed: str) -> str:
    return "; ".join(dict.fromkeys(_RIS_TYPES.get(kind, kind) for kind in listed.split("; ")))


def notice_of(record: Record) -> str:
    return "" if record.has_abstract else NO_ABSTRACT


def task_meta(record: Record) -> Json:
    return {"litscreen": provenance_of(record)}


def new_task(record: Record, interface: Interface, source_names: Mapping[str, str]) -> Json:
    return {
        "data": table_data(record, source_names) | task_data(record, interface),
        "meta": task_meta(record),
        "annotations": imported_annotations(record, interface),
    }


def imported_annotations(record: Record, interface: Interface) -> list[Json]:
    """An annotation keeps Label Studio from serving a record that was decided elsewhere."""
    annotation = record.imported and imported_annotation(record.imported, interface)
    return [annotation] if annotation else []


def record_of(task: Json, interface: Interface) -> Record:
    data = task["data"]
    document = interface.document(data)
    try:
        return record_from(document, task["meta"]["litscreen"])
    except (KeyError, TypeError, AttributeError):
        pass  # Someone else made this task.
    shown = (interface.title_field, interface.abstract_field, "notice")
    others = {name: value for name, value in data.items() if name not in shown}
    own_id = others.pop("record_id", None) or others.pop("id", None)
    known = {
        name: str(others.pop(name) or "")
        for name in ("authors", "year", "journal", "doi")
        if name in others
    }
    record_id = own_id if isinstance(own_id, str | int) else f"task-{task['id']}"
    return Record(record_id, document.title, document.abstract, fields=others, **known)  # type: ignore[arg-type]
