"""Our `rouge` metric against rouge-score: the same figures, and the time that each takes.

usage: python benchmarks/rouge_speed.py MUP_DATA
"""

import sys
import time
from pathlib import Path
from statistics import fmean

from rouge_score.rouge_scorer import RougeScorer

from toolkit.core import Prediction, Registry, Request, batched

KINDS = ["rouge1", "rouge2", "rougeL"]


def main(data: str) -> None:
    registry = Registry()
    examples = list(registry.create("dataset", "mup").examples(Path(data)))
    predictions = [Prediction(example=each, summaries={"summary": each.paper.abstract}) for each in examples]
    pairs = [(reference, each.paper.abstract) for each in examples for reference in each.references["summary"]]

    scorer, start = RougeScorer(KINDS, use_stemmer=True), time.perf_counter()
    expected = [scorer.score(*pair) for pair in pairs]
    theirs = time.perf_counter() - start

    metric, start = registry.create("metric", "rouge"), time.perf_counter()
    rows = [row for batch in batched(predictions, 32) for row in metric.score(batch, Request(views=("summary",)))]
    ours = time.perf_counter() - start

    for kind in KINDS:
        mean = fmean([row.values[kind] for row in rows], [row.weights[kind] for row in rows])
        print(f"{kind}: ours {mean:.4f}, rouge-score {100 * fmean(row[kind].fmeasure for row in expected):.4f}")
    print(f"{len(pairs)} pairs: ours {ours:.3f} s (with ROUGE-Lsum), rouge-score {theirs:.2f} s: {theirs / ours:.0f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
