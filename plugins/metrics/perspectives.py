"""How well several summaries of one paper cover its reviewers, and how much they overlap."""

import itertools
from collections.abc import Sequence
from statistics import fmean

from toolkit.core import Measures, Prediction, Request

from ._rouge import KINDS, RougeMetric
from ._views import view_pairs


class Perspectives(RougeMetric):
    """All values are means of ROUGE-1, 2 and L. A system without perspectives has its summary as the only one."""

    headline = ("perspectives_coverage", "perspectives_each", "perspectives_overlap")
    reversed = ("perspectives_overlap",)

    def score(self, predictions: Sequence[Prediction], request: Request) -> list[Measures]:
        view = "summary" if "summary" in request.views else request.views[0]
        return [self._measure(prediction, view) for prediction in predictions]

    def _measure(self, prediction: Prediction, view: str) -> Measures:
        if not (pair := view_pairs(prediction, Request(views=(view,))).get(view)):
            return Measures({})
        texts, references = prediction.perspectives or pair[:1], pair[1]
        rows = [self._means([(text, reference) for text in texts]) for reference in references]
        values = {"perspectives_coverage": fmean(map(max, rows)), "perspectives_each": fmean(map(fmean, rows))}
        weights = dict.fromkeys(values, len(references))  # MuP's rule
        if len(texts) > 1:
            values["perspectives_overlap"] = fmean(self._means(list(itertools.combinations(texts, 2))))
        return Measures(values, weights)

    def _means(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return [100 * fmean(row[kind].fmeasure for kind in KINDS) for row in self.rouge(pairs, KINDS)]
