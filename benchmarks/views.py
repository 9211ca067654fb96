"""Whether the contribution and context summaries differ, and are the right way round.

usage: python benchmarks/views.py PREDICTIONS.jsonl [BUILT_EXAMPLES.jsonl]
"""

import json
import sys
from pathlib import Path
from statistics import fmean

from rouge_score_rs import RougeScorer

from toolkit.core import Registry, ends_sentence, split_sentences

VIEWS = ("contribution", "context")
SCORER = RougeScorer(["rouge1"], use_stemmer=True)


def rouge1(first: str, second: str) -> float:
    return 100 * SCORER.score(first, second)["rouge1"].fmeasure


def main(predictions: str, examples: str | None = None) -> None:
    rows = map(json.loads, Path(predictions).read_text(encoding="utf-8").splitlines())
    texts = {row["paper_id"]: row["summaries"] for row in rows}
    pairs = [[each[view] for view in VIEWS] for each in texts.values()]
    classifier = Registry().create("extractor", "classifier")
    classifier.load()

    def novelty(text: str) -> float:
        """Every sentence gets the marker of the middle third, so that its position tells the classifier nothing."""
        return fmean(classifier.probabilities([(sentence, 1) for sentence in split_sentences(text)]))

    print(f"{len(pairs)} papers; words: {[round(fmean(len(p[i].split()) for p in pairs)) for i in (0, 1)]}")
    print(f"D-1 {100 - fmean(rouge1(*pair) for pair in pairs):.1f}")
    print(f"right way round {fmean(novelty(new) > novelty(old) for new, old in pairs):.1%}")
    print(f"end on a whole sentence {fmean(ends_sentence(text) for pair in pairs for text in pair):.1%}")
    built = list(Registry().create("dataset", "s2orc").examples(Path(examples))) if examples else []
    for view in VIEWS if built else ():
        scored = [(texts[e.paper.paper_id], e.references[view][0]) for e in built if e.references[view]]
        means = ", ".join(f"{v} summary {fmean(rouge1(text[v], gold) for text, gold in scored):.1f}" for v in VIEWS)
        print(f"ROUGE-1 against the {view} reference ({len(scored)} papers): {means}")


if __name__ == "__main__":
    main(*sys.argv[1:])
