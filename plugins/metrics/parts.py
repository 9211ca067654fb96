"""Whether each view holds the part of the paper that it should, by people's labels and the paper's own sections."""

import re
from collections.abc import Sequence

from toolkit.core import Measures, Metric, Prediction, Request, content_terms, ends_sentence, split_sentences

from ._views import written

_ROLE_OF_SECTION = {"method": "method", "results": "result", "conclusion": "conclusion"}
_OWN_WORK = {"method", "result", "conclusion"}
_POINTS_BACK = re.compile(
    r"(?:However|But|Yet|Thus|Therefore|Hence|Moreover|Furthermore|Further,|Also|Additionally|In addition|Finally"
    r"|Consequently|Accordingly|Instead|Nevertheless|Similarly|Specifically|In contrast|In particular|As a result"
    r"|To (?:this|that) end|To (?:\w+ ){1,2}th(?:is|ese)\b|For (?:example|instance|this)|These|Those|Such"
    r"|They|Their|Its"
    r"|This(?!(?: [\w,-]+){0,6} (?:study|paper|work|trial|article|review|report|research|analysis|protocol)\b))\b"
)


class Parts(Metric):
    """Shares of papers, in percent. A summary's sentence counts as the paper's sentence that it overlaps most.

    A value that needs labels is left out for a paper that has none, or whose abstract is hidden.
    """

    needs_references = False
    headline = ("has_conclusion", "has_result", "clean_context", "clear_opening", "contribution_words")

    def score(self, predictions: Sequence[Prediction], request: Request) -> list[Measures]:
        return [Measures(self._values(prediction)) for prediction in predictions]

    def _values(self, prediction: Prediction) -> dict[str, float]:
        example = prediction.example
        texts = contribution, context = written(prediction, "contribution"), written(prediction, "context")
        values = {
            "clear_opening": 100.0 * all(text.strip() and not _POINTS_BACK.match(text) for text in texts),
            "whole_ending": 100.0 * all(map(ends_sentence, texts)),
            "contribution_words": len(contribution.split()),
            "context_words": len(context.split()),
        }
        sentences = [
            (set(content_terms(each.text)), set(example.roles.get(each.text) or [_ROLE_OF_SECTION.get(each.role)]))
            for each in example.paper.sentences
        ]
        labelled = [
            pair for pair, each in zip(sentences, example.paper.sentences, strict=True) if each.text in example.roles
        ]
        if not labelled:
            return values

        def roles_in(text: str) -> set[str | None]:
            nearest = (max(sentences, key=lambda pair: _overlap(own, pair[0])) for own in _terms(text))
            return {role for _, roles in nearest for role in roles}

        values["clean_context"] = 100.0 * (bool(context.strip()) and not roles_in(context) & _OWN_WORK)
        if any("result" in roles for _, roles in labelled):
            values["has_result"] = 100.0 * ("result" in roles_in(contribution))
        if conclusions := [terms for terms, roles in labelled if "conclusion" in roles and terms]:
            stated = any(len(own & each) >= 0.6 * len(each) for own in _terms(contribution) for each in conclusions)
            values["has_conclusion"] = 100.0 * stated
        return values


def _terms(text: str) -> list[set[str]]:
    return [set(content_terms(sentence)) for sentence in split_sentences(text)]


def _overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / (len(first | second) or 1)
