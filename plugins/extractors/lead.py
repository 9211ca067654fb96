"""The first sentences of the body."""

import math
from collections.abc import Sequence

from toolkit.core import Extract, Extractor, Paper, Request


class Lead(Extractor):
    uses_device = False

    def extract(self, papers: Sequence[Paper], request: Request) -> list[Extract]:
        extracts = []
        for paper in papers:
            start = len(paper.abstract_sentences) % len(paper.sentences)  # with no body, the abstract has to serve
            scores = [-each.index if each.index >= start else -math.inf for each in paper.sentences]
            extracts.append(Extract(paper, dict.fromkeys(request.views, scores)))
        return extracts
