"""What generators, refiners and pipelines return."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from .._base.files import check_format
from .extract import Extract
from .section import PlacedSentence
from .view import View


@dataclass(frozen=True, kw_only=True)
class Passage:
    """A sentence of the paper: `paper.sentences[index]`, under the heading `section`."""

    section: str
    text: str
    index: int
    page: int | None = None

    @classmethod
    def of(cls, sentence: PlacedSentence) -> Self:
        return cls(section=sentence.heading, text=sentence.text, index=sentence.index, page=sentence.page)


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """A summary's sentence, the paper's sentences behind it, and how well they support it, from 0 to 1.

    `verify` adds a `verdict`: "supported", "contradicted" or "not-found", with a `reason` if there is more to say.
    """

    sentence: str
    support: float
    sources: tuple[Passage, ...]
    verdict: str | None = None
    reason: str | None = None

    def to_dict(self) -> dict[str, Any]:
        row = {name: value for name, value in asdict(self).items() if value is not None}
        return {**row, "sources": list(row["sources"])}


@dataclass(frozen=True)
class Candidate:
    """One possible text for a view. `score` is the generator's own, if it has one."""

    text: str
    score: float | None = None
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True, kw_only=True)
class CitedWork:
    """An entry of the reference list, and the sentence that cites it."""

    reference: str
    sentence: str


@dataclass(frozen=True)
class Draft:
    """The candidates for each view of one paper, best first. `tokens` counts a model's "prompt" and "reply" tokens.

    The pipeline fills in `mended`, with the refiners that changed a text. `copying` says that the generator
    is meant to stay close to the paper's words, so that a sentence far from them is a slip, and no paraphrase.
    """

    extract: Extract
    candidates: Mapping[str, Sequence[Candidate]]
    warnings: tuple[str, ...] = ()
    tokens: Mapping[str, int] = field(default_factory=dict)
    mended: tuple[str, ...] = ()
    prior_work: tuple[CitedWork, ...] | None = None
    copying: bool = False


@dataclass(frozen=True, kw_only=True)
class Summary:
    """The result for one paper. `relevance` and `passage` come from a query.

    `seconds` is the paper's share of the time that its batch took, without loading models. `mended` names the
    refiners that changed a text. `prior_work` comes with the view `prior-work`, most important first.
    """

    paper_id: str
    title: str = ""
    summaries: Mapping[str, str]
    evidence: Mapping[str, tuple[Evidence, ...]] = field(default_factory=dict)
    perspectives: tuple[str, ...] = ()
    perspective_evidence: tuple[tuple[Evidence, ...], ...] = ()
    warnings: tuple[str, ...] = ()
    tokens: Mapping[str, int] = field(default_factory=dict)
    source: str | None = None
    saw_abstract: bool | None = None
    relevance: float | None = None
    passage: Passage | None = None
    seconds: float | None = field(default=None, compare=False)
    mended: tuple[str, ...] = ()
    prior_work: tuple[CitedWork, ...] | None = None
    styles: Mapping[str, View] = field(default_factory=dict, compare=False, repr=False)

    def style(self, view: str) -> View:
        """How to show a view."""
        style = self.styles.get(view, View())
        return style if style.heading else style.model_copy(update={"heading": view.capitalize()})

    def to_dict(self) -> dict[str, Any]:
        """The row that `toolkit run --format jsonl` prints. It leaves out `seconds`, so that equal runs are equal."""
        match = {"relevance": self.relevance, "passage": self.passage and asdict(self.passage)}
        perspectives = {
            "perspectives": list(self.perspectives),
            "perspective_evidence": list(map(_evidence_rows, self.perspective_evidence)),
        }
        return {
            "paper_id": self.paper_id,
            "title": self.title,
            "summaries": dict(self.summaries),
            "evidence": {view: _evidence_rows(items) for view, items in self.evidence.items()},
            **(perspectives if self.perspectives else {}),
            **({} if self.prior_work is None else {"prior_work": list(map(asdict, self.prior_work))}),
            "warnings": list(self.warnings),
            **({"mended": list(self.mended)} if self.mended else {}),
            **({"tokens": dict(self.tokens)} if self.tokens else {}),
            **(match if self.relevance is not None else {}),
            "source": self.source,
            "saw_abstract": self.saw_abstract,
            "format": "toolkit-summary",
            "version": 1,
        }

    @classmethod
    def from_dict(cls, row: Mapping[str, Any]) -> Self:
        check_format(row, "toolkit-summary", 1)
        return cls(
            paper_id=row["paper_id"],
            title=row["title"],
            summaries=row["summaries"],
            evidence={view: _evidence(items) for view, items in row["evidence"].items()},
            perspectives=tuple(row.get("perspectives", ())),
            perspective_evidence=tuple(map(_evidence, row.get("perspective_evidence", ()))),
            tokens=row.get("tokens", {}),
            warnings=tuple(row["warnings"]),
            mended=tuple(row.get("mended", ())),
            prior_work=tuple(CitedWork(**each) for each in row["prior_work"]) if "prior_work" in row else None,
            relevance=row.get("relevance"),
            passage=Passage(**row["passage"]) if row.get("passage") else None,
            source=row.get("source"),
            saw_abstract=row.get("saw_abstract"),
        )


def _evidence_rows(items: Sequence[Evidence]) -> list[dict[str, Any]]:
    return [item.to_dict() for item in items]


def _evidence(rows: Sequence[Mapping[str, Any]]) -> tuple[Evidence, ...]:
    return tuple(Evidence(**{**row, "sources": tuple(Passage(**each) for each in row["sources"])}) for row in rows)
