"""Draw recall curves as an SVG file: one panel a review, and first their mean."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np
from numpy.typing import NDArray

from screeners.evaluation import Result
from screeners.metrics import recall_curve

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_SHARES_READ = np.linspace(0, 1, 201)
_COLUMNS = 5
_WIDTH, _HEIGHT, _MARGIN, _LINE = 200, 150, 50, 18
_LONGEST_TITLE = 34


def recall_chart(results: Mapping[str, Sequence[Result]]) -> str:
    """`results` has the same reviews, in the same order, for each screener."""
    curves = np.array([[_resampled(result) for result in own] for own in results.values()])
    titles = ["Mean", *(result.review for result in next(iter(results.values())))]
    panels = [curves.mean(axis=1), *curves.transpose(1, 0, 2)]
    top = _LINE * (len(results) + 3)
    parts = [
        f'<text x="{_MARGIN}" y="{_LINE}">Includes found against records read. '
        "Dashed: a random order.</text>"
    ]
    for number, name in enumerate(results):
        place = f'x="{_MARGIN}" y="{_LINE * (number + 2)}"'
        parts.append(f'<text {place} fill="{_colour(number)}">― {escape(name)}</text>')
    for number, (title, panel) in enumerate(zip(titles, panels, strict=True)):
        row, column = divmod(number, _COLUMNS)
        x, y = _MARGIN + column * (_WIDTH + _MARGIN), top + row * (_HEIGHT + _MARGIN)
        parts.append(f'<g transform="translate({x} {y})">{_panel(title, panel)}</g>')
    width = _MARGIN + min(len(panels), _COLUMNS) * (_WIDTH + _MARGIN)
    height = top + -(-len(panels) // _COLUMNS) * (_HEIGHT + _MARGIN)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        'font-family="sans-serif" font-size="11">'
        f'<rect width="100%" height="100%" fill="white"/>{"".join(parts)}</svg>\n'
    )


def _colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def _resampled(result: Result) -> NDArray[np.float64]:
    recall = recall_curve(result.labels_in_order)
    return np.interp(_SHARES_READ, np.linspace(0, 1, len(recall)), recall)


def _panel(title: str, curves: NDArray[np.float64]) -> str:
    parts = [
        f'<text y="-6" font-weight="bold">{escape(title[:_LONGEST_TITLE])}</text>',
        f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="none" stroke="#888"/>',
        f'<path d="M0 {_HEIGHT}L{_WIDTH} 0" stroke="#bbb" stroke-dasharray="4"/>',
    ]
    for share in (0, 0.5, 1):
        x, y = share * _WIDTH, (1 - share) * _HEIGHT + 4
        parts.append(f'<text x="{x}" y="{_HEIGHT + 14}" text-anchor="middle">{share:.0%}</text>')
        parts.append(f'<text x="-4" y="{y}" text-anchor="end">{share:.0%}</text>')
    for number, curve in enumerate(curves):
        places = zip(_SHARES_READ * _WIDTH, (1 - curve) * _HEIGHT, strict=True)
        points = " ".join(f"{x:.0f},{y:.1f}" for x, y in places)
        style = f'fill="none" stroke="{_colour(number)}" stroke-width="1.5"'
        parts.append(f'<polyline points="{points}" {style}/>')
    return "".join(parts)
