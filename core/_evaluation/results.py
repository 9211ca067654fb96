"""The content of `results.json`: scores with intervals, paired tests, and a breakdown by field."""

import itertools
from collections import Counter
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any

import numpy as np

from ... import __version__
from .._base.errors import ConfigError, unknown
from .scoring import Task, data_frame, weighted_means
from .statistics import RESAMPLES, bootstrap_means, holm, interval, permutation_p_values
from .system import System


def gather_results(
    task: Task, systems: Sequence[System], seed: int, shown: Sequence[str] | None = None
) -> dict[str, Any]:
    """`shown` are the scores for the tables, in place of the metrics' headlines. Each of them is tested."""
    names = [name for name in task.owners if all(name in system.scores.scores for system in systems)]
    if not names:
        raise ConfigError("these metrics give no score on this data. Check --metric and --view.")
    columns, tested = [], []
    for metric in task.metrics:
        own = [name for name in metric.headline or names if name in names and task.owners[name] is metric]
        columns += own
        tested += own[:1]
    for name in set(shown or ()) - set(names):
        raise unknown("column", name, names)
    if shown:
        columns, tested = list(shown), list(shown)
    columns, tested = columns or names, tested or names[:1]

    # values and weights: (papers, systems, names). A value that does not apply has no weight.
    rows = [[system.scores.per_paper[each.paper.paper_id] for system in systems] for each in task.examples]
    values = np.array([[[m.values.get(name, 0) for name in names] for m in row] for row in rows], float)
    weights = np.array([[[m.weights.get(n, 1) * (n in m.values) for n in names] for m in row] for row in rows], float)
    flat = (len(rows), -1)
    samples = bootstrap_means(values.reshape(flat), weights.reshape(flat), seed).reshape(RESAMPLES, len(systems), -1)

    rivals = [index for index, system in enumerate(systems) if system.kind != "upper bound"]
    pairs = [(a, b, names.index(name)) for name in tested for a, b in itertools.combinations(rivals, 2)]
    tests = []
    if pairs:
        shares = values * weights / weights.sum(axis=0)
        raw = permutation_p_values(np.stack([shares[:, a, n] - shares[:, b, n] for a, b, n in pairs], axis=1), seed)
        for (a, b, n), p, adjusted in zip(pairs, raw.tolist(), holm(raw.tolist()), strict=True):
            gap = systems[a].scores.scores[names[n]] - systems[b].scores.scores[names[n]]
            if (gap < 0) == task.owners[names[n]].rises_with_quality(names[n]) and gap:
                a, b, gap = b, a, -gap
            tests.append(
                {
                    "score": names[n],
                    "better": systems[a].name,
                    "worse": systems[b].name,
                    "difference": gap,
                    "interval": interval(samples[:, a, n] - samples[:, b, n]),
                    "p": p,
                    "p_adjusted": adjusted,
                }
            )

    fields: dict[str, list[str]] = {}
    for example in task.examples:
        fields.setdefault(str(example.paper.field or "unknown"), []).append(example.paper.paper_id)
    entries: list[dict[str, Any]] = [
        {
            "name": system.name,
            "kind": system.kind,
            "scores": {name: system.scores.scores[name] for name in names},
            "intervals": {name: interval(samples[:, index, n]) for n, name in enumerate(names)},
            "words": fmean(
                len(each.summaries.get(view, "").split()) for each in system.summaries for view in task.views
            ),
            "seconds_per_paper": fmean(timed)
            if (timed := [s.seconds for s in system.summaries if s.seconds])
            else None,
            "by_field": {
                field: weighted_means(system.scores.per_paper[paper_id] for paper_id in ids)
                for field, ids in fields.items()
            },
            "failures": [failure.to_dict() for failure in system.failures],
            "empty_summaries": system.scores.empty_summaries,
            "notes": [*system.scores.notes, *system.notes],
            "warned": sum(bool(each.warnings) for each in system.summaries),
            "mended": _mended(system),
            "settings": system.settings,
            "signature": system.signature,
            "tokens": dict(sum((Counter(each.tokens) for each in system.summaries), Counter())),
        }
        for index, system in enumerate(systems)
    ]
    sign = -1 if task.owners[tested[0]].rises_with_quality(tested[0]) else 1
    entries.sort(key=lambda entry: (entry["kind"] == "upper bound", sign * entry["scores"][tested[0]]))
    return {
        "format": "toolkit-comparison",
        "version": 1,
        "toolkit_version": __version__,
        "papers": len(task.examples),
        "views": list(task.views),
        "fields": {field: len(ids) for field, ids in fields.items()},
        "signatures": dict(systems[0].scores.signatures),
        "columns": columns,
        "higher_is_better": {name: task.owners[name].rises_with_quality(name) for name in names},
        "statistics": {"resamples": RESAMPLES, "seed": seed, "level": 0.95, "correction": "Holm", "tested": tested},
        "systems": entries,
        "tests": tests,
        "seeds": _over_seeds(systems, names),
    }


def _mended(system: System) -> dict[str, int]:
    """For each refiner, in how many papers it changed a text."""
    return dict(Counter(name for summary in system.summaries for name in summary.mended))


def _over_seeds(systems: Sequence[System], names: Sequence[str]) -> list[dict[str, Any]]:
    """The mean and the sample standard deviation of each group of systems that differ in their seed alone."""
    groups: dict[tuple[str, str], list[System]] = {}
    for system in systems:
        if system.recipe:
            groups.setdefault(system.recipe, []).append(system)
    return [
        {
            "recipe": recipe,
            "systems": [system.name for system in group],
            "mean": {name: fmean(system.scores.scores[name] for system in group) for name in names},
            "deviation": {name: stdev(system.scores.scores[name] for system in group) for name in names},
        }
        for (recipe, _), group in groups.items()
        if len(group) > 1
    ]


class Results(dict[str, Any]):
    """What `results.json` holds."""

    def to_frame(self) -> Any:
        """A pandas data frame with a row for each system."""
        rows = [{"system": s["name"], "kind": s["kind"], "words": s["words"], **s["scores"]} for s in self["systems"]]
        return data_frame(rows, "system")
