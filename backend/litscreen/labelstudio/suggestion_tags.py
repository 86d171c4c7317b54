"""The tags that give an admin's own interface a place for the score, reason and highlights."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element

from litscreen.labelstudio.config import (
    fitted_labels,
    named_tags,
    parse_config,
    serialize,
    shipped_config,
    texts_showing,
)
from litscreen.labelstudio.interface import Interface

_ADDED = ("litscreen-suggestion", "litscreen-evidence")


@dataclass(frozen=True)
class MissingTags:
    shows: str
    """What they would show, in words."""
    code: str


def missing_tags(label_config: str, interface: Interface) -> MissingTags | None:
    """None if the interface has them all, or cannot take those that it lacks."""
    parts = _parts(parse_config(label_config), interface)
    code = "\n".join(map(serialize, parts.values()))
    return MissingTags(", or ".join(parts), code) if parts else None


def with_suggestion_tags(label_config: str, interface: Interface) -> str:
    """The score goes above the abstract. Labels go last, where they take no choice's number key."""
    root = parse_config(label_config)
    shown = texts_showing(root, interface.abstract_field) or [interface.decision.to_name]
    abstract = named_tags(root).get(shown[0])
    for part in _parts(root, interface).values():
        parent = next((view for view in root.iter("View") if abstract in list(view)), None)
        if part.find("TextArea") is not None and parent is not None and abstract is not None:
            parent.insert(list(parent).index(abstract), part)
        else:
            root.append(part)
    return serialize(root)


def without_added_tags(label_config: str) -> str:
    """Less the tags above and the PICO labels."""
    root, pico = parse_config(label_config), parse_config(shipped_config("parts/pico"))

    def is_added(tag: Element) -> bool:
        colours = [[label.get("background") for label in each] for each in (tag, pico)]
        is_pico = tag.get("name", "").startswith("pico") and colours[0] == colours[1]
        return is_pico or tag.get("className") in _ADDED

    added = [(parent, tag) for parent in root.iter() for tag in parent if is_added(tag)]
    for parent, tag in added:
        parent.remove(tag)
    return serialize(root) if added else label_config


def _parts(root: Element, interface: Interface) -> dict[str, Element]:
    parts = {}
    if "suggestion" not in named_tags(root):
        part = parse_config(shipped_config("parts/suggestion"))
        next(part.iter("TextArea")).set("toName", interface.decision.to_name)
        parts["the score and its reason"] = part
    labels = fitted_labels(root, interface.abstract_field, "evidence")
    if not interface.evidence and labels is not None:
        parts["the highlights"] = labels
    return parts
