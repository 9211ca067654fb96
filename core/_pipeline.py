"""Extractor, generator and refiners, run over a stream of papers."""

import json
import logging
import os
import shlex
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

from .. import __version__
from ._batching import batched
from ._cache import cache_key
from ._errors import ConfigError, Failure, ModelError, PluginError, describe, unknown
from ._interfaces import Extractor, Generator, Refiner
from ._paper import Paper
from ._perspectives import MOST_PERSPECTIVES
from ._plugin import Plugin
from ._registry import Registry, resolve_recipe, split_settings, stage_options
from ._runtime import Runtime
from ._stages import Stages, failure, load_plugin
from ._summary import Summary
from ._trainable import Trainable

log = logging.getLogger("toolkit")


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
                own, given = (stage_options(stage, plugin, each) for each in (recipe.options, settings))
                if own.get("checkpoint") == "none" and "checkpoint" in given:
                    # The recipe says how to train. What a checkpoint was in fact trained with goes before that.
                    learned = getattr(registry.plugin_class(stage, plugin), "learned", ())
                    own = {key: value for key, value in own.items() if key not in learned}
                values = {**own, **given}
                plugin = registry.create(stage, plugin, values, runtime=runtime)
                if isinstance(plugin, Trainable) and plugin.needs_checkpoint and not plugin.options.checkpoint:
                    raise _untrained(pipeline, stage, plugin.name, names, registry)
            plugins.append(plugin)
        return cls(plugins[0], plugins[1], plugins[2:], views=recipe.views, name=pipeline, cache=cache)

    def summarize(
        self, papers: Paper | Iterable[Paper | Failure], *, views: Sequence[str] | None = None, perspectives: int = 0
    ) -> Iterator[Summary | Failure]:
        """One result for each paper, in order, as they are finished. A `Failure` in the input is passed on.

        `perspectives` adds that many versions of the view `summary`, or else of the first view, which stress different
        things. Models are loaded for the first paper that needs them, and then kept. Threads may share a pipeline.
        """
        if isinstance(papers, str | bytes | os.PathLike):
            raise TypeError("summarize takes papers: use read(path) or Paper.from_text(text)")
        chosen = tuple(dict.fromkeys([views] if isinstance(views, str) else views or self.views))
        for view in chosen:
            if self.generator.views is not None and view not in self.generator.views:
                raise ConfigError(f"{self.generator.name}: {unknown('view', view, self.generator.views)}")
        if not 0 <= perspectives <= MOST_PERSPECTIVES:
            raise ConfigError(f"there can be up to {MOST_PERSPECTIVES} perspectives, not {perspectives}.")
        batches = batched([papers] if isinstance(papers, Paper) else papers, self.generator.papers_at_once)
        return (result for batch in batches for result in self._summarize_batch(batch, chosen, perspectives))

    def signature(self) -> str:
        """The plugins with their settings, for a reader who wants to repeat a run."""
        return " + ".join(plugin.signature() for plugin in self._plugins)

    @property
    def _plugins(self) -> list[Plugin]:
        return [self.extractor, self.generator, *self.refiners]

    def _summarize_batch(
        self, batch: list[Paper | Failure], views: tuple[str, ...], perspectives: int
    ) -> list[Summary | Failure]:
        keys = {
            index: cache_key(self._fingerprint, views, perspectives, replace(item, source=None).to_dict())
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
                results[index] = failure(item, "no prose was found in it.")
            elif keys[index] in stored:
                row = json.loads(stored[keys[index]])
                results[index] = replace(Summary.from_dict(row), source=item.source, seconds=row["seconds"])
            else:
                pending[index] = item
        if pending:
            with self._lock:
                self._load()
                stages = Stages(self.extractor, self.generator, self.refiners)
                run = partial(stages.run, views=views, perspectives=perspectives)
                results.update(zip(pending, _run_or_split(run, list(pending.values())), strict=True))
        if self._cache:
            done = {keys[index]: each for index in pending if isinstance(each := results[index], Summary)}
            self._cache.put({k: json.dumps({**s.to_dict(), "seconds": s.seconds}).encode() for k, s in done.items()})
        return [results[index] for index in range(len(batch))]

    def _load(self) -> None:
        if not self._loaded:
            for plugin in self._plugins:
                load_plugin(plugin)
            self._loaded = True


def _run_or_split(
    run: Callable[[list[Paper]], list[Summary | Failure]], papers: list[Paper]
) -> list[Summary | Failure]:
    """Halving a batch that fails finds the paper at fault, and also recovers from a lack of memory."""
    try:
        return run(papers)
    except (ConfigError, ModelError, PluginError):
        raise
    except Exception as error:
        if len(papers) == 1:
            log.debug("%s", papers[0].paper_id, exc_info=True)
            return [failure(papers[0], describe(error))]
    half = len(papers) // 2
    return _run_or_split(run, papers[:half]) + _run_or_split(run, papers[half:])


def _untrained(pipeline: str, stage: str, name: str, swapped: Mapping[str, Any], registry: Registry) -> ModelError:
    flags = {"pipeline": pipeline, **swapped, "registry": registry.path}
    command = " ".join(f"--{flag} {shlex.quote(str(value))}" for flag, value in flags.items() if value)
    return ModelError(
        f"the {stage} '{name}' has no trained weights. Train them with `toolkit train {command} --set "
        f"train.stage={stage} --dataset NAME --data PATH --output DIR`, then add --set {stage}.checkpoint=DIR."
    )
