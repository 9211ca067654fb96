"""Score a model in training by the summaries that it writes for the validation papers."""

from collections.abc import Mapping, Sequence

from .._base.batching import batched
from .._base.errors import ConfigError, unknown
from .._data.example import Example
from .._data.summary import Summary
from .._evaluation.scoring import weighted_means
from .._pipeline.stages import Stages
from .._plugin.interfaces import Measures, Metric, Prediction, Request
from .processes import Processes


class Judge:
    """Scores the summaries of the validation papers. `sign` is 1 if a higher score is better, else -1."""

    def __init__(
        self, stages: Stages, metric: Metric, name: str, examples: Sequence[Example], views: tuple[str, ...]
    ) -> None:
        self._stages, self._metric, self._name, self._views = stages, metric, name, views
        self._examples = [example for example in examples if example.paper.sentences]
        self.sign = 1 if metric.rises_with_quality(name) else -1
        # A trial finds a wrong name before the first step.
        trial = self._examples[:8]
        known = weighted_means(self._measure(trial, [dict.fromkeys(views, e.paper.sentences[0].text) for e in trial]))
        if name not in known:
            raise ConfigError(f"train.select: {unknown('score', name, ['loss', *known])}")

    def _measure(self, examples: Sequence[Example], texts: Sequence[Mapping[str, str]]) -> Sequence[Measures]:
        predictions = [Prediction(example=e, summaries=t) for e, t in zip(examples, texts, strict=True)]
        return self._metric.score(predictions, Request(views=self._views))

    def score(self, processes: Processes) -> float:
        """A paper that fails counts as an empty summary."""
        rows: list[Measures] = []
        blank = dict.fromkeys(self._views, "")
        for batch in processes.share(list(batched(self._examples, self._stages.writer.generator.papers_at_once))):
            results = self._stages.run([example.paper for example in batch], self._views)
            rows += self._measure(batch, [each.summaries if isinstance(each, Summary) else blank for each in results])
        return weighted_means(processes.gather(rows))[self._name]
