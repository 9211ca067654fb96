"""The first sentences of the body."""

from collections.abc import Sequence

from toolkit.core import Extract, Extractor, Paper, Request


class Lead(Extractor):
    def extract(self, papers: Sequence[Paper], request: Request) -> list[Extract]:
        extracts = []
        for paper in papers:
            # The abstract comes last, so that it serves only when the body runs out.
            scores = [-each.index - len(paper.sentences) * (each.role == "abstract") for each in paper.sentences]
            extracts.append(Extract(paper, dict.fromkeys(request.views, scores)))
        return extracts
