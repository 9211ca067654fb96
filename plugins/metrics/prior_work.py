"""Whether the works in `prior_work` are really cited in their sentences, by the dataset `citations`."""

from collections.abc import Sequence

from toolkit.core import CitedWork, Measures, Metric, Prediction, Request, content_terms

from .._shared.wording.spans import letters


class PriorWork(Metric):
    """`cited_there` is a share of all works, and `three_works` of the papers."""

    headline = ("cited_there", "three_works")

    def score(self, predictions: Sequence[Prediction], request: Request) -> list[Measures]:
        return [self._measure(each, request.views[0]) for each in predictions]

    def _measure(self, prediction: Prediction, view: str) -> Measures:
        works = prediction.prior_work or ()
        truth = [each.partition("\n")[::2] for each in prediction.example.references.get(view, ())]
        values = {"three_works": 100.0 * (len(works) >= 3)}
        if works and truth:
            values["cited_there"] = 100 * sum(any(_same(w, *each) for each in truth) for w in works) / len(works)
        return Measures(values, {"cited_there": len(works)})


def _same(work: CitedWork, title: str, sentence: str) -> bool:
    if letters(title)[:60] not in letters(work.reference):
        return False
    ours, theirs = set(content_terms(work.sentence)), set(content_terms(sentence))
    return len(ours & theirs) >= 0.7 * min(len(ours), len(theirs))
