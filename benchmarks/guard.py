"""What the guard costs in time, and whether any summary has a number that its paper lacks.

usage: python benchmarks/guard.py time PAPERS [COUNT]
       python benchmarks/guard.py numbers PAPERS PREDICTIONS.jsonl...
"""

import itertools
import json
import re
import sys
from pathlib import Path

from toolkit.core import EXAMPLE_PAPER, Paper, Pipeline, Summary, read

NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def time(papers: list[Paper], count: str = "16") -> None:
    """The two pipelines take turns, so that a change in the machine's load reaches both."""
    pipelines = {enabled: Pipeline.load(options={"guard.enabled": enabled}) for enabled in (True, False)}
    seconds = dict.fromkeys(pipelines, 0.0)
    for pipeline in pipelines.values():
        list(pipeline.summarize(read(EXAMPLE_PAPER)))
    for start, (enabled, pipeline) in itertools.product(range(0, int(count), 8), pipelines.items()):
        results = pipeline.summarize(papers[start : min(start + 8, int(count))])
        seconds[enabled] += sum(each.seconds or 0 for each in results if isinstance(each, Summary)) / int(count)
    print(
        f"s a paper: {seconds[True]:.2f} with, {seconds[False]:.2f} without ({seconds[True] / seconds[False] - 1:+.1%})"
    )


def numbers(papers: list[Paper], *files: str) -> None:
    known = {p.paper_id: set(NUMBER.findall(" ".join([p.title, *(s.text for s in p.sentences)]))) for p in papers}
    for file in files:
        rows = map(json.loads, Path(file).read_text(encoding="utf-8").splitlines())
        foreign = [set(NUMBER.findall(text)) - known[r["paper_id"]] for r in rows for text in r["summaries"].values()]
        print(f"{file}: {sum(map(bool, foreign))} of {len(foreign)} summaries have a number that the paper lacks")


if __name__ == "__main__":
    task, data, *rest = sys.argv[1:]
    {"time": time, "numbers": numbers}[task]([each for each in read(data) if isinstance(each, Paper)], *rest)
