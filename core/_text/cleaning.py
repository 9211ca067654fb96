"""Turn a line as parsers leave it into plain prose."""

import re
import unicodedata

from .citations import MOST_REFERENCES, strip_citations
from .markers import MARKER, without_anchors
from .math import UNREADABLE, plain_math

# Raise this when a change alters the sentences of a paper. Checkpoints record the version they were trained on.
CLEANING_VERSION = 2

_CHARACTERS = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},  # ligatures
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x1D400, 0x1D800)},  # mathematical letters
    **dict.fromkeys([*range(9), *range(14, 32), *range(0x7F, 0xA0), 0xAD, 0x200B, 0x2060, 0xFEFF, 0xFFFE], ""),
    **dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)], ""),  # direction overrides
    **dict.fromkeys(range(0xD800, 0xE000), "\ufffd"),  # lone surrogates, which JSON allows and UTF-8 does not
    0x2010: "-",
    0x2011: "-",
}
# While a line is cleaned, these stand for the characters of a formula that would pass for markup or a citation.
_IN_FORMULA, _STAND_INS = "[]*_", "\ufde0\ufde1\ufde2\ufde3"
_HIDE, _SHOW = str.maketrans(_IN_FORMULA, _STAND_INS), str.maketrans(_STAND_INS, _IN_FORMULA, MARKER)
COLOUR_CODES = re.compile(r"\x1b\[[\d;]{0,20}m")
_PARSER_MARKS = re.compile(r"\[MISSING_PAGE[^\]]{0,30}\]|<!--.{0,60}?-->")
_LOST_GLYPH = re.compile(r"(?:GLYPH|glyph)(?:<[^>]{0,60}>|\[\w{1,30}\])|\(cid:\d{1,5}\)")
_EMPHASIS = re.compile(r"\*\*([^*]{1,300})\*\*|(?<![\w\\*])([_*])(?=\S)([^_*]{1,300})(?<=\S)\2(?![\w*])")
_TEX_STYLE = re.compile(r"\\(?:text(?:bf|it|tt|sc|rm)|emph|url|underline)\{([^{}]{0,300})\}")
_SPACED_DECIMAL = re.compile(r"(?<=\d) \. (?=\d+(?: ?[%×]|[ ,)]*(?:[a-z±(]|[.,)]|$)))")
_EMPTY_BRACKETS = re.compile(r" ?[(\[](?:[ ,;–-]|e\.g\.|see|cf\.){0,12}[)\]]|[,;] {0,2}(?=\))|(?<=\() ?[,;]")
_LOOSE_PUNCTUATION = re.compile(r" (?=[,;?)\]%]|[:!](?!=)|\.(?!\d))|(?<=[(\[]) | (?=['’]s\b)|(?<=['’]) (?=s\b)")
_DOUBLED = re.compile(r"[,;](?=[,;.])|(?<=et al\.)\.")


def normalize(text: str) -> str:
    """Plain characters and single spaces. Control characters go, so text cannot steer a terminal."""
    return " ".join(unicodedata.normalize("NFC", COLOUR_CODES.sub("", text).translate(_CHARACTERS)).split())


def clean(text: str, *, citations: bool = True, references: int = MOST_REFERENCES) -> str:
    """Normalize, and drop markup and (unless `citations` is false) citation markers.

    A number over `references`, the length of the paper's list, is never taken for a citation.
    """
    text = _LOST_GLYPH.sub(UNREADABLE, _PARSER_MARKS.sub(" ", normalize(without_anchors(text))))
    stops = text.count(". ") + text.endswith(".")
    tokenized = text.count(" .") > stops / 2 and " ," in text and not re.search(r"[a-z],", text)
    text = plain_math(text, lambda formula: formula.translate(_HIDE))
    text = _EMPHASIS.sub(lambda match: match[1] or match[3], text)
    text = _TEX_STYLE.sub(r"\1", text).replace("\\%", "%").replace("\\_", "_").replace("\\&", "&")
    text = _SPACED_DECIMAL.sub(".", text)
    if citations:
        stripped = strip_citations(text, tokenized=tokenized, highest=references)
        text = text if stripped == text else _EMPTY_BRACKETS.sub("", stripped)
    return _DOUBLED.sub("", _LOOSE_PUNCTUATION.sub("", normalize(text.translate(_SHOW))))
