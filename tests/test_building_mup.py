"""`toolkit build mup`, on invented reviews."""

import gzip
import json

import pytest
from samples import SHARED, needs_shared, record, write_jsonl

from toolkit.core import EXAMPLE_PAPER, Registry, build
from toolkit.plugins.builders.mup.filters import first_paragraph, objection

SUMMARY = "The paper maps a glacier from photographs that a drone takes, and compares the maps with surveys by hand."
OTHER = "The authors turn photographs into maps, which halves the error and needs no marks on the ground at all."


def v1(forum, key, kind="Official_Review", **content):
    return {"id": key, "forum": forum, "invitation": f"Venue/2020/Paper1/-/{kind}", "content": content}


def v2(forum, key, kind="Official_Review", **content):
    wrapped = {name: {"value": value} for name, value in content.items()}
    return {"id": key, "forum": forum, "invitations": [f"Venue/2024/Submission1/-/{kind}"], "content": wrapped}


def summaries_in(folder):
    dataset = Registry().create("dataset", "mup")
    examples = [each for path in folder.glob("*.jsonl") if path.stat().st_size for each in dataset.examples(path)]
    return {each.paper.paper_id: each.references["summary"] for each in examples}


def test_both_versions_of_the_api(cli, tmp_path):
    source = tmp_path / "export"
    (source / "papers").mkdir(parents=True)
    replies = [
        v2("Ab1", "r1", summary=SUMMARY, strengths="It is nice."),
        v2("Ab1", "r2", summary=f"{OTHER} I like it."),
        v2("Ab1", "m", kind="Meta_Review", summary=OTHER),
        {**v2("Ab1", "r3", summary=OTHER), "ddate": 1},
    ]
    submission = {**v2("Ab1", "Ab1", kind="Submission", title="Tidemark"), "details": {"replies": replies}}
    (source / "new.json").write_text(json.dumps({"notes": [submission]}, indent=1))
    old = [
        v1("SP:1", "r4", review=f"Summary:\n{OTHER}\n\nI have doubts."),
        v1("SP:1", "r5", review=f"{SUMMARY} It is well written."),
        v1("SP:1", "c", kind="Official_Comment", comment=SUMMARY),
        v1("Lost", "r6", review=SUMMARY),
        replies[0],
    ]
    write_jsonl(source / "old.jsonl", old)
    with (source / "old.jsonl").open("a") as file:
        file.write("{cut\n")
    (source / "papers/Ab1.md").write_bytes(EXAMPLE_PAPER.read_bytes())
    write_jsonl(source / "papers/parsed.jsonl", [record(1), record(2)])
    result = cli("build", "mup", source, "--output", tmp_path / "data")
    assert result.code == 1 and "old.jsonl, line 6" in result.err
    assert summaries_in(tmp_path / "data") == {"Ab1": (SUMMARY,), "SP:1": (OTHER,)}
    for reason in ("in the first person", "with an opinion", "papers without reviews", "whose text is missing"):
        assert any(line.split()[0] == "1" and reason in line for line in result.out.splitlines()), reason


def test_a_source_without_reviews_is_refused(cli, mup, tmp_path):
    result = cli("build", "mup", mup, "--output", tmp_path)
    assert result.code == 2 and "holds no reviews" in result.err


@pytest.mark.parametrize(
    "review",
    [
        "It maps.\n\nMore.",
        "### Summary\n\nIt\nmaps.\nStrengths: many.",
        "**Summary of the paper:** It maps.",
        "--\nIt maps.",
    ],
)
def test_the_first_paragraph(review):
    assert first_paragraph(review) == "It maps."


def test_technical_words_are_neither_opinions_nor_pronouns():
    assert objection("It bounds the Type I error and the I/O cost of (I) an attack with a reward loss.", 5) is None


@needs_shared
def test_real_reviews(tmp_path):
    lines = (SHARED / "data/whole-reviews/iclr2017.jsonl.gz").read_bytes()
    (tmp_path / "some.jsonl").write_bytes(b"\n".join(gzip.decompress(lines).splitlines()[:30]))
    report = build("mup", tmp_path / "some.jsonl", output=tmp_path / "data")
    assert not report.failures and sum(report.written.values()) == len(summaries_in(tmp_path / "data")) > 20
