"""Purity (Hayashi et al.): NouveauROUGE, which rewards a view's own reference and penalizes the other view's."""

from collections.abc import Sequence
from statistics import fmean

from toolkit.core import Measures, Prediction, Request

from ._rouge import VIEWS, RougeMetric
from ._views import view_pairs

# kind -> (constant, × F1 with the own reference, × F1 with the other view's), with F1 from 0 to 1
_WEIGHTS = {"rouge1": (-0.0271, 13.4227, -7.355), "rouge2": (0.9126, 21.1556, -5.4536)}


class Purity(RougeMetric):
    """The mean over both views. An empty summary gets the lowest value there is, so that it never helps."""

    headline = ("purity1",)

    def score(self, predictions: Sequence[Prediction], request: Request) -> list[Measures]:
        return [self._purity(prediction) for prediction in predictions]

    def _purity(self, prediction: Prediction) -> Measures:
        pairs = view_pairs(prediction, Request(views=VIEWS))
        if len(pairs) < 2:
            return Measures({}, notes=("left out for lack of a contribution or context reference",))
        terms: dict[str, list[float]] = {kind: [] for kind in _WEIGHTS}
        for view, other_view in (VIEWS, VIEWS[::-1]):
            text = pairs[view][0]
            own, other = (
                self.rouge([(text, each) for each in pairs[v][1]], list(_WEIGHTS)) for v in (view, other_view)
            )
            for kind, (constant, reward, penalty) in _WEIGHTS.items():
                overlap = fmean(row[kind].fmeasure for row in other) if self.has_words(text) else 1.0
                terms[kind].append(constant + reward * fmean(row[kind].fmeasure for row in own) + penalty * overlap)
        return Measures({f"purity{kind[-1]}": fmean(values) for kind, values in terms.items()})
