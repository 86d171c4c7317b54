"""The reasons for exclusion that an interface offers."""

from collections.abc import Sequence
from string import ascii_lowercase
from xml.etree.ElementTree import Element, SubElement

from litscreen.labelstudio.config import named_tags, parse_config, serialize, shipped_config
from litscreen.labelstudio.interface import read_interface
from litscreen.labelstudio.question import as_attribute, from_attribute
from litscreen.text import checked_lines
from screeners.errors import ScreeningError

MOST_REASONS, LONGEST_REASON = 30, 100
KEYS = (*"123456789", *(f"shift+{letter}" for letter in ascii_lowercase))
"""Left without one, a reason would get a plain letter from Label Studio, such as that of Submit."""


def usual_reasons() -> tuple[str, ...]:
    return read_interface(shipped_config("screening"), {}).reasons


def checked_reasons(reasons: Sequence[str]) -> tuple[str, ...]:
    """Without blanks and repeats."""
    if isinstance(reasons, str):
        raise ScreeningError("Give the reasons for exclusion as a list.")
    tidy = (from_attribute(as_attribute(from_attribute(reason))) for reason in reasons)
    return checked_lines(tidy, "reason", "reasons for exclusion", MOST_REASONS, LONGEST_REASON)


def offered_reasons(label_config: str) -> tuple[str, ...] | None:
    """None unless the interface has one plain list of them, which can be rewritten."""
    tag = _list_in(parse_config(label_config))
    return None if tag is None else tuple(from_attribute(c.get("value", "")) for c in tag)


def with_reasons(label_config: str, reasons: Sequence[str]) -> str:
    reasons, root = checked_reasons(reasons), parse_config(label_config)
    if reasons == offered_reasons(label_config):
        return label_config
    if (tag := _list_in(root)) is None:
        raise ScreeningError(
            "This review's interface has no plain list of reasons. Edit them in Label Studio, "
            "under Settings > Labeling Interface."
        )
    last_tail, tag[:] = tag[-1].tail, []
    taken = {other.get("hotkey") for other in root.iter()}
    keys = (key for key in KEYS if key not in taken)
    for reason in reasons:
        choice = SubElement(tag, "Choice", value=as_attribute(reason))
        choice.attrib |= {"hotkey": key} if (key := next(keys, None)) else {}
        choice.tail = tag.text
    tag[-1].tail = last_tail
    return serialize(root)


def _list_in(root: Element) -> Element | None:
    lists = [t for name, t in named_tags(root).items() if "reason" in name and t.tag == "Choices"]
    if len(lists) != 1 or not len(lists[0]):
        return None
    is_plain = all(c.tag == "Choice" and not len(c) and not c.get("alias") for c in lists[0])
    return lists[0] if is_plain else None
