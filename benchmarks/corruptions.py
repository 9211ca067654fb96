"""What the guard and the `faithfulness` metric catch among true sentences that were corrupted on purpose.

A true sentence is one of an abstract, in the third person. It is checked against the whole paper ("quoted"), and,
uncorrupted, against the body alone ("reworded"), which says the same in other words.

usage: python benchmarks/corruptions.py MUP_DATA [SENTENCES_OF_EACH_KIND]
"""

import random
import re
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from toolkit.core import Candidate, Draft, Example, Extract, Paper, Prediction, Registry, Request
from toolkit.plugins._shared.wording.voice import third_person

REQUEST = Request(views=("summary",))
NAME = re.compile(r"\b[A-Z][a-z]*[A-Z][A-Za-z]+\b")
PAIRS = "improves/worsens outperforms/underperforms reduces/increases better/worse faster/slower higher/lower "
PAIRS += "superior/inferior efficient/wasteful accurate/inaccurate robust/fragile effective/useless enhances/harms"
REVERSED = dict(pair.split("/") for pair in PAIRS.split())

Corruption = Callable[[str, Paper, Paper], str]  # sentence, its paper, another paper


def swap_name(sentence: str, paper: Paper, _: Paper) -> str:
    """The new name is from the same paper, which is the harder case."""
    names = sorted({name for each in paper.sentences for name in NAME.findall(each.text) if name not in sentence})
    return NAME.sub(random.Random(sentence).choice(names), sentence, count=1) if names else sentence


CORRUPTIONS: dict[str, Corruption] = {
    "changed number": lambda s, *_: re.sub(r"(?<= )\d+", lambda number: str(int(number[0]) + 3), s, count=1),
    "swapped name": swap_name,
    "negation": lambda s, *_: re.sub(r"\b(is|are|can) (?!not)", r"\1 not ", s, count=1),
    "reversed effect": lambda s, *_: re.sub(rf"\b({'|'.join(REVERSED)})\b", lambda m: REVERSED[m[0]], s, count=1),
    "another paper's claim": lambda s, _, other: third_person(other.abstract_sentences[-2].text),
}


def main(data: str, count: str = "40") -> None:
    registry = Registry()
    papers = [each.paper for each in registry.create("dataset", "mup").examples(Path(data))]
    guard, metric = registry.create("refiner", "guard"), registry.create("metric", "faithfulness")
    metric.load()
    true = [(third_person(each.text), paper) for paper in papers for each in paper.abstract_sentences]
    random.Random(0).shuffle(true)
    cases = {
        "true, quoted": [(sentence, paper) for sentence, paper in true if "authors" in sentence][: int(count)],
        "true, reworded": [(sentence, paper.without_abstract()) for sentence, paper in true[: int(count)]],
    }
    for kind, corrupt in CORRUPTIONS.items():
        cases[kind] = []
        for sentence, paper in true:
            if (
                len(cases[kind]) < int(count)
                and (wrong := corrupt(sentence, paper, papers[papers.index(paper) - 1])) != sentence
            ):
                cases[kind].append((wrong, paper))
    for kind, claims in cases.items():
        drafts = [
            Draft(Extract(p, {"summary": [0] * len(p.sentences)}), {"summary": [Candidate(s)]}) for s, p in claims
        ]
        predictions = [Prediction(example=Example(paper=paper), summaries={"summary": text}) for text, paper in claims]
        by_guard = fmean(bool(draft.warnings) for draft in guard.refine(drafts, REQUEST))
        by_metric = fmean(row.values["faithfulness"] < 100 for row in metric.score(predictions, REQUEST))
        print(f"{kind} ({len(claims)}): the guard flags {by_guard:.0%}, the metric {by_metric:.0%}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
