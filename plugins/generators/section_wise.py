"""LTRC's section-wise summarizer: each part of a paper is summarized apart, and the results are joined."""

import math
from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from toolkit.core import (
    Candidate,
    Draft,
    Example,
    Extract,
    Overlap,
    Request,
    TrainingPair,
    TrainingRequest,
    split_sentences,
)
from toolkit.plugins.kit import OneTarget, OneTargetOptions, fitted_pairs, targets_of, training_extracts

from .._shared.wording.finishing import finished

# Subsections would be too many to give each a sentence, so sections are grouped by their roles.
_PARTS = (("abstract", "introduction"), ("method", "other"), ("results",), ("discussion", "conclusion"))


class SectionWise(OneTarget):
    class Options(OneTargetOptions):
        sentences: int = Field(2, gt=0, description="the most that one part adds")

    options: Options

    def _parts(self, extract: Extract) -> list[Extract]:
        view, parts = self.options.target, []
        for roles in _PARTS:
            pairs = zip(extract.paper.sentences, extract.scores[view], strict=True)
            scores = [score if sentence.role in roles else -math.inf for sentence, score in pairs]
            if max(scores) > -math.inf:
                parts.append(replace(extract, scores={**extract.scores, view: scores}))
        return parts or [extract]

    def generate(self, extracts: Sequence[Extract], request: Request) -> list[Draft]:
        groups = list(map(self._parts, extracts))
        drafts = iter(super().generate([part for parts in groups for part in parts], replace(request, candidates=1)))
        results = []
        for extract, parts in zip(extracts, groups, strict=True):
            own = [next(drafts) for _ in parts]
            texts = [split_sentences(draft.candidates[request.views[0]][0].text) for draft in own]
            joined = Candidate(
                " ".join(s for each in texts for s in (finished(each) or each)[: self.options.sentences])
            )
            warnings = tuple(dict.fromkeys(warning for draft in own for warning in draft.warnings))
            results.append(Draft(extract, dict.fromkeys(request.views, (joined,)), warnings))
        return results

    def pairs(self, example: Example, request: TrainingRequest) -> list[TrainingPair]:
        """Each sentence of a reference is a target of the part that matches it best."""
        view, pairs = self.options.target, []
        for extract, _ in training_extracts(example, request, self.options, [view]):
            sources = [self.source(part, view) for part in self._parts(extract)]
            for reference in targets_of(example, view, self.options):
                sentences = split_sentences(reference)
                closest = Overlap(sources, sentences).scores().sum(axis=0).argmax(axis=0)
                for number, source in enumerate(sources):
                    own = " ".join(each for each, part in zip(sentences, closest, strict=True) if part == number)
                    pairs += fitted_pairs(example, request, self.options, view, source, [own], self.sources.count)
        return pairs
