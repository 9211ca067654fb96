"""ROUGE against every reference of every view. The default is MuP's official rule."""

import re
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from pydantic import Field

from toolkit.core import Measures, Prediction, Request

from ._rouge import KINDS, RougeMetric, RougeOptions
from ._views import across_views, view_pairs


class Rouge(RougeMetric):
    class Options(RougeOptions):
        references: Literal["flat", "mean", "best"] = Field(
            "flat", description="flat: a paper weighs as much as it has references; mean and best: papers weigh alike"
        )

    options: Options
    headline = ("rouge_mean", *KINDS, "contribution_rouge_mean", "context_rouge_mean")

    def signature(self) -> str:
        return super().signature() + "|L:whole-text|Lsum:split-at-stops"

    def score(self, predictions: Sequence[Prediction], request: Request) -> list[Measures]:
        groups = [view_pairs(prediction, request) for prediction in predictions]
        pairs = [(text, each) for group in groups for text, references in group.values() for each in references]
        scores = iter(
            self.rouge([(_lines(text), _lines(reference)) for text, reference in pairs], (*KINDS, "rougeLsum"))
        )
        results = []
        for group in groups:
            by_view = {}
            for view, (_, references) in group.items():
                rows = [next(scores) for _ in references]
                values = {}
                for kind in rows[0]:
                    found = [row[kind] for row in rows]
                    found = [max(found, key=lambda s: s.fmeasure)] if self.options.references == "best" else found
                    values[kind] = 100 * fmean(score.fmeasure for score in found)
                    values[f"{kind}_recall"] = 100 * fmean(score.recall for score in found)
                values["rouge_mean"] = fmean(values[kind] for kind in KINDS)
                by_view[view] = (values, len(rows) if self.options.references == "flat" else 1)
            texts = [each for text, references in group.values() for each in (text, *references)]
            results.append(across_views(by_view, request, self.notes(texts)))
        return results


def _lines(text: str) -> str:
    """One sentence a line, which is how ROUGE-Lsum takes them. The other kinds ignore line ends."""
    return re.sub(r"(?<=[.!?])\s+", "\n", text.strip())
