"""Whether a text is English, by its script and its commonest words."""

import re

_LAST_LATIN = "\u024f"
_ENGLISH_WORDS = (" the ", " of ", " and ", " with ", " to ", " for ", " were ", " that ")
_FEWEST_PER_CHARACTER = 0.004
_OTHER_WORDS = re.compile(
    r"\b(?:der|die|das|und|mit|bei|von|zur?|eine[rs]?|de|la|les?|des|du|et|en|une|chez|del|el|los"
    r"|las|con|por|para|y|di|della|nel|da|do|em|com|een|van|het|och|av|og|af|ved|hos|w|z|na|ve|ile"
    r"|dan|yang|pada|dengan|\w*[\xdf-\u024f]\w*)\b(?![-.])"
)
_WORDS_FOR_EACH_SIGN = 12


def is_in_other_script(text: str) -> bool:
    letters = (
        [] if text.isascii() else [letter > _LAST_LATIN for letter in text if letter.isalpha()]
    )
    return 2 * sum(letters) > len(letters)


def lacks_english(text: str) -> bool:
    """So does a list of English keywords."""
    text = text.lower()
    missing = _FEWEST_PER_CHARACTER * len(text)
    for word in _ENGLISH_WORDS:
        missing -= text.count(word)
        if missing <= 0:
            return False
    return True


def is_surely_not_english(text: str) -> bool:
    if not lacks_english(f" {text} "):
        return False
    # Capitals are left as they are, since DAS is a score and El Salvador a country.
    signs = len(_OTHER_WORDS.findall(text))
    return is_in_other_script(text) or signs * _WORDS_FOR_EACH_SIGN >= len(text.split()) > 2
