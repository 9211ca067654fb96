"""Three perspectives against the single summary, and against three plain samples.

python benchmarks/perspectives.py MUP_FILE PIPELINE TEMPERATURE [PAPERS]
"""

import itertools
import sys
from pathlib import Path

import numpy as np

from toolkit.core import Pipeline, Prediction, Registry, Request, Summary

data, name, temperature, *limit = sys.argv[1:]
registry, request = Registry(), Request(views=("summary",))
examples = list(itertools.islice(registry.create("dataset", "mup").examples(Path(data)), *map(int, limit or [10**9])))
papers = [example.paper for example in examples]

results = Pipeline.load(name).summarize(papers, views=request.views, perspectives=3)
angles = [each.perspectives for each in results if isinstance(each, Summary)]
sampler = Pipeline.load(name, options={"generator.temperature": temperature})
for plugin in (sampler.extractor, sampler.generator):
    plugin.load()
extracts = sampler.extractor.extract(papers, Request(views=(*request.views, *sampler.generator.needs_scores)))
drafts = sampler.generator.generate(extracts, Request(views=request.views, candidates=3))
systems = {
    "three perspectives": angles,
    "the single summary": [texts[:1] for texts in angles],
    "three samples": [tuple(each.text for each in draft.candidates["summary"]) for draft in drafts],
}

weights = np.array([len(example.references["summary"]) for example in examples])
draws = np.random.default_rng(0).integers(len(examples), size=(2000, len(examples)))
metric, first = registry.create("metric", "perspectives"), None
for label, texts in systems.items():
    pairs = zip(examples, texts, strict=True)
    rows = metric.score([Prediction(example=e, summaries={"summary": t[0]}, perspectives=t) for e, t in pairs], request)
    coverage, each = (np.array([row.values[f"perspectives_{key}"] for row in rows]) for key in ("coverage", "each"))
    first = coverage if first is None else first
    low, high = np.percentile(np.average((first - coverage)[draws], axis=1, weights=weights[draws]), [2.5, 97.5])
    print(
        f"{label}: coverage {np.average(coverage, weights=weights):.2f}, each {np.average(each, weights=weights):.2f}, "
        f"overlap {np.mean([row.values.get('perspectives_overlap', np.nan) for row in rows]):.1f}; behind the "
        f"perspectives by {np.average(first - coverage, weights=weights):.2f} [{low:.2f}, {high:.2f}]"
    )
