"""Extractor, generator and refiners, run over a stream of papers."""

import json
import logging
import os
import shlex
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

from .. import __version__
from ._batching import batched
from ._cache import cache_key
from ._errors import ConfigError, Failure, InputError, ModelError, PluginError, ToolkitError, describe, unknown
from ._extract import Extract
from ._interfaces import Extractor, Generator, Refiner, Request
from ._paper import Paper
from ._plugin import Plugin
from ._quality import SHORT_PAPER
from ._registry import Registry, resolve_recipe, split_settings, stage_options
from ._runtime import Runtime
from ._summary import Candidate, Draft, Summary
from ._trainable import Trainable

log = logging.getLogger("toolkit")

_BATCH = 8


class Pipeline:
    """Use `Pipeline.load` for plugins by name, or the constructor for plugin objects."""

    def __init__(
        self,
        extractor: Extractor,
        generator: Generator,
        refiners: Sequence[Refiner] = (),
        *,
        views: Sequence[str] = ("contribution", "context"),
        name: str = "custom",
        cache: bool = False,
    ) -> None:
        self.extractor, self.generator, self.refiners, self.name = extractor, generator, tuple(refiners), name
        offered = generator.views
        self.views = tuple(views if offered is None else [view for view in views if view in offered] or offered)
        # Taking the fingerprints also finds every model, so that a missing one is reported before any work.
        self._fingerprint = cache_key(__version__, [plugin.fingerprint() for plugin in self._plugins])
        self._cache = generator.runtime.cache("summaries-1") if cache else None
        self._lock = threading.Lock()
        self._loaded = False

    @classmethod
    def load(
        cls,
        pipeline: str = "default",
        *,
        extractor: str | Extractor | None = None,
        generator: str | Generator | None = None,
        refiners: Sequence[str | Refiner] | None = None,
        options: Mapping[str, Any] | None = None,
        registry: Registry | str | os.PathLike[str] | None = None,
        device: str | None = None,
        runtime: Runtime | None = None,
        cache: bool = False,
    ) -> Self:
        """A named pipeline, with any of its stages replaced.

        `options` are those of `--set`, such as {"generator.beams": 2}. `cache` reuses results that are on disk.
        """
        registry = registry if isinstance(registry, Registry) else Registry(registry)
        runtime = replace(runtime or Runtime(), device=device) if device else runtime or Runtime()
        names = {
            stage: plugin if plugin is None or isinstance(plugin, str) else plugin.name
            for stage, plugin in (("extractor", extractor), ("generator", generator))
        }
        recipe = resolve_recipe(registry, pipeline, **names)
        stages: list[tuple[str, Any]] = [
            ("extractor", extractor or recipe.extractor),
            ("generator", generator or recipe.generator),
            *(("refiner", each) for each in (recipe.refiners if refiners is None else refiners)),
        ]
        labels = [label for stage in stages if isinstance(stage[1], str) for label in stage if label != "refiner"]
        settings = split_settings(options, labels)
        plugins = []
        for stage, plugin in stages:
            if isinstance(plugin, str):
                values = stage_options(stage, plugin, recipe.options, settings)
                plugin = registry.create(stage, plugin, values, runtime=runtime)
                if isinstance(plugin, Trainable) and not plugin.options.checkpoint:
                    raise _untrained(pipeline, stage, plugin.name, names, registry)
            plugins.append(plugin)
        return cls(plugins[0], plugins[1], plugins[2:], views=recipe.views, name=pipeline, cache=cache)

    def summarize(
        self, papers: Paper | Iterable[Paper | Failure], *, views: Sequence[str] | None = None
    ) -> Iterator[Summary | Failure]:
        """One result for each paper, in order, as they are finished. A `Failure` in the input is passed on.

        Models are loaded for the first paper that needs them, and then kept. Threads may share a pipeline.
        """
        if isinstance(papers, str | bytes | os.PathLike):
            raise TypeError("summarize takes papers: use read(path) or Paper.from_text(text)")
        chosen = tuple(dict.fromkeys([views] if isinstance(views, str) else views or self.views))
        for view in chosen:
            if self.generator.views is not None and view not in self.generator.views:
                raise ConfigError(f"{self.generator.name}: {unknown('view', view, self.generator.views)}")
        request = Request(views=chosen, candidates=max([1, *(refiner.candidates for refiner in self.refiners)]))
        batches = batched([papers] if isinstance(papers, Paper) else papers, _BATCH)
        return (result for batch in batches for result in self._summarize_batch(batch, request))

    @property
    def _plugins(self) -> list[Plugin]:
        return [self.extractor, self.generator, *self.refiners]

    def _summarize_batch(self, batch: list[Paper | Failure], request: Request) -> list[Summary | Failure]:
        keys = {
            index: cache_key(self._fingerprint, request.views, replace(item, source=None).to_dict())
            for index, item in enumerate(batch)
            if isinstance(item, Paper)
        }
        stored = self._cache.get(list(keys.values())) if self._cache else {}
        results: dict[int, Summary | Failure] = {}
        pending: dict[int, Paper] = {}
        for index, item in enumerate(batch):
            if isinstance(item, Failure):
                results[index] = item
            elif not item.sentences:
                results[index] = _failure(item, "no prose was found in it.")
            elif keys[index] in stored:
                row = json.loads(stored[keys[index]])
                results[index] = replace(Summary.from_dict(row), source=item.source, seconds=row["seconds"])
            else:
                pending[index] = item
        if pending:
            with self._lock:
                self._load()
                results.update(zip(pending, self._run_or_split(list(pending.values()), request), strict=True))
        if self._cache:
            done = {keys[index]: each for index in pending if isinstance(each := results[index], Summary)}
            self._cache.put({k: json.dumps({**s.to_dict(), "seconds": s.seconds}).encode() for k, s in done.items()})
        return [results[index] for index in range(len(batch))]

    def _load(self) -> None:
        if not self._loaded:
            for plugin in self._plugins:
                load_plugin(plugin)
            self._loaded = True

    def _run_or_split(self, papers: list[Paper], request: Request) -> list[Summary | Failure]:
        """Halving a batch that fails finds the paper at fault, and also recovers from a lack of memory."""
        try:
            return list(self._run(papers, request))
        except (ConfigError, ModelError, PluginError):
            raise
        except Exception as error:
            if len(papers) == 1:
                log.debug("%s", papers[0].paper_id, exc_info=True)
                return [_failure(papers[0], describe(error))]
        half = len(papers) // 2
        return self._run_or_split(papers[:half], request) + self._run_or_split(papers[half:], request)

    def _run(self, papers: list[Paper], request: Request) -> Iterator[Summary | Failure]:
        start = time.perf_counter()
        extracts = _call(self.extractor, "extract", papers, request, Extract)
        drafts = _call(self.generator, "generate", extracts, request, Draft)
        for refiner in self.refiners:
            drafts = _call(refiner, "refine", drafts, request, Draft)
        seconds = (time.perf_counter() - start) / len(papers)
        for paper, draft in zip(papers, drafts, strict=True):
            best = {view: draft.candidates[view][0] for view in request.views}
            if empty := [view for view, candidate in best.items() if not candidate.text.strip()]:
                yield _failure(paper, f"'{self.generator.name}' wrote nothing for the view '{empty[0]}'.")
                continue
            warnings = [*paper.warnings, *draft.extract.warnings, *draft.warnings]
            if paper.word_count < SHORT_PAPER:
                warnings.append(f"The paper is too short to summarize ({paper.word_count} words).")
            yield Summary(
                paper_id=paper.paper_id,
                title=paper.title,
                summaries={view: candidate.text for view, candidate in best.items()},
                evidence={view: tuple(candidate.evidence) for view, candidate in best.items()},
                warnings=tuple(dict.fromkeys(warnings)),
                source=paper.source,
                saw_abstract=bool(paper.abstract_sentences),
                seconds=seconds,
            )


def load_plugin(plugin: Plugin) -> None:
    try:
        plugin.load()
    except ToolkitError:
        raise
    except Exception as error:
        raise PluginError(f"the plugin '{plugin.name}' failed to load: {describe(error)}") from error


def _call(plugin: Plugin, method: str, items: Sequence[Any], request: Request, expected: type) -> list[Any]:
    try:
        results = getattr(plugin, method)(items, request)
        results = list(results) if isinstance(results, Iterable) else []
    except ToolkitError:
        raise
    except Exception as error:
        raise InputError(f"the plugin '{plugin.name}' failed: {describe(error)}") from error
    if len(results) != len(items) or not all(isinstance(result, expected) for result in results):
        raise PluginError(f"the plugin '{plugin.name}' must return one {expected.__name__} for each item of a batch.")
    for result in results:
        for view in request.views:
            if isinstance(result, Extract) and view not in result.scores:
                raise PluginError(f"the plugin '{plugin.name}' gave no scores for the view '{view}'.")
            if isinstance(result, Draft):
                found = result.candidates.get(view)
                if not (isinstance(found, Sequence) and found and all(isinstance(c, Candidate) for c in found)):
                    raise PluginError(f"the plugin '{plugin.name}' gave no list of Candidates for the view '{view}'.")
    return results


def _failure(paper: Paper, message: str) -> Failure:
    return Failure(source=paper.source or paper.paper_id, paper_id=paper.paper_id, message=message)


def _untrained(pipeline: str, stage: str, name: str, swapped: Mapping[str, Any], registry: Registry) -> ModelError:
    flags = {"pipeline": pipeline, **swapped, "registry": registry.path}
    command = " ".join(f"--{flag} {shlex.quote(str(value))}" for flag, value in flags.items() if value)
    return ModelError(
        f"the {stage} '{name}' has no trained weights. Train them with `toolkit train {command} --set "
        f"train.stage={stage} --dataset NAME --data PATH --output DIR`, then add --set {stage}.checkpoint=DIR."
    )
