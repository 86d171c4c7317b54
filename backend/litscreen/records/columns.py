"""What tables and JSON objects call the fields. Their own names choose the vocabulary."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from litscreen.records.vocabulary import OVID, WEB_OF_SCIENCE, Vocabulary, fold

_LONGEST_NAME = 60

TABLE = Vocabulary(
    {
        "id": "id|record id|key|central id|lens id|eid|ut (unique wos id)|ut (unique id)|"
        "covidence #|nct number",
        "title": "title|article title|document title|primary title|title primary|item title|"
        "study title|public title|brief title|scientific title|paper title|titles|display name|"
        "ti|t1|titel|titre|título|titulo|titolo|title-题名|题名|篇名|标题|"
        "article title - scielo|article title - chinese|article title - russian",
        "abstract": "abstract|abstract note|notes abstract|abstracts|abstract text|brief summary|"
        "summary|ab|n2|zusammenfassung|résumé|resumen|resumo|samenvatting|"
        "summary-摘要|摘要|abstract - foreign|abstract - korean|abstract - english transliteration",
        "authors": "authors|author|author names|authors, primary|first authors|author full names|"
        "authorships raw author name|contributors|au|a1|autoren|auteurs|autores|"
        "authorships author display name|author-作者|作者",
        "year": "year|publication year|published year|pub year|year published|py|yr|"
        "publication date|pub date|date published|date of publication|date|jahr|année|año|"
        "year-年",
        "journal": "journal|journal title|journal name|source title|publication title|"
        "journal/book|periodical full|secondary title|publication|pub title|"
        "primary location source display name|source display name|source|jn|so|"
        "source-文献来源",
        "volume": "volume|biblio volume|journal volume",
        "issue": "issue|issue number|biblio issue|journal issue",
        "pages": "pages|page|page start|start page|first page|biblio first page",
        "last_page": "page end|end page|last page|biblio last page",
        "doi": "doi|item doi|digital object identifier",
        "type": "type|item type|document type|publication type|reference type|type of reference",
        "keywords": "keywords|author keywords|index keywords|manual tags",
        "notes": "notes|note",
        "url": "url|link|plink|article url",
        "issn": "issn",
        "language": "language",
        "publisher": "publisher",
        "pmid": "pmid|pubmed id|medline pmid|ids pmid",
        "label": "label",
    },
    exact=False,
)


REGISTRY = TABLE.extended(
    {
        "id": "trial id|main id",
        "authors": "primary sponsor|sponsor|sponsor/collaborators",
        "year": "date registration3|date registration|date of registration|first posted|start date",
        "journal": "source register",
        "url": "web address|study url",
    },
    sections=(
        *("Scientific title", "Condition", "Conditions", "Intervention", "Interventions"),
        *("Primary outcome", "Primary outcome measures", "Outcome measures", "Secondary outcome"),
        *("Study design", "Inclusion criteria", "Exclusion criteria"),
    ),
)
REGISTRY_ENTRIES = replace(REGISTRY, type="Trial registry record")
"""With a column that only a registry has. A sheet of papers may have a trial's id too."""
_TRIAL_IDS = ("trialid", "nctnumber")
_REGISTRY_ONLY = (
    *("publictitle", "scientifictitle", "briefsummary", "studyurl"),
    *("sponsorcollaborators", "recruitmentstatus"),
)
# In the Citation Style Language, "source" is the catalogue in which the item was found.
_CSL_JOURNAL = "container title|" + TABLE.names["journal"].replace("|source|", "|")
CSL = Vocabulary(TABLE.names | {"journal": _CSL_JOURNAL}, exact=False).extended(
    {"year": "issued", "issue": "number", "keywords": "keyword"}
)

_TELLING_NAMES = (
    ({"pt", "ti", "ut"}, WEB_OF_SCIENCE),
    ({"orn", "ti"}, OVID),
    ({"vn", "ti"}, OVID),
    *(({trial, name}, REGISTRY_ENTRIES) for trial in _TRIAL_IDS for name in _REGISTRY_ONLY),
    *(({trial}, REGISTRY) for trial in _TRIAL_IDS),
    ({"containertitle"}, CSL),
    ({"issued"}, CSL),
)


def table_vocabulary(names: Iterable[str]) -> Vocabulary:
    present = set(map(fold, names))
    return next((vocabulary for telling, vocabulary in _TELLING_NAMES if telling <= present), TABLE)


def header_score(cells: Iterable[Any]) -> int:
    """How many kinds of field a row names; 0 unless a title or an abstract is among them."""
    names = (cell for cell in cells if isinstance(cell, str) and 0 < len(cell) <= _LONGEST_NAME)
    kinds = {meaning[0] for name in names if (meaning := TABLE.meaning(name))}
    return len(kinds) if "title" in kinds or "abstract" in kinds else 0
