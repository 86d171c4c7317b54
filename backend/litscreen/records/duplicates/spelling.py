"""Text as lower-case words, free of accents, markup and each database's punctuation."""

import html
import re
import unicodedata

_MARKUP = re.compile(
    r"</?(?:\w+:)?(?:i|b|u|em|sub|sup|inf|scp?|italic|bold|p|span)>", re.IGNORECASE
)
_ACCENT = re.compile("[\u0300-\u036f]")
# The vowels of Indian scripts and of Thai are marks, which \w leaves out.
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0e7f])+")
_ASCII_WORDS = bytes(code if chr(code).isalnum() else 32 for code in range(256)).lower()
_SPELT_OUT = str.maketrans(
    {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa", "ω": "omega"}
    | {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "™": "", "®": ""}
)


def without_markup(text: str) -> str:
    if "&" in text:
        text = html.unescape(text).replace("&", " and ")
    return _MARKUP.sub("", text) if "<" in text else text


def words(text: str) -> list[str]:
    text = without_markup(text)
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split()
    text = unicodedata.normalize("NFKD", text.casefold().translate(_SPELT_OUT))
    # Composed again, since a mark on a Japanese syllable makes it another one.
    return _WORD.findall(unicodedata.normalize("NFC", _ACCENT.sub("", text)).lower())


def is_cut(text: str) -> bool:
    """Google Scholar shows only a part of a long title, journal name or abstract."""
    return "…" in text or "..." in text
