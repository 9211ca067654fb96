"""Blinded, shuffled sheets for the human evaluations of Hayashi et al. and MuP."""

import csv
import json
import random
import string
from collections.abc import Mapping, Sequence
from pathlib import Path

from .._base.errors import ConfigError, InputError
from .._base.escaping import cell
from .._base.files import atomic_text
from .._data.example import Example
from .._data.summary import Summary
from .._output.output import write_papers

SCALES = ("faithfulness", "readability", "coverage")
QUESTIONS = {"usefulness": ("preferred",), "best-worst": ("best", "worst"), "mup": (*SCALES, "style")}
_SYSTEMS = {"usefulness": (2, 2), "best-worst": (3, 26), "mup": (1, 26)}  # fewest and most
_INSTRUCTIONS = {
    "usefulness": "Suppose that you are to review each paper. In the column `preferred`, give the letter of the "
    "summary that would help you more.",
    "best-worst": "Each letter has a summary of the paper's contribution and one of its context. In `best`, give the "
    "letter whose two summaries keep these apart best. In `worst`, give the letter that does so worst.",
    "mup": "Rate each summary from 1 (poor) to 5 (excellent).\n\nfaithfulness: are its names, numbers and claims as in "
    "the paper?\nreadability: is it fluent, coherent and grammatical?\ncoverage: does it hold the points that the "
    "paper's reference summaries make?\n\nIn `style`, write `summary` or `review`: which does it read like?",
}


def write_sheets(
    kind: str,
    examples: Sequence[Example],
    systems: Mapping[str, Sequence[Summary]],
    folder: Path,
    *,
    papers: int,
    raters: int,
    seed: int,
) -> None:
    """Each rater gets the same items in an order of their own, with the systems under letters drawn for each row."""
    fewest, most = _SYSTEMS[kind]
    if not fewest <= len(systems) <= most:
        wanted = str(fewest) if fewest == most else f"{fewest} to {most}"
        raise ConfigError(f"a {kind} study takes {wanted} systems, not {len(systems)}. Name each with --predictions.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: already exists, and may hold answers. Name a new folder.")
    generator = random.Random(seed)
    chosen = generator.sample(range(len(examples)), min(papers, len(examples)))
    items = (
        [(index, [name]) for index in chosen for name in systems]
        if kind == "mup"
        else [(i, list(systems)) for i in chosen]
    )
    for number, index in enumerate(chosen, 1):
        with atomic_text(folder / "sheets" / "papers" / f"paper-{number}.txt") as file:
            write_papers([examples[index].paper], file)
            if kind == "mup":
                references = examples[index].references.get("summary", ())
                file.writelines(f"\nReference summary {n}\n{text}\n" for n, text in enumerate(references, 1))

    key = {}
    for rater in range(1, raters + 1):
        columns = ["summary"] if kind == "mup" else list(string.ascii_uppercase[: len(systems)])
        # A byte-order mark makes Excel read the file as UTF-8.
        with atomic_text(folder / "sheets" / f"rater-{rater}.csv") as file:
            file.write("\ufeff")
            writer = csv.writer(file)
            writer.writerow(["item", "paper", "title", *columns, *QUESTIONS[kind]])
            for row, (index, names) in enumerate(generator.sample(items, len(items)), 1):
                item, order, paper = f"r{rater}-i{row}", generator.sample(names, len(names)), examples[index].paper
                key[item] = {"rater": rater, "paper_id": paper.paper_id, "systems": order}
                texts = [_shown(systems[name][index]) for name in order]
                cells = [item, f"paper-{chosen.index(index) + 1}.txt", paper.title, *texts]
                writer.writerow([*map(cell, cells), *[""] * len(QUESTIONS[kind])])
    with atomic_text(folder / "sheets" / "instructions.txt") as file:
        file.write(f"{_INSTRUCTIONS[kind]}\n\nThe papers are in the folder `papers`. Save your sheet as CSV.\n")
    with atomic_text(folder / "key.json") as file:
        json.dump({"format": "toolkit-study", "version": 1, "kind": kind, "seed": seed, "items": key}, file, indent=1)


def _shown(summary: Summary) -> str:
    if len(summary.summaries) == 1:
        return next(iter(summary.summaries.values()))
    order = sorted(summary.summaries, key=lambda view: (view != "contribution", view))
    return "\n\n".join(f"{view.capitalize()}: {summary.summaries[view]}" for view in order)
