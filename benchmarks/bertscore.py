"""Our `bertscore` metric against the bert-score package, on the real model.

usage: python benchmarks/bertscore.py MUP_DATA [PAPERS]
"""

import itertools
import sys
from pathlib import Path

import bert_score

from toolkit.core import Example, Prediction, Registry, Request


def main(data: str, count: str = "10") -> None:
    registry = Registry()
    examples = list(itertools.islice(registry.create("dataset", "mup").examples(Path(data)), int(count)))
    texts, golds = [each.paper.abstract for each in examples], [each.references["summary"][0] for each in examples]
    metric = registry.create("metric", "bertscore")
    metric.load()
    predictions = [
        Prediction(example=Example(paper=each.paper, references={"summary": (gold,)}), summaries={"summary": text})
        for each, text, gold in zip(examples, texts, golds, strict=True)
    ]
    ours = [row.values["bertscore"] / 100 for row in metric.score(predictions, Request(views=("summary",)))]
    folder = metric.runtime.model_folder(metric.options.model, option="bertscore.model")
    theirs = bert_score.score(texts, golds, model_type=str(folder), num_layers=metric.options.layer, batch_size=2)[2]
    gap = max(abs(a - b) for a, b in zip(ours, theirs.tolist(), strict=True))
    print(f"{len(ours)} pairs: greatest difference {gap:.1e}")


if __name__ == "__main__":
    main(*sys.argv[1:])
