"""From a paper's raw text to its sentences, with their citations and labels."""

from collections.abc import Sequence
from dataclasses import replace

from .._text.abstracts import labelled_parts
from .._text.citations import MOST_REFERENCES
from .._text.linking import citation_finder, fill_ranges
from .._text.markers import ANCHOR, MARKER
from .._text.prose import Line, prose_sentences
from .reference import Reference
from .section import Sentence

RawText = str | Sequence[Line]


def lines_of(text: RawText) -> Sequence[Line]:
    return [(line, None) for line in text.splitlines()] if isinstance(text, str) else text


class Splitter:
    """Splits the `texts` of one paper. If its reader marked no citations in them, they are looked for here."""

    def __init__(self, references: tuple[Reference, ...], texts: Sequence[RawText]) -> None:
        self.references = references
        self._ids = [reference.id for reference in references]
        lines = [line for text in texts for line, _ in lines_of(text)]
        marked = any(ANCHOR.search(line) for line in lines)
        self._find = citation_finder([(each.id, each.text) for each in references]) if not marked else str
        self._highest = 0 if sum(line.count(MARKER) for line in lines) >= 3 else MOST_REFERENCES

    def sentences(self, text: RawText) -> tuple[Sentence, ...]:
        lines = [(fill_ranges(self._find(line), self._ids), page) for line, page in lines_of(text)]
        return tuple(
            Sentence(text=sentence, paragraph=number, page=page, cites=bool(ids), citations=self._known(ids))
            for number, paragraph in enumerate(prose_sentences(lines, self._highest))
            for sentence, page, ids in paragraph
        )

    def _known(self, ids: Sequence[str]) -> tuple[str, ...]:
        return tuple(each for each in ids if each in self._ids)

    def abstract(self, text: RawText, label: str = "") -> tuple[Sentence, ...]:
        parts: list[tuple[str, list[Line]]] = [(label, [])]
        for line, page in lines_of(text):
            for opening, stretch in labelled_parts(line):
                if opening:
                    parts.append((opening, []))
                parts[-1][1].append((stretch, page))
        sentences: list[Sentence] = []
        for name, lines in parts:
            start = sentences[-1].paragraph + 1 if sentences else 0
            sentences += [replace(each, label=name, paragraph=start + each.paragraph) for each in self.sentences(lines)]
        return tuple(sentences)
