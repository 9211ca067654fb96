"""Undo what typesetting adds to a page's words: line numbers, doubled strokes, drop capitals and watermarks."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from statistics import median

from .glyphs import Word


class Tidier:
    """Tidies the pages of one file, in order."""

    def __init__(self) -> None:
        self._counted: set[int] = set()  # the line numbers of the page before

    def tidied(self, words: list[Word]) -> list[Word]:
        if not words:
            return words
        usual = median(word.font.size for word in words)
        words = _without_watermarks(_struck_once(words), usual)
        return _with_drop_capitals(self._without_fifths(_without_line_numbers(words)), usual)

    def _without_fifths(self, words: list[Word]) -> list[Word]:
        """Numbers on every fifth line: they stand apart from the text, and count up."""
        found = {}
        for index, word in enumerate(words):
            if word.text.isdecimal() and len(word.text) < 5 and int(word.text) % 5 == 0:
                beside = [each for each in words[max(index - 1, 0) : index + 2] if abs(each.y - word.y) < 2]
                gaps = (max(each.left - word.right, word.left - each.right) for each in beside if each is not word)
                if min(gaps, default=99) > 0.7 * word.font.size:
                    found[index] = int(word.text)
        numbers = {*found.values(), *self._counted}
        chained = {index: n for index, n in found.items() if {n - 5, n + 5} & numbers}
        self._counted = set(chained.values()) if len(chained) >= 3 or self._counted else set()
        return [word for index, word in enumerate(words) if not (self._counted and index in chained)]


def _without_line_numbers(words: list[Word]) -> list[Word]:
    """A column of numbers that count up, outside the text."""
    numbers = sorted((word for word in words if word.text.isdecimal() and len(word.text) < 5), key=lambda word: word.y)
    drop: set[int] = set()
    for edge in ("left", "right") if len(numbers) >= 10 else ():
        for place, count in Counter(round(getattr(word, edge) / 3) for word in numbers).most_common(2):
            column = [word for word in numbers if round(getattr(word, edge) / 3) == place]
            if count >= 10 and sum(int(b.text) - int(a.text) == 1 for a, b in pairwise(column)) > 0.7 * count:
                drop.update(map(id, column))
    return [word for word in words if id(word) not in drop]


def _struck_once(words: list[Word]) -> list[Word]:
    """Bold is sometimes made by printing a word again, a hair to the side."""
    seen: dict[tuple[str, int], float] = {}
    kept = []
    for word in words:
        key = (word.text, round(word.y))
        if abs(seen.get(key, -99) - word.left) > 0.08 * word.font.size:
            kept.append(word)
        seen[key] = word.left
    return kept


def _without_watermarks(words: list[Word], usual: float) -> list[Word]:
    """A very large font with running text under it."""
    large = [word for word in words if word.font.size > 2.2 * usual and len(word.text) > 1][:20]
    stamps = {
        stamp.font
        for stamp in large
        if sum(
            word.font.size < 1.5 * usual
            and stamp.left < word.left < stamp.right
            and -0.1 < (stamp.y - word.y) / stamp.font.size < 0.7
            for word in words
        )
        >= 3
    }
    return [word for word in words if word.font not in stamps]


def _with_drop_capitals(words: list[Word], usual: float) -> list[Word]:
    """A large first letter joins the topmost word beside it, unless it is the word "A" or "I"."""
    for capital in [w for w in words if len(w.text) == 1 and w.text.isupper() and w.font.size > 1.8 * usual][:10]:
        size = capital.font.size
        beside = [
            word
            for word in words
            if word.font.size < size / 1.7
            and -3 < word.left - capital.right < 2 * usual
            and -2 < capital.y - word.y < size
        ]
        if len(beside) < 2 and not any(word.text[0].islower() for word in beside):
            continue
        first = min(beside, key=lambda word: word.y)
        others = {word.text.lower().strip(".,") for word in words if word is not first}
        rest = first.text.lower().strip(".,")
        apart = capital.text in "AI" and rest in others and capital.text.lower() + rest not in others
        joined = replace(first, text=capital.text + (" " if apart else "") + first.text, left=capital.left)
        words = [joined if word is first else word for word in words if word is not capital]
    return words
