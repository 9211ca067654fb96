"""A paper with a score for each sentence, and the choice of its best sentences."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from .._text.math import UNREADABLE
from .._text.sentences import ends_sentence
from .paper import Paper
from .section import PlacedSentence


def _count_words(text: str) -> int:
    return len(text.split())


@dataclass(frozen=True)
class Extract:
    """`scores[view][i]` rates `paper.sentences[i]`. Higher is better, and minus infinity means never.

    For a further perspective, `stressed` has the indices of the sentences on its focus, and `earlier` the texts of the
    perspectives before it. The scores favour the focus already, so a generator may ignore both.
    `said` has the sentences that other generators have written for this summary so far.
    """

    paper: Paper
    scores: Mapping[str, Sequence[float]]
    warnings: tuple[str, ...] = ()
    stressed: frozenset[int] = frozenset()
    earlier: tuple[str, ...] = ()
    said: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        scores = {view: tuple(map(float, values)) for view, values in self.scores.items()}
        for view, values in scores.items():
            if len(values) != len(self.paper.sentences):
                raise ValueError(f"{len(values)} scores for {len(self.paper.sentences)} sentences in the view '{view}'")
            if any(map(math.isnan, values)):
                raise ValueError(f"a score in the view '{view}' is not a number")
        object.__setattr__(self, "scores", scores)

    def ranked(self, view: str | Sequence[str]) -> list[PlacedSentence]:
        """The sentences from best to worst. Several views take turns, so that each has its best near the top."""
        rankings = []
        for name in [view] if isinstance(view, str) else view:
            scores = self.scores[name]
            allowed = [index for index, score in enumerate(scores) if score > -math.inf]
            rankings.append(sorted(allowed, key=scores.__getitem__, reverse=True))
        order = dict.fromkeys(chain.from_iterable(zip_longest(*rankings)))
        return [self.paper.sentences[index] for index in order if index is not None]

    def select(
        self,
        view: str | Sequence[str],
        *,
        budget: int | None = None,
        sentences: int | None = None,
        count: Callable[[str], int] = _count_words,
        distinct: bool = False,
        whole: bool = False,
    ) -> list[PlacedSentence]:
        """The best sentences, in paper order: at most `sentences` of them, and `budget` by `count` (words).

        The best one is always taken, even if it alone is over the budget. `distinct` passes over a sentence that
        mostly repeats a better one, and `whole` over one that lacks its ending, unless all do. One with an unreadable
        symbol is always passed over, unless all have one.
        """
        ranking = self.ranked(view)
        ranking = [sentence for sentence in ranking if UNREADABLE not in sentence.text] or ranking
        if whole:
            ranking = [sentence for sentence in ranking if ends_sentence(sentence.text)] or ranking
        chosen: list[PlacedSentence] = []
        seen: set[tuple[str, ...]] = set()
        used = 0
        for sentence in ranking:
            words = re.findall(r"\w+", sentence.text.lower()) if distinct else []
            trigrams = set(zip(words, words[1:], words[2:], strict=False))
            if len(trigrams) >= 6 and len(trigrams & seen) > 0.6 * len(trigrams):
                continue
            used += count(sentence.text)
            if chosen and (len(chosen) == sentences or (budget is not None and used > budget)):
                break
            chosen.append(sentence)
            seen |= trigrams
        return sorted(chosen, key=lambda sentence: sentence.index)
