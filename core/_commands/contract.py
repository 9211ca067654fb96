"""Check a plugin against what its interface promises, on invented papers and bad files."""

import contextlib
import math
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .._base.errors import Failure, InputError, ModelError, PluginError, ToolkitError, describe
from .._data.example import Example
from .._data.extract import Extract
from .._data.paper import Paper
from .._data.section import RawSection
from .._data.source import Source
from .._data.summary import Candidate, Draft
from .._evaluation.scoring import measure
from .._pipeline.calling import call, load_plugin
from .._pipeline.datasets import load_examples
from .._pipeline.reading import EXAMPLE_PAPER, paper_from_text
from .._plugin.interfaces import (
    KINDS,
    BuildReport,
    BuildRequest,
    Extractor,
    Objective,
    Prediction,
    Request,
    TargetModel,
    TokenScores,
    TrainingPair,
)
from .._plugin.plugin import Plugin
from .._plugin.trainable import Trainable, TrainingRequest, applied_objectives

_VIEWS = ("contribution", "context")
_BAD_FILES = {"an empty file": b"", "a binary file": bytes(range(256)), "cut JSON": b'{"title": "A", "sections": [{"'}


def check_plugin(plugin: Plugin, *, sample: str | os.PathLike[str] | None = None) -> None:
    """Load the plugin and try it. `PluginError` names the first promise that it breaks.

    A reader, dataset or builder also has to accept the `sample`, if one is given.
    """
    kind = next((kind for kind, base in KINDS.items() if isinstance(plugin, base)), None)
    if kind is None:
        raise TypeError(f"expected a plugin object, such as Registry().create(KIND, NAME), not {plugin!r}")
    if sample and not os.path.exists(sample):
        raise InputError(f"{sample}: no such file or folder. Check the path.")
    with _trying(plugin, "before loading"):
        _require(plugin.fingerprint() == plugin.fingerprint(), "its fingerprint changes by itself")
    load_plugin(plugin)
    _CHECKS[kind](plugin, Path(sample) if sample else None)


@contextlib.contextmanager
def _trying(plugin: Plugin, case: str) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except Exception as error:
        raise PluginError(f"'{plugin.name}', {case}: {describe(error)}") from error


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise PluginError(f"{complaint}.")


def _papers() -> dict[str, Paper]:
    paper = paper_from_text(EXAMPLE_PAPER.read_text(encoding="utf-8"))
    return {
        "the example paper": paper,
        "a paper without an abstract": replace(paper.without_abstract(), paper_id="body"),
        "a paper without a body": Paper.build(paper_id="abstract", title=paper.title, abstract=paper.abstract),
        "a paper of one sentence": Paper.build(paper_id="short", sections=[RawSection("", "The tide rose by 2 m.")]),
    }


def _stage(plugin: Plugin, method: str, item: Callable[[Paper], Any], request: Request, expected: type) -> list[Any]:
    """Try each paper alone and then all in one batch, whose results are returned."""
    papers = _papers()
    for case, batch in [*((f"on {name}", [paper]) for name, paper in papers.items()), ("on a batch", papers.values())]:
        with _trying(plugin, case):
            results = call(plugin, method, list(map(item, batch)), request, expected)
            for paper, result in zip(batch, results, strict=True):
                if isinstance(result, Failure):
                    _require(paper is not papers["the example paper"], result.message.rstrip("."))
                    continue
                extract = result.extract if isinstance(result, Draft) else result
                _require(extract.paper == paper, "a result is not for its own paper, unchanged and in order")
                texts = [result.candidates[view][0].text for view in request.views] if extract is not result else []
                _require(all(map(str.strip, texts)) or getattr(plugin, "may_be_silent", False), "a summary is empty")
    return results


def _extractor(plugin: Any, _: Path | None) -> None:
    request = Request(views=(*_VIEWS, "a view of the user's"))
    first = _stage(plugin, "extract", lambda paper: paper, request, Extract)[0]
    with _trying(plugin, "on the example paper"):
        (alone,) = plugin.extract([first.paper], request)
        _require(all(first.ranked(view) for view in request.views), "it rules out every sentence")
        pairs = [pair for view in request.views for pair in zip(alone.scores[view], first.scores[view], strict=True)]
        _require(
            all(math.isclose(*pair, abs_tol=1e-3) for pair in pairs), "its scores depend on the batch or on chance"
        )


def _in_order(paper: Paper, views: Sequence[str]) -> Extract:
    return Extract(paper, {view: [-each.index for each in paper.sentences] for view in views})


def _generator(plugin: Any, _: Path | None) -> None:
    views = tuple(plugin.views or _VIEWS)[:2]
    scored = (*views, *plugin.needs_scores)
    _stage(plugin, "generate", lambda paper: _in_order(paper, scored), Request(views=views, candidates=2), Draft)
    if isinstance(plugin, Trainable) and plugin.takes_objectives:
        _objectives_applied(plugin, views)


class _InOrder(Extractor):
    def extract(self, papers: Sequence[Paper], request: Request) -> list[Extract]:
        return [_in_order(paper, request.views) for paper in papers]


class _Likelihood(Objective):
    def loss(self, model: TargetModel, pairs: Sequence[TrainingPair]) -> Any:
        return model.score(pairs).cross_entropy().mean()


def _objectives_applied(plugin: Trainable, views: tuple[str, ...]) -> None:
    """Tried on a fresh copy. One that cannot learn from the invented examples at all is not judged."""
    paper = _examples()[0].paper
    references = dict.fromkeys([*views, "summary"], (paper.abstract_sentences[0].text,))
    request = TrainingRequest(views=tuple(references), seed=0, extractor=_InOrder(), objectives=(_Likelihood(),))
    with _trying(plugin, "in training"), applied_objectives(request.objectives) as applied:
        try:
            fresh = type(plugin)(
                {**plugin.options.model_dump(), "checkpoint": None}, runtime=plugin.runtime, name=plugin.name
            )
            fresh.start_training(request)
            items = fresh.training_items([Example(paper=paper, references=references)], request)[:1]
        except ToolkitError:
            return
        if items:
            fresh.losses(items, request)
            _require(
                applied,
                "`losses` ignores the objectives. Call request.objective_losses, or set takes_objectives = False",
            )


def _refiner(plugin: Any, _: Path | None) -> None:
    def draft(paper: Paper) -> Draft:
        candidates = [Candidate(paper.sentences[0].text), Candidate("Bees make 12 kinds of honey.")]
        return Draft(_in_order(paper, _VIEWS), dict(zip(_VIEWS, (candidates, candidates[1:]), strict=True)))

    _stage(plugin, "refine", draft, Request(views=_VIEWS), Draft)


def _examples() -> list[Example]:
    references = {"contribution": ("Buses show where streets flood.",), "context": ("Floods are hard to foresee.",)}
    inbound, outbound = ("It maps floods from buses.",), ("Radar was used before.",)
    return [
        Example(paper=paper, references=references, inbound=inbound, outbound=outbound) for paper in _papers().values()
    ]


class _ToyModel:
    """A `TargetModel` over the bytes of a text."""

    def __init__(self) -> None:
        import torch

        self.weights = torch.randn(256, 256, generator=torch.Generator().manual_seed(0), requires_grad=True)

    def score(self, pairs: Sequence[TrainingPair], *, logits: bool = False, hidden: bool = False) -> TokenScores:
        import torch

        ids = torch.tensor([list(pair.target.encode()[:40].ljust(40, b"\0")) for pair in pairs])
        scores = self.weights[(ids.roll(1, dims=1) + torch.tensor([[len(pair.source)] for pair in pairs])) % 256]
        return TokenScores(
            log_probs=scores.log_softmax(dim=2).gather(2, ids[:, :, None])[:, :, 0],
            mask=ids > 0,
            logits=scores if logits else None,
            hidden=scores[:, :, :8] if hidden else None,
        )

    def sample(self, pairs: Sequence[TrainingPair], count: int) -> list[list[str]]:
        return [[" ".join(pair.target.split()[number:]) or "So." for number in range(count)] for pair in pairs]


def _objective(plugin: Any, _: Path | None) -> None:
    example = _examples()[0]
    pairs = [
        TrainingPair(example=example, view=v, source=example.paper.abstract, target=example.references[v][0])
        for v in _VIEWS
    ]
    for case, batch in (("on one pair", pairs[:1]), ("on two pairs", pairs)):
        with _trying(plugin, case):
            _require(all(hasattr(example, name) for name in plugin.fields), "`fields` names one that Example lacks")
            request = TrainingRequest(views=_VIEWS, seed=0, objectives=(plugin,))
            (loss,) = request.objective_losses(_ToyModel(), batch).values()
            _require(loss.isfinite(), "its loss is not finite")
            _require(loss.requires_grad, "no gradient flows from its loss")
            loss.backward()


def _metric(plugin: Any, _: Path | None) -> None:
    first, *others = _examples()
    sound = Prediction(example=first, summaries={view: texts[0] for view, texts in first.references.items()})
    empty = Prediction(example=others[0], summaries=dict.fromkeys(_VIEWS, ""))
    found = []
    for case, batch in (("on one summary", [sound]), ("on a batch with an empty summary", [sound, empty])):
        with _trying(plugin, case):
            rows = measure(plugin, batch, Request(views=_VIEWS))
            _require(rows[0].values, "it gave no value")
            found.append(rows[0].values)
            same = all(
                math.isclose(value, found[-1].get(name, math.nan), abs_tol=1e-3) for name, value in found[0].items()
            )
            _require(same, "a value depends on the batch or on chance")


def _on_files(plugin: Plugin, sample: Path | None, results: Callable[[Path, Path], int]) -> None:
    """`results` counts what the plugin makes of a file, given a folder to write to. It may refuse a bad one."""
    with tempfile.TemporaryDirectory() as folder:
        for case, content in _BAD_FILES.items():
            (path := Path(folder, "bad.jsonl")).write_bytes(content)
            with _trying(plugin, f"on {case}, which should raise InputError"), contextlib.suppress(InputError):
                results(path, Path(folder, case))
        if sample:
            with _trying(plugin, f"on {sample}"):
                _require(results(sample, Path(folder, "sample")), "it gave nothing")


def _reader(plugin: Any, sample: Path | None) -> None:
    def papers(path: Path, _: Path) -> int:
        _require(0 <= (fit := plugin.match(Source(path))) <= 1, "`match` must return a number from 0 to 1")
        found = list(plugin.read(Source(path))) if fit else []
        _require(all(isinstance(each, Paper | Failure) for each in found), "`read` must yield Papers or Failures")
        return sum(isinstance(each, Paper) and bool(each.sentences) for each in found)

    _on_files(plugin, sample, papers)


def _dataset(plugin: Any, sample: Path | None) -> None:
    _on_files(plugin, sample, lambda path, _: sum(1 for _ in load_examples(plugin, path)))


def _builder(plugin: Any, sample: Path | None) -> None:
    def written(path: Path, output: Path) -> int:
        report = plugin.build(BuildRequest(source=path, output=output))
        _require(isinstance(report, BuildReport), "`build` must return a BuildReport")
        return sum(report.written.values())

    _on_files(plugin, sample, written)


_CHECKS: dict[str, Callable[[Any, Path | None], None]] = {
    "extractor": _extractor,
    "generator": _generator,
    "refiner": _refiner,
    "objective": _objective,
    "metric": _metric,
    "reader": _reader,
    "dataset": _dataset,
    "builder": _builder,
}
