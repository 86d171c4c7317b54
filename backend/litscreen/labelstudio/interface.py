"""Find the text, the decision and the places for a suggestion in a config, whatever their names."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

from litscreen.labelstudio.config import named_tags, parse_config
from litscreen.records.record import Choice
from screeners.errors import ScreeningError
from screeners.interface import Document
from screeners.question import PICO_ELEMENTS

_NEGATED = r"\b(not|non|no|do not|don t) (be )?"
# The first match counts, so "not relevant" and "possibly relevant" come before "relevant".
_WORDINGS = [
    (Choice.DUPLICATE, r"^(a |is )?dup(licate)?\b"),
    (Choice.MAYBE, r"\b(maybe|unsure|uncertain|unclear|undecided|possibl|borderline|not sure)"),
    (
        Choice.EXCLUDE,
        rf"\b(exclu|irrelevant|reject|ineligible|discard)|{_NEGATED}(incl|relev|elig)",
    ),
    (Choice.INCLUDE, r"\b(inclu|relevant|accept|eligible|keep|retain)"),
]
_BARE_WORDINGS = [
    (Choice.EXCLUDE, r"^(no|n|out|out of scope|off topic|false|negative|0|drop)$"),
    (Choice.INCLUDE, r"^(yes|y|in|in scope|on topic|true|positive|1)$"),
]
_FIELD = re.compile(r"\$(\w+(?:\.\w+)*)")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@dataclass(frozen=True)
class Control:
    """A tag that takes a result, and the text that it is attached to."""

    name: str
    to_name: str


@dataclass(frozen=True)
class Interface:
    decision: Control
    choices: dict[str, Choice]
    """By the value that Label Studio stores."""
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
    if not text.startswith("{"):
        return {"question": text} if text else {}
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ScreeningError(
            f"The backend's extra parameters are not valid JSON: {error}"
        ) from None


def read_interface(label_config: str, extra_params: Mapping[str, Any]) -> Interface:
    root = parse_config(label_config)
    tags = named_tags(root)
    decision, choices = _find_decision(root, extra_params)
    title_field, abstract_field = _find_text(root, tags.get(decision.get("toName", "")))

    def highlighter(labels: set[str]) -> Control | None:
        """Offsets are only right in a Text tag that shows the abstract and nothing else."""
        for tag in root.iter("Labels"):
            text = tags.get(tag.get("toName", ""), Element(""))
            shows_abstract = text.tag == "Text" and text.get("value") == f"${abstract_field}"
            if shows_abstract and labels <= {label.get("value") for label in tag}:
                return _control(tag)
        return None

    suggestion = tags.get("suggestion", Element(""))
    return Interface(
        decision=_control(decision),
        choices=choices,
        title_field=title_field,
        abstract_field=abstract_field,
        suggestion=_control(suggestion) if suggestion.tag == "TextArea" else None,
        evidence=highlighter({"For", "Against"}),
        pico=highlighter({element.capitalize() for element in PICO_ELEMENTS}),
    )


def _control(tag: Element) -> Control:
    return Control(tag.get("name", ""), tag.get("toName", ""))


def _find_decision(root: Element, named: Mapping[str, Any]) -> tuple[Element, dict[str, Choice]]:
    """Include/exclude wording wins over yes/no, which may answer any other question."""
    for wordings in (_WORDINGS, _WORDINGS + _BARE_WORDINGS):
        found = [(tag, _meanings(tag, wordings, named)) for tag in root.iter("Choices")]
        found = [item for item in found if {Choice.INCLUDE, Choice.EXCLUDE} <= {*item[1].values()}]
        if len(found) > 1:
            names = ", ".join(tag.get("name", "") for tag, _ in found)
            wanted = named.get("decision", "decision")
            found = [item for item in found if item[0].get("name") == wanted]
            if not found:
                raise ScreeningError(
                    f"Several choices could be the screening decision ({names}). Name one in "
                    'the backend\'s extra parameters, as in {"decision": "its name"}.'
                )
        if found:
            return found[0]
    raise ScreeningError(
        "The labeling interface has no Choices tag with an include and an exclude option. "
        "If they have other names, give those in the backend's extra parameters, as in "
        '{"include": "Ja", "exclude": "Nein"}.'
    )


def _meanings(
    tag: Element, wordings: list[tuple[Choice, str]], named: Mapping[str, Any]
) -> dict[str, Choice]:
    meanings = {}
    for option in tag.iter("Choice"):
        value = option.get("value", "")
        words = " ".join(re.findall(r"[^\W_]+", value.lower()))
        candidates = [choice for choice in Choice if named.get(choice.value) == value]
        candidates += [choice for choice, pattern in wordings if re.search(pattern, words)]
        if candidates:
            meanings[option.get("alias") or value] = candidates[0]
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
