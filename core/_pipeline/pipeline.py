"""Extractor, generator and refiners, run over a stream of papers."""

import json
import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, Self

from ... import __version__
from .._base.batching import batched
from .._base.cache import cache_key
from .._base.errors import ConfigError, Failure, ModelError, PluginError, describe, unknown
from .._data.paper import Paper
from .._data.summary import Summary
from .._data.view import View
from .._models.checkpoint import Checkpoint
from .._models.runtime import Runtime
from .._plugin.assembly import Assembly
from .._plugin.interfaces import Extractor, Generator, Refiner
from .._plugin.plugin import Plugin
from .._plugin.registry import Registry, name_of, resolve_recipe, split_settings
from .._plugin.trained_system import recipe_of, warn_of_differences
from .calling import failure, load_plugin
from .ray import Ray, map_on_ray
from .stages import MOST_PERSPECTIVES, Stages, Writer

log = logging.getLogger("toolkit")


class Pipeline:
    """An extractor, a generator and refiners. `Pipeline.load` takes them by name, and the constructor as objects.

    `generators` gives views a generator of their own.
    """

    def __init__(
        self,
        extractor: Extractor,
        generator: Generator,
        refiners: Sequence[Refiner] = (),
        *,
        views: Sequence[str] = ("contribution", "context"),
        name: str = "custom",
        cache: bool = False,
        generators: Mapping[str, Generator] | None = None,
    ) -> None:
        self.extractor, self.generator, self.refiners, self.name = extractor, generator, tuple(refiners), name
        self.generators = dict(generators or {})
        offered = self._offered
        self.views = tuple(views if offered is None else [v for v in views if v in offered] or generator.views or ())
        self._writer = Writer.of(generator, self.refiners)
        self._writers = {view: Writer.of(own, self.refiners) for view, own in self.generators.items()}
        self._styles = generator.registry.views
        # Taking the fingerprints also finds every model, so that a missing one is reported before any work.
        self._fingerprint = cache_key(
            __version__, [p.fingerprint() for p in (extractor, generator, *self._writer.refiners)]
        )
        self._cache = generator.runtime.cache("summaries-2") if cache else None
        self._lock = threading.Lock()
        self._loaded: list[Plugin] = []
        self._remote: tuple[Ray, dict[str, Any]] | None = None  # with the arguments that load it on a worker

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
        engine: Ray | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
    ) -> Self:
        """A named pipeline, with any of its stages replaced.

        `options` are those of `--set`, such as {"generator.beams": 2}. `cache` reuses results that are on disk.
        With an `engine`, papers are summarized by its workers, and all plugins must be given by name.
        A `checkpoint` brings the system that it was trained in, or its stages into a pipeline other than the default.
        """
        registry = Registry.of(registry)
        runtime = replace(runtime or Runtime(), device=device) if device else runtime or Runtime()
        names = {"extractor": name_of(extractor), "generator": name_of(generator)}
        if checkpoint:
            trained = Checkpoint.open(os.fspath(checkpoint))
            recipe = recipe_of(trained, registry, None if pipeline == "default" else pipeline, **names)
        else:
            recipe = resolve_recipe(registry, pipeline, **names)
        stages: list[tuple[str, Any]] = [
            ("extractor", extractor or recipe.extractor),
            ("generator", generator or recipe.generator),
            *(("refiner", each) for each in (recipe.refiners if refiners is None else refiners)),
        ]
        labels = [label for stage in stages if isinstance(stage[1], str) for label in stage if label != "refiner"]
        standing_in = {view: each.generator for view, each in registry.views.items() if each.generator}
        labels += [*standing_in.values(), *recipe.generators.values()]
        assembly = Assembly(registry, recipe, split_settings(options, labels), runtime, {"pipeline": pipeline, **names})
        plugins = [assembly.trained(stage, each) if isinstance(each, str) else each for stage, each in stages]
        warn_of_differences(plugins[0], plugins[1])
        offered = plugins[1].views
        needed = {view: name for view, name in standing_in.items() if offered is not None and view not in offered}
        own = {view: assembly.for_view(name) for view, name in (needed | recipe.generators).items()}
        loaded = cls(
            plugins[0], plugins[1], plugins[2:], views=recipe.views, name=pipeline, cache=cache, generators=own
        )
        if engine:
            if not all(isinstance(each, str) for _, each in stages):
                raise ConfigError("an engine's workers make their own plugins. Name them, in a registry if need be.")
            # A worker has its own cache and models, unless the caller named folders.
            own_settings = {key: each for key, each in vars(runtime).items() if each != getattr(Runtime(), key, each)}
            places = {
                "registry": registry.path,
                "runtime": own_settings | {"progress": False},
                "checkpoint": checkpoint,
            }
            arguments = {"pipeline": pipeline, **names, "refiners": refiners, "options": options, "cache": cache}
            loaded._remote = engine, arguments | places
        return loaded

    def summarize(
        self,
        papers: Paper | Iterable[Paper | Failure],
        *,
        views: Sequence[str] | None = None,
        perspectives: int = 0,
        varied: str | None = None,
    ) -> Iterator[Summary | Failure]:
        """One result for each paper, in order, as they are finished. A `Failure` in the input is passed on.

        `perspectives` adds that many versions of one view, which stress different things: of `varied`, else of
        `summary`, else of the first. Models are loaded for the first paper that needs them, and then kept. Threads may
        share a pipeline.
        """
        if isinstance(papers, str | bytes | os.PathLike):
            raise TypeError("summarize takes papers: use read(path) or Paper.from_text(text)")
        chosen = tuple(dict.fromkeys([views] if isinstance(views, str) else views or self.views))
        for view in chosen:
            if self._offered is not None and view not in self._offered:
                raise ConfigError(f"{self.generator.name}: {unknown('view', view, self._offered)}")
        if not 0 <= perspectives <= MOST_PERSPECTIVES:
            raise ConfigError(f"there can be up to {MOST_PERSPECTIVES} perspectives, not {perspectives}.")
        batches = batched([papers] if isinstance(papers, Paper) else papers, self.generator.papers_at_once)
        if self._remote:
            engine, arguments = self._remote
            start = partial(_start_worker, arguments, chosen, perspectives, varied)
            needs_device = any(each.uses_device for each in (self.extractor, *self._generators(chosen)))
            device = self.generator.runtime.device if needs_device else "cpu"
            return chain.from_iterable(map_on_ray(engine, start, batches, give_up=_all_failed, device=device))
        return (result for batch in batches for result in self._summarize_batch(batch, chosen, perspectives, varied))

    def signature(self) -> str:
        """The plugins with their settings, for a reader who wants to repeat a run."""
        return " + ".join(plugin.signature() for plugin in self._plugins(self.views))

    @property
    def _offered(self) -> Sequence[str] | None:
        return None if self.generator.views is None else [*self.generator.views, *self.generators]

    def _generators(self, views: Sequence[str]) -> list[Generator]:
        return [self.generators.get(view, self.generator) for view in views]

    def _plugins(self, views: Sequence[str]) -> list[Plugin]:
        """Those that the pipeline names, and the generators that these views have of their own."""
        own = [self.generators[view] for view in views if view in self.generators]
        return [self.extractor, self.generator, *self.refiners, *own]

    @cached_property
    def _steering(self) -> Refiner:
        registry = self.generator.registry
        return registry.create("refiner", registry.used_for("perspectives")[0], runtime=self.generator.runtime)

    def _summarize_batch(
        self, batch: list[Paper | Failure], views: tuple[str, ...], perspectives: int, varied: str | None
    ) -> list[Summary | Failure]:
        own = [self.generators[view].fingerprint() for view in views if view in self.generators]
        keys = {
            index: cache_key(self._fingerprint, own, views, perspectives, varied, replace(item, source=None).to_dict())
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
                styles = {view: View(**style) for view, style in row["styles"].items()}
                results[index] = replace(
                    Summary.from_dict(row), source=item.source, seconds=row["seconds"], styles=styles
                )
            else:
                pending[index] = item
        if pending:
            with self._lock:
                run = partial(
                    self._stages(views, perspectives).run, views=views, perspectives=perspectives, varied=varied
                )
                results.update(zip(pending, _run_or_split(run, list(pending.values())), strict=True))
        if self._cache:
            done = {keys[index]: each for index in pending if isinstance(each := results[index], Summary)}
            self._cache.put({key: _stored(summary) for key, summary in done.items()})
        return [self._styled(results[index]) for index in range(len(batch))]

    def _styled(self, result: Summary | Failure) -> Summary | Failure:
        return result if isinstance(result, Failure) else replace(result, styles={**self._styles, **result.styles})

    def _stages(self, views: Sequence[str], perspectives: int = 0) -> Stages:
        """With the plugins loaded that are needed for these views."""
        steering = self._steering if perspectives > 1 else None
        writers = [self._writers.get(view, self._writer) for view in views]
        if perspectives:
            writers.append(self._writers.get("summary", self._writer))
        for plugin in [self.extractor, steering, *(p for each in writers for p in (each.generator, *each.refiners))]:
            if plugin and not any(plugin is each for each in self._loaded):
                load_plugin(plugin)
                self._loaded.append(plugin)
        return Stages(self.extractor, self._writer, self._writers, steering)


def _stored(summary: Summary) -> bytes:
    styles = {view: style.model_dump() for view, style in summary.styles.items()}
    return json.dumps({**summary.to_dict(), "seconds": summary.seconds, "styles": styles}).encode()


def _start_worker(
    arguments: Mapping[str, Any], views: Sequence[str], perspectives: int, varied: str | None
) -> Callable[[Any], Any]:
    pipeline = Pipeline.load(**{**arguments, "runtime": Runtime(**arguments["runtime"])})
    return lambda batch: list(pipeline.summarize(batch, views=views, perspectives=perspectives, varied=varied))


def _all_failed(batch: list[Paper | Failure]) -> list[Failure]:
    cause = "every worker that took its batch died. If memory is short, lower --workers."
    return [each if isinstance(each, Failure) else failure(each, cause) for each in batch]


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
