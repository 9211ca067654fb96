"""How well sentences match references, by ROUGE-1 and ROUGE-2: labels for rankers, and the extractive upper bound."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np

_SHORTLIST = 60  # sentences that the greedy search looks at


class Overlap:
    """The stemmed words and word pairs that each sentence shares with each reference."""

    def __init__(self, sentences: Sequence[str], references: Sequence[str]) -> None:
        import numpy as np
        from rouge_score_rs.tokenizers import DefaultTokenizer

        tokenize = DefaultTokenizer(use_stemmer=True).tokenize
        words = [tokenize(text) for text in [*references, *sentences]]
        self._orders = []
        for grams in (words, [list(pairwise(each)) for each in words]):
            known = dict.fromkeys(gram for each in grams[: len(references)] for gram in each)
            columns = {gram: column for column, gram in enumerate(known)}
            counts = np.zeros((len(grams), len(columns) + 1), np.float32)  # the last column takes all other grams
            rows = [row for row, each in enumerate(grams) for _ in each]
            np.add.at(counts, (rows, [columns.get(gram, -1) for each in grams for gram in each]), 1)
            self._orders.append((counts[: len(references)], counts[len(references) :]))

    def scores(self) -> "np.ndarray":
        """F1 of each sentence by itself, (orders 1 and 2, sentences, references)."""
        import numpy as np

        return np.stack([_f1(sentences, references) for references, sentences in self._orders])

    def gains(self, given: Sequence[int] = ()) -> "np.ndarray":
        """For each sentence, the F1 that its matches would add to a summary, beyond those of the `given` ones.

        Words and word pairs are added up, and the references averaged.
        """
        import numpy as np

        total = 0
        for references, sentences in self._orders:
            left = (references - sentences[list(given)].sum(axis=0)).clip(0)
            # F1's denominator, for a summary of the usual 100 words.
            total += (2 * np.minimum(sentences[:, None], left).sum(axis=2) / (references.sum(axis=1) + 100)).mean(
                axis=1
            )
        return np.asarray(total)

    def greedy(self, reference: int | None = None) -> list[int]:
        """Add the sentence that helps most, until none does. Without `reference`, the mean over all counts."""
        which = slice(None) if reference is None else slice(reference, reference + 1)
        alone: Any = sum(_f1(sentences, references[which]).mean(axis=1) for references, sentences in self._orders)
        pool, chosen, best = [int(index) for index in (-alone).argsort()[:_SHORTLIST]], list[int](), 0.0
        while pool:
            totals: Any = sum(
                _f1(sentences[pool] + sentences[chosen].sum(axis=0), references[which]).mean(axis=1)
                for references, sentences in self._orders
            )
            if totals.max() <= best:
                break
            best = totals.max()
            chosen.append(pool.pop(totals.argmax()))
        return sorted(chosen)


def _f1(texts: "np.ndarray", references: "np.ndarray") -> "np.ndarray":
    import numpy as np

    shared = np.minimum(texts[:, None], references).sum(axis=2)
    return 2 * shared / (texts.sum(axis=1)[:, None] + references.sum(axis=1)).clip(1)
