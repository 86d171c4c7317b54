"""Find the text, the decision and the places for a suggestion in a config, whatever their names."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

from litscreen.labelstudio.config import labels_on, named_tags, parse_config
from litscreen.labelstudio.meanings import answers_in, plain_meaning
from litscreen.labelstudio.question import from_attribute
from litscreen.records.record import Choice
from screeners.errors import ScreeningError
from screeners.interface import Document
from screeners.question import PICO_ELEMENTS

_EXAMPLE = '{"mode": "blind"}'
_FIELD = re.compile(r"\$(\w+(?:\.\w+)*)")
_MEANT_AS_JSON = re.compile(r"""[{\[]|["']\w+["']\s*:|[a-z_]+\s*[:=]\s*\S+$""")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@dataclass(frozen=True)
class Control:
    """A tag that takes a result, and the text that it is attached to."""

    name: str
    to_name: str


@dataclass(frozen=True)
class Interface:
    decision: Control
    choices: dict[str, Choice | None]
    """By the value that Label Studio stores. None where the meaning is in doubt."""
    reasons: tuple[str, ...]
    title_field: str
    abstract_field: str
    suggestion: Control | None
    evidence: Control | None
    pico: Control | None

    def value_of(self, choice: Choice) -> str | None:
        return next((value for value, known in self.choices.items() if known == choice), None)

    def document(self, data: Mapping[str, Any]) -> Document:
        return Document(_text_at(data, self.title_field), _text_at(data, self.abstract_field))


def read_extra_params(stored: Any) -> dict[str, Any]:
    """The settings page stores text, the API any JSON. Text that is not JSON is the question."""
    if not isinstance(stored, str):
        return stored if isinstance(stored, dict) else {}
    text = stored.strip()
    if not _MEANT_AS_JSON.match(text):
        return {"question": text} if text else {}
    try:
        return dict(json.loads(text).items())
    except (ValueError, RecursionError, AttributeError) as error:
        raise ScreeningError(
            f"The backend's extra parameters are not valid JSON, as in {_EXAMPLE}: {error}"
        ) from None


def read_interface(
    label_config: str, extra_params: Mapping[str, Any], answers: Mapping[str, str] | None = None
) -> Interface:
    """`answers` say what choices mean, and outrank the extra parameters."""
    root = parse_config(label_config)
    tags = named_tags(root)
    decision, choices = _find_decision(
        root, extra_params.get("decision"), {**answers_in(extra_params), **(answers or {})}
    )
    title_field, abstract_field = _find_text(root, tags.get(decision.get("toName", "")))

    def highlighter(labels: set[str]) -> Control | None:
        tag = labels_on(root, abstract_field, labels)
        return None if tag is None else _control(tag)

    suggestion = tags.get("suggestion", Element(""))
    return Interface(
        decision=_control(decision),
        choices=choices,
        reasons=tuple(
            from_attribute(option.get("value", ""))
            for name, tag in tags.items()
            if "reason" in name and tag is not decision
            for option in tag.iter("Choice")
        ),
        title_field=title_field,
        abstract_field=abstract_field,
        suggestion=_control(suggestion) if suggestion.tag == "TextArea" else None,
        evidence=highlighter({"For", "Against"}),
        pico=highlighter({element.capitalize() for element in PICO_ELEMENTS}),
    )


def _control(tag: Element) -> Control:
    return Control(tag.get("name", ""), tag.get("toName", ""))


def _find_decision(
    root: Element, named: Any, answers: Mapping[str, str]
) -> tuple[Element, dict[str, Choice | None]]:
    """Include/exclude wording wins over yes/no, and a tag with both sides over one with one."""
    tags = list(root.iter("Choices"))
    tags = [tag for tag in tags if tag.get("name") == named] or tags
    for sides, bare in ((2, False), (2, True), (1, False)):
        found = [
            tag
            for tag in tags
            if len({Choice.INCLUDE, Choice.EXCLUDE} & {*_meanings(tag, answers, bare).values()})
            >= sides
        ]
        names = ", ".join(tag.get("name", "") for tag in found)
        found = [tag for tag in found if tag.get("name") == "decision"] or found
        if len(found) > 1:
            raise ScreeningError(
                f"Several choices could be the screening decision ({names}). Name one in "
                'the backend\'s extra parameters, as in {"decision": "its name"}.'
            )
        if found:
            return found[0], _meanings(found[0], answers, bare)
    raise ScreeningError(
        "The labeling interface has no Choices tag with an include or an exclude option. "
        "If they have other names, give those in the backend's extra parameters, as in "
        '{"include": "Ja", "exclude": "Nein"}, or to `litscreen connect` as --choice Ja=include.'
    )


def _meanings(tag: Element, answers: Mapping[str, str], bare: bool) -> dict[str, Choice | None]:
    meanings = {}
    for option in tag.iter("Choice"):
        wording = option.get("value", "")
        stored = option.get("alias") or wording
        answer = answers.get(stored) or answers.get(wording)
        meanings[stored] = Choice(answer) if answer else plain_meaning(wording, bare)
    return meanings


def _find_text(root: Element, decided_on: Element | None) -> tuple[str, str]:
    def shown(*kinds: str) -> list[str]:
        tags = (tag for tag in root.iter() if tag.tag in kinds)
        return [name for tag in tags for name in _FIELD.findall(tag.get("value", ""))]

    def called(word: str) -> list[str]:
        return [name for name in shown("Text", "HyperText", "Header") if word in name.lower()]

    attached = _FIELD.findall(decided_on.get("value", "")) if decided_on is not None else []
    texts = shown("Text", "HyperText")
    candidates = [*called("abstract"), *(name for name in attached[::-1] if name in texts), *texts]
    if not candidates:
        raise ScreeningError("The labeling interface shows no text field, such as $abstract.")
    abstract = next((name for name in candidates if name not in called("title")), candidates[0])
    titles = [*called("title"), *shown("Header"), *texts, "title"]
    return next((name for name in titles if name != abstract), ""), abstract


def _text_at(data: Mapping[str, Any], path: str) -> str:
    value: Any = data.get(path)
    if value is None and "." in path:
        value = data
        for step in path.split("."):
            value = value.get(step) if isinstance(value, dict) else None
    # One character for one, so that offsets still fit the text that Label Studio shows.
    return "" if value is None else storable(str(value))


def storable(text: str) -> str:
    return _UNSTORABLE.sub(" ", text)
