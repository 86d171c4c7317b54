"""The recall curve as SVG."""

import math

from markupsafe import Markup

from litscreen.report.rendering import templates
from litscreen.review.summary import Summary

WIDTH, HEIGHT = 680, 330
LEFT, RIGHT, TOP, BOTTOM = 58, 656, 26, 282


def curve_svg(summary: Summary) -> Markup:
    curve, verdict = summary.curve, summary.verdict
    found = len(curve.includes_at)
    estimate = verdict.evidence.estimate if verdict.evidence else None
    y_ticks = _ticks(max(4, found + (estimate.high if estimate else 0)), cover=True)
    records = max(curve.records, 1)

    def x(read: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * read / records, 1)

    def y(includes: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * includes / y_ticks[-1], 1)

    # Steps that fall on one position are drawn once, which keeps a large review's file small.
    steps = {x(read): y(includes) for includes, read in enumerate(curve.includes_at, 1)}
    path = "".join(f"H{left}V{top}" for left, top in steps.items())
    return Markup(
        templates.get_template("curve.svg").render(
            width=WIDTH,
            height=HEIGHT,
            curve=curve,
            found=found,
            estimate=estimate,
            to_go=verdict.records_to_go,
            path=f"M{x(0)} {y(0)}{path}H{x(curve.read)}",
            x=x,
            y=y,
            x_ticks=_ticks(records, cover=False),
            y_ticks=y_ticks,
        )
    )


def _ticks(highest: int, cover: bool) -> range:
    """Up to seven round numbers from zero. With `cover` the last is at least `highest`."""
    power = 10 ** max(0, math.floor(math.log10(highest / 6)))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 6 >= highest)
    return range(0, highest + (step if cover else 1), step)
