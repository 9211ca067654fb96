"""The text that a chat model is shown: of the paper, and of the examples before it."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from toolkit.core import ConfigError, Extract, InputError, Paper, PlacedSentence, Registry
from toolkit.plugins.kit import training_references, typical_first

_EXAMPLES_READ = 100


def paper_text(title: str, sentences: Sequence[PlacedSentence], *, headings: bool = True) -> str:
    blocks = [title]
    for _, group in itertools.groupby(sentences, key=lambda sentence: sentence.part):
        part = list(group)
        blocks.append(f"{part[0].heading if headings else ''}\n{' '.join(each.text for each in part)}".strip())
    return "\n\n".join(filter(None, blocks))


def extract_text(extract: Extract, view: str, budget: int, count: Callable[[str], int]) -> tuple[str, bool]:
    """The title and the best sentences within the budget, and whether the very best had to be cut to fit."""
    title = " ".join(extract.paper.title.split()[:30])
    chosen = extract.select(view, budget=budget - count(title) - 2, count=lambda t: count(t) + 2, distinct=True)
    whole = text = paper_text(title, chosen, headings=False)
    while (size := count(text)) > budget:
        text = text[: min(len(text) * budget // size, len(text) - 1)]
    return text, text != whole


class Shots:
    """The first papers of a training split, each as its opening and its most typical reference."""

    def __init__(
        self, path: str | None, dataset: str, shots: int, budget: int, count: Callable[[str], int], registry: Registry
    ) -> None:
        self._path, self._shots, self._budget, self._count = path, shots, budget, count
        self._examples = []
        self._made: dict[str, list[tuple[Paper, str, str]]] = {}
        if not (path and shots):
            return
        file = Path(path).expanduser()
        if "train" not in file.name.lower() or re.search(r"(?<![a-z])(test|val|dev)", file.name.lower()):
            raise ConfigError(f"{path}: examples must come from a training split, a file with 'train' in its name.")
        plugin = registry.create("dataset", dataset)
        plugin.load()
        try:
            self._examples = list(itertools.islice(plugin.examples(file), max(_EXAMPLES_READ, 2 * shots)))
        except InputError as error:
            raise ConfigError(f"{path}: cannot give examples: {error}") from error

    def of(self, view: str, paper_id: str, title: str) -> list[tuple[str, str]]:
        """(text, answer) for each. A paper is never its own example."""
        if view not in self._made:
            self._made[view] = list(itertools.islice(self._usable(view), 2 * self._shots))  # with some to spare
        found = [
            (text, answer)
            for paper, text, answer in self._made[view]
            if paper.paper_id != paper_id and not (title and paper.title.lower() == title.lower())
        ][: self._shots]
        if len(found) < self._shots:
            raise ConfigError(f"{self._path}: has too few examples of the view '{view}'. Lower generator.shots.")
        return found

    def _usable(self, view: str) -> Iterator[tuple[Paper, str, str]]:
        for example in self._examples:
            paper = example.paper
            if paper.sentences and (references := training_references(example, view)):
                opening = Extract(paper, {view: [-each.index for each in paper.sentences]})
                yield paper, extract_text(opening, view, self._budget, self._count)[0], typical_first(references)[0]
