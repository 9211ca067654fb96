"""Disentanglement (Hayashi et al.): 100 minus the ROUGE F1 between a paper's contribution and context summaries."""

from collections.abc import Sequence

from toolkit.core import Measures, Prediction, Request

from ._rouge import KINDS, VIEWS, RougeMetric
from ._views import written


class Disentanglement(RougeMetric):
    """An empty summary shares nothing with the other, but earns 0 and not 100."""

    needs_references = False
    headline = ("disentanglement1",)

    def score(self, predictions: Sequence[Prediction], request: Request) -> list[Measures]:
        pairs = [(written(each, VIEWS[0]), written(each, VIEWS[1])) for each in predictions]
        results = []
        for pair, scores in zip(pairs, self.rouge(pairs, KINDS), strict=True):
            both = self.has_words(pair[0]) and self.has_words(pair[1])
            values = {f"disentanglement{kind[-1]}": both * 100 * (1 - scores[kind].fmeasure) for kind in KINDS}
            results.append(Measures(values, notes=self.notes(pair)))
        return results
