"""Invented papers and data sets for the tests."""

import json
from pathlib import Path

import pytest

from toolkit.core import Paper, RawSection

SHARED = Path(__file__).resolve().parents[2] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the real data beside the repository")

TOPICS = ["glacier", "bridge", "orchard", "harbour", "library", "volcano", "railway", "beehive", "desert", "canal"]


def record(number):
    """A paper in MuP's flat layout."""
    topic = TOPICS[number % len(TOPICS)]
    new = f"We propose a method that maps each {topic} from {number + 2} photographs."
    old = f"Surveys of a {topic} are slow and cost a great deal."
    return {
        "paper_id": f"SP:{number}",
        "title": f"Mapping a {topic} from photographs",
        "abstractText": f"{old} {new} It halves the error of earlier maps.",
        "sections": [
            {
                "heading": "1 Introduction",
                "text": f"People have long measured every {topic} by hand. Such work takes weeks in the field. "
                f"Cameras have become cheap and light in recent years. In this paper we turn photographs of a {topic} "
                "into a map. Our method needs no marks on the ground.",
            },
            {
                "heading": "2 Results",
                "text": f"We mapped {number + 5} sites in one summer. The error fell by half against hand surveys. "
                "Rain and fog made some of the photographs useless. A second flight on a clear day closed those gaps. "
                "The whole survey cost less than one week of work by hand.",
            },
        ],
        "summaries": [
            f"The paper proposes a method that maps a {topic} from photographs.",
            f"The authors turn photographs of a {topic} into a map and halve the error.",
        ][: 1 + number % 2],
    }


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def paper_of(*paragraphs, abstract="", paper_id="p"):
    return Paper.build(paper_id=paper_id, abstract=abstract, sections=[RawSection("", "\n".join(paragraphs))])


def texts(paper):
    return [sentence.text for sentence in paper.sentences]
