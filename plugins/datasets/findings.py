"""The view `findings`, from built examples: the reference is the results of the abstract, a sentence each."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from toolkit.core import Example
from toolkit.plugins.kit import SentenceRoles

from .examples import Examples


class Findings(Examples):
    class Options(Examples.Options):
        roles: str | None = Field(None, description="a model, such as shipped:roles, for abstracts without labels")

    options: Options
    metrics = ("findings",)

    def built(self, path: Path) -> Iterator[Example]:
        model = SentenceRoles(self.options.roles) if self.options.roles else None
        for example in super().built(path):
            results = [text for text, roles in example.roles.items() if "result" in roles]
            if model and not results:
                abstract = replace(example.paper, sections=())
                results = [
                    s.text for s, role in zip(abstract.sentences, model.of(abstract), strict=True) if role == "result"
                ]
            if results:
                yield replace(example, references={"findings": tuple(results)}, targets={}, from_abstract=("findings",))
