"""A paper with the answers that only training and scoring may see."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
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
    `hidden_abstract` is the abstract that was taken out of `paper` because the references are cut from it.
    `origin` says how the references were made.
    """

    paper: Paper
    references: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    inbound: tuple[str, ...] = ()
    outbound: tuple[str, ...] = ()
    labels: tuple[Label, ...] = ()
    hidden_abstract: str = ""
    origin: str = ""

    def __post_init__(self) -> None:
        if any(isinstance(texts, str) for texts in self.references.values()):
            raise TypeError("the references of a view must be a sequence of texts, not one string")
        object.__setattr__(self, "references", {view: tuple(texts) for view, texts in self.references.items()})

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
        )
