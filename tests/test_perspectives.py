"""Several summaries of one paper, and the metric for them."""

import json

import pytest
from samples import paper_of, record, write_jsonl

from toolkit.core import Example, Prediction, Registry, Request, Summary, compare


def test_perspectives_differ_and_have_evidence(cli, tmp_path):
    flags = ["run", "--pipeline=lexrank", "--perspectives=3"]
    (row,) = cli(*flags, "--format", "jsonl").rows
    assert len(set(row["perspectives"])) == 3 and row["perspectives"][0] == row["summaries"]["summary"]
    assert all(Summary.from_dict(row).perspective_evidence)
    assert "the results" in cli(*flags).out
    assert "perspective" in cli(*flags, "--format=csv").out.splitlines()[0]
    assert "the results" in cli(*flags, "--format=html").out
    assert "perspectives" not in cli(*flags[:2], "--format", "jsonl").rows[0]


def test_each_reference_is_scored_against_its_closest_perspective():
    texts = ("tides rise daily", "bees make honey")
    example = Example(paper=paper_of("Tides rise."), references={"summary": texts})
    metric = Registry().create("metric", "perspectives")
    metric.load()
    both, one = metric.score(
        [Prediction(example=example, summaries={"summary": texts[0]}, perspectives=each) for each in (texts, ())],
        Request(views=("summary",)),
    )
    expected = {"perspectives_coverage": 100, "perspectives_each": 50, "perspectives_overlap": 0}
    assert both.values == pytest.approx(expected) and one.values["perspectives_coverage"] == pytest.approx(50)


def test_compare_scores_perspectives(cli, tmp_path):
    reviews = ["It maps a glacier from photographs.", "The whole survey cost less than a week of work."]
    mup = write_jsonl(tmp_path / "mup.jsonl", [{**record(0), "summaries": reviews}])
    flags = ["--dataset=mup", f"--data={mup}", "--pipeline=lexrank", "--perspectives=3", f"--output={tmp_path}"]
    flags.append("--set=generator.sentences=2")
    assert cli("compare", *flags).code == 0
    scores = json.loads((tmp_path / "results.json").read_text())["systems"][0]["scores"]
    assert scores["perspectives_coverage"] > scores["rouge_mean"] + 1 and scores["perspectives_overlap"] < 100


def test_perspectives_are_written_for_the_view_that_they_are_scored_against(built, tmp_path):
    results = compare(["gat"], dataset="s2orc", data=built, perspectives=2, limit=3, output=tmp_path)
    for row in map(json.loads, (tmp_path / "predictions/gat.jsonl").read_text().splitlines()):
        assert row["perspectives"][0] == row["summaries"]["contribution"]
    assert not results["higher_is_better"]["perspectives_overlap"]
