"""The PRISMA 2020 flow diagram as SVG, after the template of Page et al. (2021), CC BY 4.0."""

import textwrap
from dataclasses import dataclass

from markupsafe import Markup

from litscreen.report.rendering import templates
from litscreen.review.prisma import Prisma
from litscreen.text import count

LINE, PADDING, GAP, TOP = 18, 13, 32, 62
_BOX_CHARACTERS, _NOTE_CHARACTERS = 44, 124
_BLANK = "(n\u00a0=\u00a0\u00a0\u00a0\u00a0\u00a0\u00a0)"
Boxes = list[tuple[list[str], list[str]]]

OTHER_METHODS = (
    "Records from other methods were screened with the rest. One that a database or register also "
    "gave is a duplicate on the right."
)


@dataclass(frozen=True)
class Line:
    text: str
    indented: bool


@dataclass(frozen=True)
class Row:
    """In each column a box of the main flow, and the box of what leaves the flow there."""

    top: int
    columns: list[tuple[list[Line], list[Line]]]

    @property
    def height(self) -> int:
        return max(2, *(len(box) for boxes in self.columns for box in boxes)) * LINE + 2 * PADDING

    @property
    def bottom(self) -> int:
        return self.top + self.height


def prisma_svg(counts: Prisma) -> Markup:
    rows: list[Row] = []
    columns = [_boxes(column, counts) for column in counts.columns or [counts]]
    for boxes in zip(*columns, strict=True):
        top = rows[-1].bottom + GAP if rows else TOP
        rows.append(Row(top, [(_lines(main), _lines(aside)) for main, aside in boxes]))
    width = _NOTE_CHARACTERS * len(columns)
    notes = [line for note in _notes(counts) for line in textwrap.wrap(note, width)]
    template = templates.get_template("prisma.svg")
    return Markup(template.render(rows=rows, notes=notes, line_height=LINE, blank=_BLANK))


def _boxes(counts: Prisma, whole: Prisma) -> Boxes:
    identified = [
        f"Records identified {_n(counts.identified)} from:",
        *_sources(counts),
    ]
    removed = [
        "Records removed before screening:",
        f"Duplicate records removed {_n(counts.duplicates)}",
        f"Records marked as ineligible by automation tools* {_n(counts.ineligible_by_automation)}",
        f"Records removed for other reasons {_n(counts.removed_otherwise)}",
    ]
    pending = (
        [f"Records to be screened {_n(counts.screened + counts.pending)}"],
        [f"Records not yet decided {_n(counts.pending)}"],
    )
    return [
        (identified, removed),
        *([pending] if whole.pending else []),
        (
            [f"Records screened {_n(counts.screened)}"],
            [f"Records excluded** {_n(counts.excluded)}"],
        ),
        *_full_text_boxes(counts, whole),
    ]


def _full_text_boxes(counts: Prisma, whole: Prisma) -> Boxes:
    flow, sought = counts.full_text, [f"Reports sought for retrieval {_n(counts.sought)}"]
    if flow is None or whole.full_text is None:
        return [
            (sought, [f"Reports not retrieved {_BLANK}"]),
            ([f"Reports assessed for eligibility {_BLANK}"], [f"Reports excluded {_BLANK}"]),
            ([f"Studies included in review {_BLANK}", f"Reports of included studies {_BLANK}"], []),
        ]
    left = [f"Reports not retrieved {_n(flow.not_retrieved)}"]
    left += [f"Reports not yet decided {_n(flow.pending)}"] if flow.pending else []
    excluded = f"Reports excluded {_n(flow.assessed - flow.included)}{':' if flow.excluded else ''}"
    reasons = [f"{reason} {_n(number)}" for reason, number in flow.excluded.items()]
    included = [
        f"Studies included in review {_n(whole.studies or 0)}",
        f"Reports of included studies {_n(whole.full_text.included)}",
    ]
    return [
        (sought, left),
        ([f"Reports assessed for eligibility {_n(flow.assessed)}"], [excluded, *reasons]),
        (included, []),
    ]


def _sources(counts: Prisma) -> list[str]:
    """Under the template's two headings, if there are registers."""
    groups: dict[str, dict[str, int]] = {"Databases": {}, "Registers": {}}
    for name, records in counts.sources.items():
        groups["Registers" if name in counts.registers else "Databases"][name] = records
    lines = []
    for heading, sources in groups.items():
        mark = "\u2013\u00a0" if groups["Registers"] else ""
        lines += [f"{heading} {_n(sum(sources.values()))}"] if mark else []
        lines += [f"{mark}{name} {_n(records)}" for name, records in sources.items()]
    return lines


def _notes(counts: Prisma) -> list[str]:
    by_people = "** All were excluded by people."
    if counts.imported:
        by_people = (
            "** None was excluded by litscreen. The records screened include "
            f"{count(counts.imported, 'decision')} imported from earlier screening or "
            "made on key papers."
        )
    return [
        "* Records left unread when screening stopped. No person decided them: they were "
        "left out on the ranking alone.",
        by_people,
        *([OTHER_METHODS] if counts.columns else []),
        f"{'' if counts.full_text else 'Empty boxes belong to full-text screening. '}"
        "Layout after PRISMA 2020 (Page et al., doi:10.1136/bmj.n71).",
    ]


def _n(number: int) -> str:
    return f"(n\u00a0=\u00a0{number:,})"


def _lines(items: list[str]) -> list[Line]:
    return [
        Line(text, indented=position > 0 and not item.startswith("Reports "))
        for position, item in enumerate(items)
        for text in textwrap.wrap(item, _BOX_CHARACTERS)
    ]
