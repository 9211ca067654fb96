"""The sentences of chosen sections, in paper order."""

import math
from collections.abc import Sequence

from pydantic import Field, field_validator

from toolkit import core
from toolkit.core import ROLES, Extract, Extractor, Paper, Request


class Sections(Extractor):
    """The first section of the body stands in for a missing introduction, and for all if no role is found."""

    uses_device = False

    class Options(core.Options):
        roles: tuple[str, ...] = Field(("abstract", "introduction"), description="an empty list takes the whole paper")
        training_roles: tuple[str, ...] = Field((), description="in place of roles, while a generator is trained")

        @field_validator("roles", "training_roles")
        @classmethod
        def _known(cls, roles: tuple[str, ...]) -> tuple[str, ...]:
            if set(roles) - set(ROLES):
                raise ValueError(f"choose from: {', '.join(ROLES)}")
            return roles

    options: Options

    def extract(self, papers: Sequence[Paper], request: Request) -> list[Extract]:
        roles = (request.training and self.options.training_roles) or self.options.roles
        return [Extract(paper, dict.fromkeys(request.views, _scores(paper, roles))) for paper in papers]


def _scores(paper: Paper, roles: Sequence[str]) -> list[float]:
    parts = {number for number, part in enumerate(paper.parts) if not roles or part.role in roles}
    lacks_introduction = "introduction" in roles and all(part.role != "introduction" for part in paper.parts)
    if lacks_introduction or not parts:
        parts.add(min(bool(paper.abstract_sentences), len(paper.parts) - 1))
    return [-each.index if each.part in parts else -math.inf for each in paper.sentences]
