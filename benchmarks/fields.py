"""The main job across fields: what each view holds by people's labels, and how it does with no abstract.

usage: python benchmarks/fields.py FIELDS.jsonl OUTPUT [--aclsum FILE] [--system NAME=PIPELINE[,STAGE.KEY=VALUE]...]...

FIELDS.jsonl is a split from `toolkit build jats`. Only its papers with labelled results and conclusions are used.
"""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path

from toolkit.core import Example, Paper, Pipeline, Registry, compare


def first_words(paper: Paper, roles: Iterable[str], count: int) -> str:
    texts = (each.text for role in roles for each in paper.sentences if role in (each.role, ""))
    return " ".join(" ".join(texts).split()[:count])


def write_rules(examples: list[Example], path: Path) -> None:
    """The first 100 words of the conclusion and then the discussion, and the first 50 of the body."""
    with path.open("w", encoding="utf-8") as file:
        for paper in (each.with_abstract_hidden().paper for each in examples):
            texts = {
                "contribution": first_words(paper, ["conclusion", "discussion"], 100),
                "context": first_words(paper, [""], 50),
            }
            print(json.dumps({"paper_id": paper.paper_id, "summaries": texts}), file=file)


def pipeline_of(system: str) -> Pipeline:
    name, _, rest = system.partition("=")
    recipe, *settings = rest.split(",")
    pipeline = Pipeline.load(recipe, options=dict(each.split("=") for each in settings), cache=True)
    pipeline.name = name
    return pipeline


def show(title: str, results: dict, names: list[str]) -> None:
    print(f"\n{title}, {results['papers']} papers")
    for system in results["systems"]:
        scores = (f"{name} {system['scores'][name]:.1f}" for name in names if name in system["scores"])
        print(f"  {system['name']}: {', '.join(scores)}", system["mended"] or "")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("fields", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--aclsum", type=Path)
    parser.add_argument("--without", help="a JSON file of ids by split, which ACLSum's papers must not be among")
    parser.add_argument("--system", action="append")
    parser.add_argument("--limit", type=int)
    given = parser.parse_args()
    pipelines = [pipeline_of(each) for each in given.system or ["default=default"]]
    examples = Registry().create("dataset", "examples", {"abstract": "shown"}).examples(given.fields)
    labelled = [e for e in examples if {"result", "conclusion"} <= {role for each in e.roles.values() for role in each}]
    given.output.mkdir(parents=True, exist_ok=True)
    data, rules = given.output / "labelled.jsonl", given.output / "rules.jsonl"
    data.write_text("".join(json.dumps(each.to_dict()) + "\n" for each in labelled), encoding="utf-8")
    write_rules(labelled, rules)

    common = {"views": ["contribution", "context"], "limit": given.limit}
    parts = ["has_result", "has_conclusion", "clean_context", "clear_opening", "whole_ending", "disentanglement1"]
    parts += ["contribution_words", "context_words"]
    metrics = ["parts", "disentanglement"]
    shown = {"dataset": "examples", "data": data, "options": {"dataset.abstract": "shown"}}
    show(
        "With the abstract",
        compare(pipelines, **shown, **common, metrics=metrics, output=given.output / "shown"),
        parts,
    )
    hidden = {"dataset": "examples", "data": data, "predictions": {"rules": rules}, "output": given.output / "hidden"}
    results = compare(pipelines, **hidden, **common, metrics=["rouge", *metrics])
    show("With the abstract hidden", results, ["contribution_rouge1", "context_rouge1", "rouge1", *parts])
    for test in (each for each in results["tests"] if each["score"] == "rouge_mean"):
        print("  {better} over {worse}: {difference:+.2f} mean ROUGE, {interval}".format(**test))
    if given.aclsum:
        aclsum = {"dataset": "roles", "data": given.aclsum, "options": {"dataset.without": given.without}}
        show("ACLSum", compare(pipelines, **aclsum, **common, metrics=metrics, output=given.output / "aclsum"), parts)


if __name__ == "__main__":
    main()
