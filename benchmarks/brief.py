"""The views of `brief`, each beside a simple rule.

usage: python benchmarks/brief.py findings BUILT.jsonl | limitations MARKED.jsonl | unheaded PAPERS | tldr DATA
"""

import re
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from toolkit.core import Paper, Pipeline, Registry, Summary, compare, read

NAMED = re.compile("limitation|weakness", re.I)


def measured_results(paper: Paper) -> str:
    """The first 130 words of the results that have a number and a p-value, an interval or "significant"."""
    cue = re.compile(r"\b[pP] ?[<=>≤]|\bCI\b|interval|ignifican")
    found = [s.text for s in paper.sentences if s.role == "results" and re.search(r"\d", s.text) and cue.search(s.text)]
    return " ".join(" ".join(found).split()[:130])


def after_the_word(paper: Paper) -> str:
    """Five sentences from the first that names a limitation or a weakness, after the introduction."""
    late = [each for each in paper.sentences if each.role not in ("abstract", "introduction", "background")]
    start = next((n for n, each in enumerate(late) if NAMED.search(f"{each.heading} {each.text}")), len(late))
    return "\n".join(each.text for each in late[start : start + 5])


RULES: dict[str, Callable[[Paper], str]] = {
    "findings": measured_results,
    "limitations": after_the_word,
    "tldr": lambda paper: paper.title,
}


def beside_its_rule(view: str, data: str) -> None:
    options = {"half": "test"} if view == "limitations" else {}
    papers = [each.paper for each in Registry().create("dataset", view, options).examples(Path(data))]
    rule = {paper.paper_id: {view: RULES[view](paper)} for paper in papers}
    settings = {f"dataset.{key}": value for key, value in options.items()}
    with tempfile.TemporaryDirectory() as folder:
        results = compare([view], dataset=view, data=data, predictions={"rule": rule}, options=settings, output=folder)
    for system in results["systems"]:
        scores = ", ".join(f"{name} {score:.1f}" for name, score in system["scores"].items() if "recall" not in name)
        print(f"{system['name']}, {results['papers']} papers: {scores}")


def unheaded(data: str) -> None:
    """Papers with a section "Limitations", first without its heading, and then without the section."""
    pipeline, inside, found, spoke = Pipeline.load("limitations"), [], [], []

    def quoted(paper: Paper) -> list[str]:
        (summary,) = pipeline.summarize(paper)
        return summary.summaries["limitations"].splitlines() if isinstance(summary, Summary) else []

    for paper in (each for each in read(data) if isinstance(each, Paper)):
        own = [each for each in paper.sections if re.fullmatch(r"[\W\d]*Limitations?\W*", each.heading, re.I)]
        if texts := {sentence.text for section in own for sentence in section.sentences}:
            bare = tuple(replace(each, heading="") if each in own else each for each in paper.sections)
            hits = [each in texts for each in quoted(replace(paper, sections=bare))]
            inside += hits
            found.append(any(hits))
            spoke.append(bool(quoted(replace(paper, sections=tuple(s for s in paper.sections if s not in own)))))
    print(
        f"{len(found)} papers: {fmean(inside):.1%} of the sentences are from that section, {fmean(found):.1%} get one"
    )
    print(f"Without the section, {fmean(spoke):.1%} still get a sentence")


if __name__ == "__main__":
    unheaded(sys.argv[2]) if sys.argv[1] == "unheaded" else beside_its_rule(*sys.argv[1:])
