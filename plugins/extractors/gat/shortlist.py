"""Find the sentences of a long paper that are worth embedding, which with an encoder is nearly all of the cost."""

from dataclasses import replace

import numpy as np

from toolkit.core import Extract, Paper
from toolkit.plugins.kit import SentenceRoles

from .inference import Weights, log_chances
from .inputs import inputs_of


def shortlisted(
    paper: Paper, count: int | None, weights: Weights, roles: SentenceRoles | None
) -> tuple[list[int], Paper]:
    """The indices of the abstract and of the best sentences by place and wording alone, and a paper of those."""
    whole = list(range(len(paper.sentences))), paper
    if count is None or len(paper.sentences) <= count:
        return whole
    blank = np.zeros((len(paper.sentences) + 1, weights["meaning.0.weight"].shape[1]), np.float32)
    scores = log_chances(weights, inputs_of(paper, blank, roles)).max(axis=1)
    scores[: len(paper.abstract_sentences)] = np.inf
    kept = set(np.argsort(-scores, kind="stable")[: max(count, len(paper.abstract_sentences))].tolist())
    index = iter(range(len(paper.abstract_sentences), len(paper.sentences)))
    sections = [
        replace(section, sentences=tuple(each for each in section.sentences if next(index) in kept))
        for section in paper.sections
    ]
    shorter = replace(paper, sections=tuple(sections))
    distinct = Extract(shorter, {"": [0] * len(kept)}).select("", distinct=True)
    # The ranker takes repeated wording for important. A shortlist of repeats may have crowded out the point.
    return whole if len(distinct) < len(kept) / 4 else (sorted(kept), shorter)
