"""The review question as a label config or a backend's extra parameters state it."""

import re
from collections.abc import Collection, Mapping
from dataclasses import asdict
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from litscreen.labelstudio.config import parse_config, serialize, shipped_config, view_of
from screeners.errors import ScreeningError
from screeners.question import PICO_ELEMENTS, Pico, Question

PARTS = ("question", "criteria", *PICO_ELEMENTS)
NO_CRITERIA = "None given."
LONGEST_QUESTION = 20_000
Parts = dict[str, str]
"""Some of `PARTS`, each with its text."""

# Label Studio reads "$word" as a field, however it is escaped. Invisible joiners prevent that.
_PLAIN_DOLLAR = "\u2060$\u2060"
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_CAPTION = re.compile(rf"\s*((review|research) )?(question|{'|'.join(PICO_ELEMENTS)})\s*:\s*", re.I)
_FIELD = re.compile(r"\$\w")
_ONLY_A_FIELD = re.compile(r"\$[\w.]*")
_SAVED_VISUALLY = re.compile(r"\$(?!(question|criteria)\b)\S+\s(?!.*\$\w)", re.DOTALL)
"""The Visual tab takes each text for a field's name, so it puts "$" before one that it saves."""
_CRITERIA_TAG = re.compile(r'<Text name="criteria" value="[^"]*"')
_ANCHOR = 12


def parts_of(question: Question | None) -> Parts:
    if question is None:
        return {}
    return {"question": question.text, "criteria": question.criteria, **asdict(question.pico)}


def question_of(parts: Mapping[str, str]) -> Question | None:
    text, criteria, *pico = (
        _NOT_XML.sub(" ", parts.get(part, "")).strip()[:LONGEST_QUESTION] for part in PARTS
    )
    return Question(text, criteria, Pico(*pico)) if text else None


def as_attribute(text: str) -> str:
    """So that Label Studio shows it as it is."""
    return _NOT_XML.sub(" ", text).replace("$", _PLAIN_DOLLAR)


def from_attribute(value: str) -> str:
    return value.replace(_PLAIN_DOLLAR, "$")


def check_length(question: Question) -> None:
    if len(question.text) + len(question.criteria) > LONGEST_QUESTION:
        raise ScreeningError(
            f"The question and criteria together may have {LONGEST_QUESTION:,} characters."
        )


def render_config(question: Question) -> str:
    """litscreen's own interface."""
    check_length(question)
    return with_question(shipped_config("screening"), question)


def find_question(label_config: str, extra_params: Mapping[str, Any]) -> Question | None:
    return question_of(Statement(label_config).parts | stated_in_params(extra_params))


def stated_in_params(extra_params: Mapping[str, Any]) -> Parts:
    given = {part: extra_params.get(part) for part in PARTS}
    return {part: text for part, text in given.items() if isinstance(text, str) and text.strip()}


def with_question(label_config: str, question: Question) -> str:
    """The config, showing this question in whatever places it has for one."""
    statement = Statement(label_config, any_text=True)
    root, places = statement.root, statement.places
    is_changed, aside = statement.has_typed_lines, view_of(root, "criteria")
    for part, text in parts_of(question).items():
        text = text.strip() or (NO_CRITERIA if part == "criteria" else "")
        if part not in places and part in PICO_ELEMENTS and text and aside is not None:
            places[part] = SubElement(aside, "Text", name=part, value=f"{part.capitalize()}: ")
        if (tag := places.get(part)) is not None:
            caption = _CAPTION.match(_value(tag).removeprefix("$"))
            value = (caption[0] if caption and part != "criteria" else "") + as_attribute(text)
            if value.strip() != _value(tag).strip():
                tag.set("value", value)
                tag.text, is_changed = None, True
    return serialize(root) if is_changed else label_config


def shown_wrongly(label_config: str, question: Question | None) -> str:
    """What is amiss, if the interface shows another question than this one."""
    statement, parts = Statement(label_config), parts_of(question)
    if statement.is_garbled:
        return 'The interface shows "undefined" in the question or criteria, because of a $ sign.'
    if any(
        statement.parts[part].split() != parts.get(part, "").split() for part in statement.places
    ):
        return "The interface shows another question or other criteria than the model ranks by."
    return ""


class Statement:
    """What a label config says of the question, and in which tags."""

    def __init__(
        self, label_config: str, before: "Statement | None" = None, any_text: bool = False
    ) -> None:
        """A tag that held text `before` still does, whatever "$" has come into it. With
        `any_text`, so do all those of litscreen's own interface."""
        # XML reads a line break that was typed into an attribute as a space.
        kept = _CRITERIA_TAG.sub(lambda m: re.sub(r" *\r?\n *", "&#10;", m[0]), label_config)
        self.root, self.has_typed_lines = parse_config(kept), kept != label_config
        textual = {tag.get("name", "") for tag in before.places.values()} if before else set()
        if any_text and view_of(self.root, "screening") is not None:
            textual.update(PARTS)
        tags = [tag for tag in self.root.iter() if _holds_text(tag, textual - {""})]
        self.places: dict[str, Element] = _places(tags)
        self.parts: Parts = {}
        self.unusable = [
            p for p, tag in self.places.items() if _ONLY_A_FIELD.fullmatch(_value(tag))
        ]
        """The parts whose text was replaced by a field."""
        for part, tag in self.places.items():
            earlier = before.parts.get(part, "") if before else ""
            text = earlier if part in self.unusable else _text(tag)
            text = _with_line_breaks(text, earlier) if _value(tag).startswith("$") else text
            self.parts[part] = "" if text == NO_CRITERIA else text
        if "question" not in self.places:
            others = (_text(tag) for tag in tags if tag not in self.places.values())
            sentences = (text for text in others if len(text.split()) >= 4)
            self.parts["question"] = max(sentences, key=len, default="")

    @property
    def is_garbled(self) -> bool:
        """Reviewers read "undefined" in place of some of it."""
        return any(_FIELD.search(_value(tag)) for tag in self.places.values())


def _holds_text(tag: Element, textual: Collection[str]) -> bool:
    if tag.tag not in ("Text", "Header", "HyperText") or not _value(tag).strip():
        return False
    name = tag.get("name", "")
    if not _FIELD.search(_value(tag)) or (name in textual and _value(tag) != f"${name}"):
        return True
    return any(part in name.lower() for part in PARTS) and bool(_SAVED_VISUALLY.match(_value(tag)))


def _places(tags: list[Element]) -> dict[str, Element]:
    """Tags by their names; the question also by its caption."""
    places: dict[str, Element] = {}
    for part in PARTS:
        named = (tag for tag in tags if part in tag.get("name", "").lower())
        if (tag := next((t for t in named if t not in places.values()), None)) is not None:
            places[part] = tag
    for tag in tags:
        caption = _CAPTION.match(_value(tag))
        if caption and caption[3].lower() == "question" and tag not in places.values():
            places.setdefault("question", tag)
    return places


def _value(tag: Element) -> str:
    return tag.get("value") or "".join(tag.itertext())


def _text(tag: Element) -> str:
    value = _value(tag).removeprefix("$")
    caption = _CAPTION.match(value) if "criteria" not in tag.get("name", "") else None
    return from_attribute(value[caption.end() if caption else 0 :]).strip()


def _with_line_breaks(text: str, earlier: str) -> str:
    """The Visual tab's box has one line. Breaks go back where the earlier lines began or ended."""
    if "\n" in text:
        return text
    lines, done = re.findall(r"[^\n]+\n*", earlier), ""
    for line, following in pairwise(lines):
        end, start = line.rstrip("\n")[-_ANCHOR:], following.rstrip("\n")[:_ANCHOR]
        for sought, offset in ((end + start, len(end)), (start, 0), (end, len(end))):
            if (found := text.find(sought, 0 if offset else 1)) >= 0:
                done += text[: found + offset] + "\n" * line.count("\n")
                text = text[found + offset :]
                break
    return (done + text).strip()
