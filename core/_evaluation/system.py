"""One of the systems in a comparison."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._base.errors import Failure
from .._data.summary import Summary
from .scoring import Scores


@dataclass(frozen=True, kw_only=True)
class System:
    """What a system wrote, its scores, and how it was set up."""

    name: str
    kind: str  # pipeline, predictions or upper bound
    summaries: Sequence[Summary]
    scores: Scores
    failures: Sequence[Failure] = ()
    notes: Sequence[str] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    signature: str | None = None
    recipe: tuple[str, str] | None = None  # the name and a hash of all about its training but the seed
