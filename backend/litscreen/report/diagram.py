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


@dataclass(frozen=True)
class Line:
    text: str
    indented: bool


@dataclass(frozen=True)
class Row:
    """A box of the main flow, and the box of what leaves the flow there."""

    top: int
    main: list[Line]
    aside: list[Line]

    @property
    def height(self) -> int:
        return max(len(self.main), len(self.aside), 2) * LINE + 2 * PADDING

    @property
    def bottom(self) -> int:
        return self.top + self.height


def prisma_svg(counts: Prisma) -> Markup:
    rows: list[Row] = []
    for main, aside in _boxes(counts):
        top = rows[-1].bottom + GAP if rows else TOP
        rows.append(Row(top, _lines(main), _lines(aside)))
    notes = [line for note in _notes(counts) for line in textwrap.wrap(note, _NOTE_CHARACTERS)]
    template = templates.get_template("prisma.svg")
    return Markup(template.render(rows=rows, notes=notes, line_height=LINE, blank=_BLANK))


def _boxes(counts: Prisma) -> list[tuple[list[str], list[str]]]:
    identified = [
        f"Records identified {_n(counts.identified)} from:",
        *(f"{file} {_n(records)}" for file, records in counts.sources.items()),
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
        *([pending] if counts.pending else []),
        (
            [f"Records screened {_n(counts.screened)}"],
            [f"Records excluded** {_n(counts.excluded)}"],
        ),
        (
            [f"Reports sought for retrieval {_n(counts.sought)}"],
            [f"Reports not retrieved {_BLANK}"],
        ),
        ([f"Reports assessed for eligibility {_BLANK}"], [f"Reports excluded {_BLANK}"]),
        ([f"Studies included in review {_BLANK}"], []),
    ]


def _notes(counts: Prisma) -> list[str]:
    by_people = "** All were excluded by people."
    if counts.imported:
        by_people = (
            "** None was excluded by litscreen. The records screened include "
            f"{count(counts.imported, 'decision')} imported from earlier screening."
        )
    return [
        "* Records left unread when screening stopped. No person decided them: they were "
        "left out on the ranking alone.",
        by_people,
        "Empty boxes belong to full-text screening. "
        "Layout after PRISMA 2020 (Page et al., doi:10.1136/bmj.n71).",
    ]


def _n(number: int) -> str:
    return f"(n\u00a0=\u00a0{number:,})"


def _lines(items: list[str]) -> list[Line]:
    return [
        Line(text, indented=position > 0)
        for position, item in enumerate(items)
        for text in textwrap.wrap(item, _BOX_CHARACTERS)
    ]
