"""A paper with the answers that only training and scoring may see."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from .._base.files import check_format
from .paper import Paper


@dataclass(frozen=True, kw_only=True)
class Label:
    """A sentence marked as contribution or not. `third` is the third of its abstract or section: 0, 1 or 2."""

    text: str
    third: int
    contribution: bool


@dataclass(frozen=True, kw_only=True)
class Example:
    """A pipeline is handed `paper` alone.

    `inbound` holds what other papers say of this one, and `outbound` what it says of others, one entry a paper.
    `from_abstract` names the views whose references are cut from the abstract, and `hidden_abstract` is that abstract
    once it has been taken out of `paper`.
    `targets` are what a model is taught to write, where that differs from the references that it is scored against.
    `roles` has what people said that a sentence is for, by its text. With several, it is at least one of them.
    `origin` says how the references were made.
    """

    paper: Paper
    references: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    inbound: tuple[str, ...] = ()
    outbound: tuple[str, ...] = ()
    labels: tuple[Label, ...] = ()
    hidden_abstract: str = ""
    origin: str = ""
    from_abstract: tuple[str, ...] = ()
    targets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if any(isinstance(texts, str) for texts in self.references.values()):
            raise TypeError("the references of a view must be a sequence of texts, not one string")
        object.__setattr__(self, "references", {view: tuple(texts) for view, texts in self.references.items()})
        if self.hidden_abstract and not self.from_abstract:  # as in examples that were made before they could say
            cut = tuple(view for view in ("contribution", "context", "abstract") if view in self.references)
            object.__setattr__(self, "from_abstract", cut or tuple(self.references))

    def with_abstract_hidden(self) -> Self:
        """The example as it is fair to score: with no abstract in `paper`, if a reference is cut from it."""
        if not (self.from_abstract and self.paper.abstract):
            return self
        return replace(self, paper=self.paper.without_abstract(), hidden_abstract=self.paper.abstract)

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": "toolkit-example",
            "version": 1,
            "paper_id": self.paper.paper_id,
            "references": {view: list(texts) for view, texts in self.references.items()},
            "inbound": list(self.inbound),
            "outbound": list(self.outbound),
            "labels": [asdict(label) for label in self.labels],
            "hidden_abstract": self.hidden_abstract,
            "origin": self.origin,
            "from_abstract": list(self.from_abstract),
            "targets": {view: list(texts) for view, texts in self.targets.items()},
            "roles": {text: list(roles) for text, roles in self.roles.items()},
            "paper": self.paper.to_dict(),
        }

    @classmethod
    def from_dict(cls, row: Mapping[str, Any]) -> Self:
        check_format(row, "toolkit-example", 1)
        return cls(
            paper=Paper.from_dict(row["paper"]),
            references=row.get("references", {}),
            inbound=tuple(row.get("inbound", ())),
            outbound=tuple(row.get("outbound", ())),
            labels=tuple(Label(**label) for label in row.get("labels", ())),
            hidden_abstract=row.get("hidden_abstract", ""),
            origin=row.get("origin", ""),
            from_abstract=tuple(row.get("from_abstract", ())),
            targets={view: tuple(texts) for view, texts in row.get("targets", {}).items()},
            roles={text: tuple(roles) for text, roles in row.get("roles", {}).items()},
        )
