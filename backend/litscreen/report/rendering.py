"""The templates that the report and the status page share. Every value is escaped."""

import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from litscreen.report.differences import differences
from litscreen.report.rereading import how_chosen
from litscreen.review import wording
from litscreen.review.decisions import Decision
from litscreen.text import count

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _printable(value: Any) -> Any:
    """One control character in a file's name would make the whole SVG unreadable."""
    return _NOT_XML.sub("\ufffd", value) if type(value) is str else value


loader = PackageLoader("litscreen.report")
templates = Environment(
    loader=loader,
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_printable,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals.update(Decision=Decision, differences=differences, how_chosen=how_chosen)
templates.filters.update(
    number="{:,}".format,
    count=count,
    percent=wording.percent,
    p_text=wording.p_text,
    kappa_band=wording.kappa_band,
    kappa_text=wording.kappa_text,
    way_of_screening=wording.way_of_screening,
    rule_name=wording.rule_name,
    target_text=wording.target_text,
    estimate_text=wording.estimate_text,
    day=wording.day,
    moment=wording.moment,
)
