"""Put reworded sentences together into the summary with the highest expected ROUGE."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

import numpy as np

from ..._shared.wording.support import claim_terms
from .phrases import phrases_of, words_of
from .pieces import Piece

_BEAMS = 12
_MOST_SENTENCES = 9
_OVERLAP = 0.5  # the share of a sentence's terms that another may hold
_ANNOUNCED = 0.2


class Search:
    def __init__(self, pieces: Sequence[Piece], rows: Mapping[str, int]) -> None:
        self._pieces = pieces
        counts = [Counter(rows[phrase] for phrase in phrases_of(piece.wording.text)) for piece in pieces]
        self._rows = np.array([row for each in counts for row in each])
        self._counts = np.array([count for each in counts for count in each.values()])
        self._starts = np.cumsum([0, *map(len, counts)])
        self._lengths = np.array([len(words_of(piece.wording.text)) for piece in pieces])
        self._terms = [set(claim_terms(piece.wording.text)) for piece in pieces]

    def best(self, worth: np.ndarray, length: float, factors: np.ndarray, musts: Collection[int] = ()) -> list[Piece]:
        """Beam search for the most matches / (tokens + length), which is F1 against references of that length.

        `worth[phrase, k]` is what the use number k + 1 of a phrase adds. `factors` scale what each piece adds.
        One of the sentences with an index in `musts` is taken beside the first, if any fits.
        """
        sums = np.hstack([np.zeros((len(worth), 1)), worth.cumsum(axis=1)])
        beams: list[tuple[list[int], float]] = [([], 0.0)]
        best, best_value = list[int](), -1.0
        wanted = [index for index, piece in enumerate(self._pieces) if piece.sentence.index in musts]
        for step in range(_MOST_SENTENCES):
            forced = step == 1 and any(self._joined(chosen, each) for chosen, _ in beams for each in wanted)
            best_value = -1.0 if forced else best_value
            matches = np.stack([total + factors * self._gains(chosen, sums) for chosen, total in beams])
            tokens = np.array([self._lengths[chosen].sum() for chosen, _ in beams])[:, None] + self._lengths
            values = matches / (tokens + length)
            grown: dict[frozenset[int], tuple[list[int], float]] = {}
            for beam, piece in zip(*np.unravel_index(np.argsort(-values, axis=None), values.shape), strict=True):
                if (not forced or piece in wanted) and (order := self._joined(beams[beam][0], piece)):
                    grown.setdefault(frozenset(order), (order, matches[beam, piece]))
                    if values[beam, piece] > best_value:
                        best, best_value = order, values[beam, piece]
                    if len(grown) == _BEAMS:
                        break
            beams = list(grown.values())
            if not beams or len(beams[0][0]) > len(best) + 1:
                break
        return [self._pieces[index] for index in best]

    def _gains(self, chosen: Sequence[int], sums: np.ndarray) -> np.ndarray:
        used = np.zeros(len(sums), int)
        for index in chosen:
            own = slice(*self._starts[index : index + 2])
            used[self._rows[own]] += self._counts[own]
        before, top = used[self._rows], sums.shape[1] - 1
        gains = sums[self._rows, (before + self._counts).clip(max=top)] - sums[self._rows, before.clip(max=top)]
        return np.add.reduceat(gains, self._starts[:-1])

    def _joined(self, chosen: list[int], new: int) -> list[int] | None:
        """The pieces in reading order, if they read well together."""
        if any(self._clash(old, new) for old in chosen):
            return None
        order = sorted([*chosen, new], key=lambda i: (not self._pieces[i].wording.opens, self._pieces[i].place))
        first, *rest = pieces = [self._pieces[index] for index in order]
        if first.sentence.role == "abstract" and any(
            each.sentence.role == "abstract" and each.place < first.place and not each.background for each in rest
        ):
            return None  # an opening may go before the background, but not before the authors' earlier steps
        strays = (b.wording.leans and a.sentence.index + 1 != b.sentence.index for a, b in pairwise(pieces))
        return order if first.can_start and not any(strays) else None

    def _clash(self, one: int, other: int) -> bool:
        a, b = self._pieces[one], self._pieces[other]
        if a.sentence is b.sentence or (a.wording.opens and b.wording.opens):
            return True
        shared = len(self._terms[one] & self._terms[other]) / max(
            min(map(len, (self._terms[one], self._terms[other]))), 1
        )
        # The abstract, the introduction and the conclusion each announce the same work in words of their own.
        again = a.wording.announces and b.wording.announces and not a.sentence.role == b.sentence.role == "abstract"
        return shared > (_ANNOUNCED if again else _OVERLAP)
