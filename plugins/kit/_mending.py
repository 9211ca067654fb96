"""The options by which a generator asks a pipeline to mend its text."""

from typing import Any

from pydantic import Field

from toolkit.core import Options


class MendingOptions(Options):
    """Which steps mend a generator's text. Return `steps()` from `Generator.mending`."""

    mending: tuple[str, ...] = Field(
        ("whole-sentences", "no-repeats", "third-person", "quote"),
        description="refiners that mend what the model wrote; an empty list leaves it as it is",
    )
    third_person: tuple[str, ...] = Field((), description="views in which 'we' is rewritten as 'the authors'")
    impersonal: tuple[str, ...] = Field((), description="views from which sentences on the authors' work are dropped")
    apart: tuple[str, ...] = Field((), description="views of which only the one that scores a sentence highest uses it")

    def steps(self) -> dict[str, dict[str, Any]]:
        """The refiners by name, with their options. A step whose views are set runs whatever `mending` says."""
        views = {"impersonal": self.impersonal, "apart": self.apart, "third-person": self.third_person}
        order = ["whole-sentences", "no-repeats", *views, *self.mending]
        names = [name for name in dict.fromkeys(order) if name in self.mending or views.get(name)]
        return {name: {"views": views[name]} if views.get(name) else {} for name in names}
