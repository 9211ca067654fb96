"""Whether the view `limitations` quotes what people marked as one."""

from collections.abc import Sequence

from toolkit.core import Measures, Metric, Prediction, Request, split_view

from .._shared.wording.spans import holds_span
from ._views import written


class Limitations(Metric):
    """`marked` is a share of all sentences, `found` of the papers with a span, and `spoke` of those without."""

    headline = ("limitations_marked", "limitations_found", "limitations_spoke")
    reversed = ("limitations_spoke",)

    def score(self, predictions: Sequence[Prediction], request: Request) -> list[Measures]:
        return [self._measure(each, request.views[0]) for each in predictions]

    def _measure(self, prediction: Prediction, view: str) -> Measures:
        spans = prediction.example.references.get(view, ())
        sentences = split_view(written(prediction, view))
        hits = sum(holds_span(each, spans) for each in sentences)
        values = {"limitations_found": 100.0 * bool(hits)} if spans else {"limitations_spoke": 100.0 * bool(sentences)}
        if sentences:
            values["limitations_marked"] = 100 * hits / len(sentences)
        return Measures(values, {"limitations_marked": len(sentences)})
