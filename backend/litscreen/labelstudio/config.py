"""Parse a label config, and add or remove the parts of it that are litscreen's."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from screeners.errors import ScreeningError

_NEVER = "retired"
_NEWEST_RULE = ".lsf-sidepanels__wrapper"
_PACKAGE = Path(__file__).parents[1]
# A wheel carries the interfaces inside the package; a checkout has them at its root.
_INTERFACES = next(
    folder
    for folder in (_PACKAGE / "label_config", _PACKAGE.parents[1] / "label_config")
    if folder.is_dir()
)


def shipped_config(name: str) -> str:
    """An empty Style tag stands for the styles that the companion projects share."""
    config, shared = (_INTERFACES / f"{name}.xml", _INTERFACES / "parts/companion.css")
    style = f"<Style>\n{shared.read_text(encoding='utf-8')}</Style>"
    return config.read_text(encoding="utf-8").replace("<Style/>", style)


def parse_config(label_config: str) -> Element:
    parser = DefusedXMLParser(target=TreeBuilder(insert_comments=True), forbid_dtd=True)
    try:
        parser.feed(label_config)
        return parser.close()
    except (ParseError, DefusedXmlException, UnicodeError) as error:
        raise ScreeningError(f"The labeling interface is not valid XML: {error}") from None


def serialize(root: Element) -> str:
    return tostring(root, encoding="unicode")


def named_tags(root: Element) -> dict[str, Element]:
    return {tag.attrib["name"]: tag for tag in root.iter() if "name" in tag.attrib}


def view_of(root: Element, class_name: str) -> Element | None:
    return next((view for view in root.iter("View") if view.get("className") == class_name), None)


def texts_showing(root: Element, field: str) -> list[str]:
    """Offsets are only right in a Text tag that shows the field and nothing else."""
    return [tag.get("name", "") for tag in root.iter("Text") if tag.get("value") == f"${field}"]


def labels_on(root: Element, field: str, labels: set[str]) -> Element | None:
    """The tag that can highlight the field with these labels."""
    texts = texts_showing(root, field)
    attached = (tag for tag in root.iter("Labels") if tag.get("toName") in texts)
    return next((tag for tag in attached if labels <= _values(tag)), None)


def pico_labels(root: Element, abstract_field: str) -> Element | None:
    return fitted_labels(root, abstract_field, "pico")


def fitted_labels(root: Element, abstract_field: str, part: str) -> Element | None:
    """A shipped part, made to fit into this config. None if no tag shows the abstract."""
    if not (texts := texts_showing(root, abstract_field)):
        return None
    fitted = parse_config(shipped_config(f"parts/{part}"))
    tag = next(fitted.iter("Labels"))
    while tag.attrib["name"] in named_tags(root):
        tag.attrib["name"] += "_highlights"
    tag.set("toName", texts[0])
    taken = {other.get("hotkey") for other in root.iter()}
    for label in tag:
        if label.get("hotkey") in taken:
            del label.attrib["hotkey"]
    return fitted


def with_pico_labels(
    label_config: str, abstract_field: str = "abstract", is_in_use: bool = False
) -> str:
    """Unchanged if the abstract has them or cannot take them.

    litscreen's tag is moved if it is on another text, unless an annotation may be using it.
    """
    root = parse_config(label_config)
    shipped = parse_config(shipped_config("parts/pico"))
    if labels_on(root, abstract_field, _values(shipped)) is not None:
        return label_config
    for parent in () if is_in_use else list(root.iter()):
        for misplaced in parent.findall("Labels[@name='pico']"):
            if [label.attrib for label in misplaced] == [label.attrib for label in shipped]:
                parent.remove(misplaced)
    if (tag := pico_labels(root, abstract_field)) is None:
        return label_config
    legend = view_of(root, "legend")
    (root if legend is None else legend).append(tag)
    return serialize(root)


def with_current_layout(label_config: str) -> str:
    """litscreen's own interface, as an earlier release made it, gets the styles that it lacks."""
    root = parse_config(label_config)
    note, style = named_tags(root).get("note"), root.find("Style")
    if view_of(root, "screening") is None or note is None or style is None:
        return label_config
    if _NEWEST_RULE in (had := style.text or ""):
        return label_config
    note.set("showSubmitButton", "true")
    rules = (parse_config(shipped_config("screening")).findtext("Style") or "").splitlines()
    style.text = had.rstrip() + "".join(f"\n{rule}" for rule in rules if rule not in had) + "\n  "
    return serialize(root)


def without_final_box(label_config: str, decision_tag: str, is_in_use: bool = False) -> str:
    """Projects of store format 0001 have a box "Final decision".

    Label Studio lets no tag go while an annotation uses it, so it is then hidden for good.
    """
    root = parse_config(label_config)
    for parent in root.iter():
        for box in parent.findall("Choices[@name='final']/Choice[@value='Final decision']/.."):
            if box.get("whenChoiceValue") == _NEVER:
                continue
            if is_in_use:
                box.attrib |= {"visibleWhen": "choice-selected", "whenTagName": decision_tag}
                box.set("whenChoiceValue", _NEVER)
            else:
                parent.remove(box)
            return serialize(root)
    return label_config


def _values(labels: Element) -> set[str]:
    return {label.get("value", "") for label in labels}
