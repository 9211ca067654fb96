"""SciTLDR's rule: each summary against the one of its references that gives the highest ROUGE-1."""

from collections.abc import Sequence

from toolkit.core import Measures, Prediction, Request

from ._rouge import KINDS, RougeMetric
from ._views import across_views, view_pairs


class ClosestRouge(RougeMetric):
    headline = tuple(f"closest_{kind}" for kind in KINDS)

    def score(self, predictions: Sequence[Prediction], request: Request) -> list[Measures]:
        results = []
        for prediction in predictions:
            by_view = {}
            for view, (text, references) in view_pairs(prediction, request).items():
                rows = self.rouge([(text, each) for each in references], KINDS)
                best = max(rows, key=lambda row: row["rouge1"].fmeasure)
                by_view[view] = ({f"closest_{kind}": 100 * best[kind].fmeasure for kind in KINDS}, 1.0)
            results.append(across_views(by_view, request))
        return results
