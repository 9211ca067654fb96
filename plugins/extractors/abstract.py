"""The abstract, from its start or from where the authors turn to their own work."""

import math
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from toolkit import core
from toolkit.core import Extract, Extractor, Paper, Request

from .._shared.wording.voice import OWN_WORK

_STAND_IN = 7  # sentences, the length of a usual abstract


class Abstract(Extractor):
    uses_device = False

    class Options(core.Options):
        start: Literal["first", "contribution"] = Field("first", description="contribution: the first 'we'")

    options: Options

    def extract(self, papers: Sequence[Paper], request: Request) -> list[Extract]:
        extracts = []
        for paper in papers:
            end = len(paper.abstract_sentences) or _STAND_IN
            turns = (each.index for each in paper.sentences[:end] if OWN_WORK.search(each.text))
            start = next(turns, 0) if self.options.start == "contribution" else 0
            scores = [-each.index if start <= each.index < end else -math.inf for each in paper.sentences]
            warnings = () if paper.abstract_sentences else ("The paper has no abstract; its first sentences stand in.",)
            extracts.append(Extract(paper, dict.fromkeys(request.views, scores), warnings))
        return extracts
