"""Write litscreen's own label config, and read the review question back out of any config."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from screeners.errors import ScreeningError
from screeners.question import PICO_ELEMENTS, Pico, Question

NO_CRITERIA = "None given."
PART_PLACES = {"final": "note", "pico": "legend"}
"""Optional part -> the class of the view that it goes into."""
LONGEST_QUESTION = 20_000

# Label Studio reads "$word" as a field, however it is escaped. Invisible joiners prevent that.
_PLAIN_DOLLAR = "\u2060$\u2060"
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_CAPTION = re.compile(rf"\s*((review|research) )?(question|{'|'.join(PICO_ELEMENTS)})\s*:\s*", re.I)
_PACKAGE = Path(__file__).parents[1]
# A wheel carries the interfaces inside the package; a checkout has them at its root.
_INTERFACES = next(
    folder
    for folder in (_PACKAGE / "label_config", _PACKAGE.parents[1] / "label_config")
    if folder.is_dir()
)


def parse_config(label_config: str) -> Element:
    try:
        return fromstring(label_config, forbid_dtd=True)
    except (ParseError, DefusedXmlException, UnicodeError) as error:
        raise ScreeningError(f"The labeling interface is not valid XML: {error}") from None


def render_config(question: Question) -> str:
    if len(question.text) + len(question.criteria) > LONGEST_QUESTION:
        raise ScreeningError(
            f"The question and criteria together may have {LONGEST_QUESTION:,} characters."
        )
    root = parse_config((_INTERFACES / "screening.xml").read_text(encoding="utf-8"))
    tags = named_tags(root)
    tags["question"].set("value", _as_text(f"Review question: {question.text.strip()}"))
    tags["criteria"].set("value", _as_text(question.criteria.strip() or NO_CRITERIA))
    for element in PICO_ELEMENTS:
        if text := getattr(question.pico, element).strip():
            value = _as_text(f"{element.capitalize()}: {text}")
            SubElement(_view(root, "criteria"), "Text", name=element, value=value)
    return _serialize(root)


def with_part(label_config: str, part: str, abstract_tag: str = "abstract") -> str:
    """The config with one of `PART_PLACES` added, unless it is there."""
    root = parse_config(label_config)
    if part in named_tags(root):
        return label_config
    tag = parse_config((_INTERFACES / "parts" / f"{part}.xml").read_text(encoding="utf-8"))
    tag.set("toName", abstract_tag)
    _view(root, PART_PLACES[part]).append(tag)
    return _serialize(root)


def find_question(label_config: str, extra_params: Mapping[str, Any]) -> Question | None:
    """The backend's extra parameters win; then tags by name; then the longest fixed text."""
    fixed = [
        tag
        for tag in parse_config(label_config).iter()
        if tag.tag in ("Text", "Header", "HyperText") and _fixed_text(tag)
    ]
    by_name = {tag.get("name", "").lower(): _fixed_text(tag) for tag in fixed}

    def given(name: str) -> str:
        if isinstance(value := extra_params.get(name), str) and value.strip():
            return _NOT_XML.sub(" ", value).strip()
        return next((text for tag, text in by_name.items() if name in tag), "")

    criteria = given("criteria")
    pico = Pico(*(given(element) for element in PICO_ELEMENTS))
    others = [tag for tag in fixed if _fixed_text(tag) not in (criteria, *vars(pico).values())]
    captioned = [tag for tag in others if _CAPTION.match(tag.get("value", ""))]
    sentences = [_fixed_text(tag) for tag in others if len(_fixed_text(tag).split()) >= 4]
    text = given("question") or next(map(_fixed_text, captioned), "")
    text = text or max(sentences, key=len, default="")
    if not text:
        return None
    criteria = "" if criteria == NO_CRITERIA else criteria
    return Question(text[:LONGEST_QUESTION], criteria[:LONGEST_QUESTION], pico)


def named_tags(root: Element) -> dict[str, Element]:
    return {tag.attrib["name"]: tag for tag in root.iter() if "name" in tag.attrib}


def _view(root: Element, class_name: str) -> Element:
    return next((view for view in root.iter("View") if view.get("className") == class_name), root)


def _as_text(text: str) -> str:
    return _NOT_XML.sub(" ", text).replace("$", _PLAIN_DOLLAR)


def _fixed_text(tag: Element) -> str:
    value = tag.get("value") or "".join(tag.itertext())
    if re.search(r"\$\w", value):
        return ""
    caption = _CAPTION.match(value)
    return value[caption.end() if caption else 0 :].replace(_PLAIN_DOLLAR, "$").strip()


def _serialize(root: Element) -> str:
    indent(root)
    return tostring(root, encoding="unicode")
