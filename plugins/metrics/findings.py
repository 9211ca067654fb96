"""How many of the abstract's key numbers the view `findings` has."""

from collections.abc import Sequence

from toolkit.core import Measures, Metric, Prediction, Request

from .._shared.wording.figures import key_numbers
from ._views import written


class Findings(Metric):
    """The share of the reference's decimals and percentages, of those that the body has too. Each paper counts once."""

    headline = ("key_numbers", "findings_words")

    def score(self, predictions: Sequence[Prediction], request: Request) -> list[Measures]:
        return [self._measure(each, request.views[0]) for each in predictions]

    def _measure(self, prediction: Prediction, view: str) -> Measures:
        text, example = written(prediction, view), prediction.example
        body = key_numbers(" ".join(each.text for each in example.paper.sentences if each.role != "abstract"))
        values: dict[str, float] = {"findings_words": len(text.split())}
        if keys := key_numbers(" ".join(example.references.get(view, ()))) & body:
            values["key_numbers"] = 100 * len(keys & key_numbers(text)) / len(keys)
        return Measures(values)
