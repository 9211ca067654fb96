"""What a glyph shows, where its font says otherwise or nothing, and accents that are drawn apart from their letters.

Symbol fonts put their signs in the slots of letters and digits, so that "−0.31" would read "20.31" and "μg" "mg".
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from toolkit.core import UNREADABLE

from .glyphs import Word

_GREEK = dict(zip("abcdefghiklmnopqrstuwxyzDFGLPQSWY", "αβχδεφγηικλμνοπθρστυωξψζΔΦΓΛΠΘΣΩΨ", strict=True))
_ADOBE_SYMBOL = _GREEK | dict(zip("-£³±´°»¹¸®¬¥Ö×·¢²~", "−≤≥±×°≈≠÷→←∞√·•′″~", strict=True))
_MATH_PI = _GREEK | dict(zip("1234567890,.#$;<>", "+−×÷=±∓°′″<>≤≥~≈≅", strict=True)) | {"x": "χ", "h": "η", "u": "θ"}
_SLOTS = [
    (re.compile(pattern, re.I), slots)
    for pattern, slots in [
        (r"^Symbol(?:MT|Std)?(?:$|[-,])", _GREEK),
        (
            r"Math(?:ematical)?-?Pi(?:LTStd)?(?:-?One|-?1)?$|GreekwithMathPi|AdvP7DA6|AdvPS586B|AdvPS_?MPi?-?(?:One|1)$",
            _MATH_PI,
        ),
        (r"AdvPSMP1[03]", dict(zip("abcdehjklmpqrstvxDRX", "αβγδεθκλμνπρστυχωΔΣΩ", strict=True))),
        (r"AdvPS3F4C13", _GREEK),
        (r"AdvTir_symb", dict(zip("9\\[BC*?&", "×<>≤≥~+≈", strict=True))),
        (r"AdvP4C4E74|AdvMacMthSy|TeX_CM_Maths_Symbols|AdvMT_SY", dict(zip("¼þðÞ½", "=+()[", strict=True))),
        (r"CMMI", {"`": "ℓ", "\x0f": "ε"}),
    ]
]
_MAYBE_SYMBOLS = re.compile(r"Adv(?:P|T\d)|symb|greek|pi\b|pi[-A-Z]", re.I)
_NO_LETTER = re.compile(r"[\x01\x03-\x08\x0e-\x1b\ue000-\uf8ff]")
_ACCENTS = {
    "´": ("\u0301", "aeiouycnszı"),
    "`": ("\u0300", "aeiouı"),
    "¨": ("\u0308", "uoaeiyı"),
    "ˆ": ("\u0302", "eoaiuı"),
    "˜": ("\u0303", "nao"),
    "ˇ": ("\u030c", "cszren"),
    "¸": ("\u0327", "cst"),
    "˚": ("\u030a", "au"),
    "˘": ("\u0306", "ga"),
}
_COMBINING = {combining: accent for accent, (combining, _) in _ACCENTS.items()}
_ACCENTED = re.compile(f"([A-Za-zı]?)([{''.join(_ACCENTS)}])([A-Za-zı]?)")
# Some fonts give their ligature for "Th" the slot of a sign.
_TH = re.compile(r"(?:^|(?<=[.?!] ))[!#$%&)*+,./:;<=>?@\ufffd](?=(?:e|ey|eir|is|ese|ose|us|ere|erefore|en),? [\w(])")
_DEGREES = re.compile(r"(?<=\d)( ?)[˚º◦∘](?![a-z])|(?<![^\W\d])[˚º◦∘](?= ?[CF]\b)|(?<=\d)( ?)\ufffd(?=[CF]\b)")


def decoded(words: Sequence[Word]) -> list[Word]:
    """A page's words with the signs that they show. One that cannot be known is UNREADABLE."""
    names = {word.font.name for word in words}
    slots = {name: table for name in names for pattern, table in _SLOTS if pattern.search(name)}
    spelling = {word.font.name for word in words if len(word.text) > 2}
    suspect = {name for name in names - spelling - slots.keys() if _MAYBE_SYMBOLS.search(name)}
    result = []
    for word, following in zip(words, [*words[1:], *words[-1:]], strict=True):
        text, name = word.text, word.font.name
        if name in slots:
            text = "".join(slots[name].get(character, character) for character in text)
        elif name in suspect and _stands_for_a_sign(word, following):
            text = UNREADABLE
        if not (text.isascii() and text.isprintable()):
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            text = _NO_LETTER.sub(lambda match, name=name: _private(match[0], name), text)  # type: ignore[misc]
        result.append(word if text == word.text else replace(word, text=text))
    return _with_loose_accents(result)


def _stands_for_a_sign(word: Word, following: Word) -> bool:
    """A lone digit at full size in a font that spells nothing, or a letter of such a font on the front of a unit."""
    if len(word.text) > 1 or word.font.size < 0.9 * following.font.size or word.font.name == following.font.name:
        return False
    glued = following.left - word.right < 0.1 * word.font.size
    before_number = re.match(r"[\d.]", following.text) and (
        abs(word.y - following.y) < 1 or following.right < word.left
    )
    unit = glued and re.match(r"(?:[glLmM]|mol)\b", following.text)
    return bool((word.text in "0123456789" and before_number) or (word.text in "lm" and unit))


def _private(character: str, font: str) -> str:
    """Windows has the Symbol font's slots from U+F000 on."""
    if 0xF020 < ord(character) <= 0xF0FF and "symbol" in font.lower():
        slot = chr(ord(character) - 0xF000)
        return _ADOBE_SYMBOL.get(slot, slot if slot in "0123456789+=<>()[]%,./:;|" else UNREADABLE)
    return UNREADABLE


def _with_loose_accents(words: list[Word]) -> list[Word]:
    """Some files draw a line's accents after its words. Each goes to the nearest letter that can take it."""
    kept: list[Word] = []
    for word in words:
        if word.text in _COMBINING:
            word = replace(word, text=_COMBINING[word.text])
        strayed = word.text in _ACCENTS and kept and not -word.font.size < word.left - kept[-1].right < word.font.size
        if not strayed:
            kept.append(word)
            continue
        middle = (word.left + word.right) / 2
        for index in reversed(range(max(len(kept) - 40, 0), len(kept))):
            under = kept[index]
            if abs(under.y - word.y) < 0.5 * word.font.size and under.left < middle < under.right:
                at = len(under.text) * (middle - under.left) / (under.right - under.left) - 0.5
                places = [n for n, letter in enumerate(under.text) if letter.lower() in _ACCENTS[word.text][1]]
                if places and abs((place := min(places, key=lambda n: abs(n - at))) - at) < 2:
                    marked = under.text[:place] + _accented(under.text[place], word.text) + under.text[place + 1 :]
                    kept[index] = replace(under, text=marked)
                break
    return kept


def _accented(letter: str, accent: str) -> str:
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent][0])


def composed(line: str) -> str:
    """A line with its degree signs, and each accent on the letter before or after it that is likelier to have it."""

    def compose(match: re.Match[str]) -> str:
        before, accent, after = match.groups()
        takers = _ACCENTS[accent][1]
        first, second = (
            takers.find(each.lower()) if each and each.lower() in takers else 99 for each in (before, after)
        )
        if first < second and (second == 99 or accent != "´" or second > 5):
            return _accented(before, accent) + after
        return before + _accented(after, accent) if second < 99 else match[0]

    line = _TH.sub("Th", line)
    if line.isascii() and "`" not in line:
        return line
    line = _DEGREES.sub(lambda match: f"{match[1] or match[2] or ''}°", line).replace("′′", "″")
    return _ACCENTED.sub(compose, re.sub(r"^\ufffd (?=[A-Z])", "• ", line))
