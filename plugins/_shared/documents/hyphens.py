"""Join lines, and decide whether a hyphen at the end of one belongs to the word."""

import re
from collections.abc import Iterable
from itertools import pairwise

_BREAK = re.compile(r"([^\W_]*)[-\u00ad\u2010\ufffe\x02]$")
_COMPOUND_STARTS = frozenset(
    "self well cross high low long short fine end real large small state task half two".split()
)
_COMPOUND_ENDS = frozenset("based specific dependent independent level like wise free aware driven related of".split())


class Dehyphenator:
    """The document is its own dictionary: how does it spell the word where no line breaks it?"""

    def __init__(self, lines: Iterable[str]) -> None:
        self._words: set[str] = set()
        broken = False
        for line in lines:
            words = re.findall(r"[^\W_]+(?:-[^\W_]+)*", line.lower())[broken:]
            broken = bool(_BREAK.search(line[-2:]))
            for word in words[: len(words) - broken]:
                parts = word.split("-")
                self._words.update(parts, map("-".join, pairwise(parts)))

    def glue(self, line: str, following: str) -> str:
        """`line` as it should stand before `following`: with a space, a hyphen or nothing at its end."""
        broken = _BREAK.search(line[-40:])
        if not broken or not broken[1]:
            return line if re.search(r"\w[–—/]$", line[-2:]) else line + " "
        start = re.match(r"[^\W_]*", following)
        left, right = broken[1], start[0] if start else ""
        if right in ("and", "or") and f"{left}{right}".lower() not in self._words:
            return line[:-1] + "- "
        return line[:-1] + ("-" if self._is_compound(left, right) and line[-1] != "\u00ad" else "")

    def join(self, lines: Iterable[str]) -> str:
        parts = [line.strip() for line in lines if line.strip()]
        return "".join(map(self.glue, parts, parts[1:])) + "".join(parts[-1:])

    def _is_compound(self, left: str, right: str) -> bool:
        first, second = left.lower(), right.lower()
        if f"{first}-{second}" in self._words:
            return True
        if first + second in self._words:
            return False
        if not (left[1:].islower() and right.islower() and (left + right).isalpha()):
            return not (left.isupper() and right.isupper() and (left + right).isalpha())
        both_words = min(len(first), len(second)) > 3 and first in self._words and second in self._words
        return first in _COMPOUND_STARTS or second in _COMPOUND_ENDS or both_words
