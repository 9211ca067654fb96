"""Across several papers: the works that they cite most, and which of them cite each other."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from .._data.paper import Paper

_MOST = 10


@dataclass
class SharedWorks:
    """Takes papers one by one, and keeps only their references. A work is known by its title, or by its DOI."""

    _citers: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    _names: dict[str, str] = field(default_factory=dict)
    _papers: list[tuple[str, set[str]]] = field(default_factory=list)

    def add(self, paper: Paper) -> None:
        for reference in paper.references:
            keys = _keys(reference.likely_title(), reference.doi)
            for key in keys:
                self._citers[key].add(len(self._papers))
            if keys and keys[0] not in self._names:
                self._names[keys[0]] = reference.short()
        self._papers.append((paper.title or paper.paper_id, set(_keys(paper.title, paper.doi))))

    def lists(self) -> dict[str, list[str]]:
        """Lines by heading. A list that would be empty is left out."""
        shared = sorted(
            (key for key in self._names if len(self._citers[key]) > 1), key=lambda key: -len(self._citers[key])
        )
        pairs = [
            f"“{self._papers[citer][0]}” cites “{title}”"
            for number, (title, keys) in enumerate(self._papers)
            for citer in sorted({each for key in keys for each in self._citers.get(key, ())} - {number})
        ]
        most = [f"{self._names[key]} ({len(self._citers[key])} papers)" for key in shared[:_MOST]]
        lists = {"Cited most by these papers": most, "Papers that cite each other": pairs}
        return {heading: lines for heading, lines in lists.items() if lines}


def _keys(title: str, doi: str | None) -> list[str]:
    letters = re.sub(r"[\W_]", "", title.lower())
    return [key for key in (letters[:80] if len(letters) > 15 else "", (doi or "").lower()) if key]
