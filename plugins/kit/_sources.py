"""What an encoder-decoder reads: the title and the best sentences of an extract, within its budget of tokens."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from tokenizers import Tokenizer

from toolkit.core import Extract, Options, PlacedSentence, content_terms

_FIGURE = re.compile(r"\d+\.\d+|\d+(?= ?%)")


class SourceOptions(Options):
    """The options of a `SourceBuilder`."""

    source_tokens: int = Field(352, ge=32)
    source_words: dict[str, PositiveInt] = Field({}, description="a lower limit by view, as in source_words.context=80")
    source_spread: dict[str, PositiveFloat] = Field(
        {}, description="by view: only sentences within so many standard deviations of the best score"
    )
    source_sentences: dict[str, PositiveInt] = Field({}, description="by view: the least, whatever the two above say")
    source_overlap: float | None = Field(
        None,
        gt=0,
        le=1,
        description="pass over a sentence of the body that has this share of its words from better ones",
    )
    title: bool = Field(True, description="put the title before the extract")


class SourceBuilder:
    """Makes sources and their token ids. `prompt` gives what the encoder reads for a view and a source."""

    separator = " "

    def __init__(self, tokenizer: Tokenizer, options: SourceOptions, prompt: Callable[[str, str], str]) -> None:
        self.tokenizer, self._options, self._prompt = tokenizer, options, prompt

    def count(self, text: str) -> int:
        """The tokens that a sentence takes in a source or a target."""
        return len(self.tokenizer.encode(" " + text, add_special_tokens=False))

    def text(self, extract: Extract, view: str, ranked_by: Sequence[str] = ()) -> str:
        """The source for a view, of the sentences that are best for it, or for the views `ranked_by`."""
        options, views = self._options, ranked_by or (view,)
        title = " ".join(extract.paper.title.split()[:30]) if options.title else ""
        opening = [title if title.endswith((".", "?", "!")) else f"{title}."] if title else []
        budget = options.source_tokens - self.count(self._prompt(view, " ".join(opening))) - 3
        chosen = self._chosen(extract, views, budget)
        if options.source_overlap and len(views) == 1:
            chosen = self._chosen(_without_echoes(extract, views[0], chosen, options.source_overlap), views, budget)
        return self.separator.join([*opening, *(sentence.text for sentence in chosen)])

    def _chosen(self, extract: Extract, views: Sequence[str], budget: int) -> list[PlacedSentence]:
        chosen = extract.select(views, budget=budget, count=self.count, distinct=True, whole=True)
        return self._fewer(extract, views[0], len(chosen)) if len(views) == 1 else chosen

    def _fewer(self, extract: Extract, view: str, most: int) -> list[PlacedSentence]:
        """Those of the `most` best sentences that the options by view leave."""
        options, best = self._options, partial(extract.select, view, distinct=True, whole=True)
        chosen = best(sentences=most, budget=options.source_words.get(view))
        if chosen and (spread := options.source_spread.get(view)):
            scores = np.array(extract.scores[view])
            lowest = max(scores[each.index] for each in chosen) - spread * scores[np.isfinite(scores)].std()
            chosen = [each for each in chosen if scores[each.index] >= lowest]
            # The rest of the abstract belongs to other views, so only the body may make up for too few.
            scores[(scores < lowest) & [each.role == "abstract" for each in extract.paper.sentences]] = -np.inf
            best = partial(replace(extract, scores={view: scores.tolist()}).select, view, distinct=True, whole=True)
        least = min(options.source_sentences.get(view, 0), most)
        return chosen if len(chosen) >= least else best(sentences=least)

    def ids(self, view: str, source: str, limit: int | None = None) -> list[int]:
        """What the encoder is given. `limit` cuts it shorter than the option `source_tokens` does."""
        most = self._options.source_tokens
        return self.encode(self._prompt(view, source), min(most, limit or most))

    def is_cut(self, view: str, source: str) -> bool:
        return self.count(self._prompt(view, source).replace("\n", " ")) > self._options.source_tokens

    def encode(self, prompt: str, limit: int) -> list[int]:
        """The one place where text becomes token ids."""
        return token_ids(self.tokenizer, prompt, limit)


def _without_echoes(extract: Extract, view: str, chosen: Sequence[PlacedSentence], share: float) -> Extract:
    """A body says again what its abstract and its other parts say. A sentence that adds a figure is no such echo."""
    scores, said = list(extract.scores[view]), [each.text for each in chosen if each.role == "abstract"]
    for sentence in extract.ranked(view)[: 4 * len(chosen)]:
        terms, before = set(content_terms(sentence.text)), " ".join(said)
        known = len(terms.intersection(content_terms(before))) >= share * len(terms)
        adds_figure = set(_FIGURE.findall(sentence.text)).difference(_FIGURE.findall(before))
        if said and known and not adds_figure and sentence.role != "abstract":
            scores[sentence.index] = -np.inf
        else:
            said.append(sentence.text)
    return replace(extract, scores={view: scores})


def token_ids(tokenizer: Tokenizer, text: str, limit: int) -> list[int]:
    """At most `limit` of them. A text that is cut keeps its end mark."""
    ids: list[int] = tokenizer.encode(text).ids
    return ids if len(ids) <= limit else ids[: limit - 1] + ids[-1:]
