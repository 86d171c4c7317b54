"""A record as a person should read it. An export has the text as it came."""

import html
import re
from dataclasses import replace
from html.entities import html5
from html.parser import HTMLParser

from litscreen.records.record import Record

_ENTITY = re.compile(r"&(#\d{1,7}|#[xX][\da-fA-F]{1,6}|\w{2,31});")
_TIMES_ESCAPED = 3
_ATTRIBUTE = r"""\s++[\w:-]++\s*+=\s*+(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>]++)"""
_TAG_OR_SIGN = re.compile(
    rf"</?(?P<name>[A-Za-z][\w-]*+(?::[\w-]++)?)(?P<attributes>(?:{_ATTRIBUTE})*+\s*+/?)\s*+>"
    r"|(?P<hidden><!--[^<>]*-->|<\?xml[^<>]*>|<!\[CDATA\[|\]\]>)|[<&]"
)
_END_TAG = re.compile(r"</([\w:-]++)\s*+>")
_BLOCK = re.compile(
    r"p|br|div|h[1-6r]|li|[uod]l|d[dt]|tr|table|blockquote|sec|section|title|(?:simple-)?para"
    r"|list(?:-item)?|abstract(?:text|-sec)?|section-title"
)
_INLINE = re.compile(r"[ibu]|em|strong|sub|sup|inf|scp?|span|font|italic|bold")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_EXPONENT = re.compile(r"[\d+−-]+")


def as_shown(record: Record) -> Record:
    texts = {"title": record.title, "abstract": record.abstract}
    plain = {name: shown for name, text in texts.items() if (shown := plain_text(text)) != text}
    original = {name: texts[name] for name in plain}
    return replace(record, original=original, **plain) if plain else record  # type: ignore[arg-type]


def as_it_came(record: Record) -> Record:
    """The reverse of `as_shown`, but for a text that someone has edited since."""
    texts = {
        n: text for n, text in record.original.items() if plain_text(text) == getattr(record, n)
    }
    return replace(record, original={}, **texts) if record.original else record  # type: ignore[arg-type]


def plain_text(text: str) -> str:
    """Without tags and entities, one paragraph a line. Escape the result to put it in a page."""
    if "<" not in text and "&" not in text:
        return text
    for _ in range(_TIMES_ESCAPED):
        text = _ENTITY.sub(_character, text)
    reader = _TextReader()
    reader.feed(_escape_all_but_tags(text))
    reader.close()
    if not reader.met_a_tag:
        return "".join(reader.parts)
    lines = (" ".join(line.split()) for line in "".join(reader.parts).split("\n"))
    return "\n".join(filter(None, lines))


def _character(entity: re.Match[str]) -> str:
    # `unescape` would also find "&not" in "&notes;".
    known = entity[1].startswith("#") or f"{entity[1]};" in html5
    return html.unescape(entity[0]) if known else entity[0]


def _escape_all_but_tags(text: str) -> str:
    """To a browser, "a<b and c>d" and "<LOD>" hold tags. In an abstract they are text."""
    closed = set(_END_TAG.findall(text))

    def escaped(match: re.Match[str]) -> str:
        if match["hidden"]:
            return ""
        name = match["name"] or ""
        known = _BLOCK.fullmatch(name.lower()) or _INLINE.fullmatch(name.lower()) or ":" in name
        if not (known or name in closed or (match["attributes"] or "").strip()):
            return html.escape(match[0])
        # A prefix on every name keeps the parser from hiding what follows <script> or <title>.
        return f"<{'/' * match[0].startswith('</')}tag:{name}>"

    return _TAG_OR_SIGN.sub(escaped, text)


class _TextReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.met_a_tag = self.raised = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self.raised = tag.endswith(":sup")

    def handle_endtag(self, tag: str) -> None:
        name = tag.rpartition(":")[2]
        self.met_a_tag, self.raised = True, False
        self.parts.append("\n" if _BLOCK.fullmatch(name) else " " if name in ("td", "th") else "")

    def handle_data(self, data: str) -> None:
        # 10<sup>5</sup> is not 105.
        is_exponent = self.raised and _EXPONENT.fullmatch(data)
        self.parts.append(data.translate(_RAISED) if is_exponent else data)
