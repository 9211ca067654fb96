"""What release 0b0def1 offered and stored keeps working. tests/release/write.py wrote the files with it."""

import csv
import json
import runpy
import shutil
from pathlib import Path

import pytest

from toolkit.core import Paper, Pipeline, Registry, Summary, read, score, train

STORED = Path(__file__).with_name("release")


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "release"))


def rows(name):
    return [json.loads(line) for line in Path(name).read_text(encoding="utf-8").splitlines()]


def test_every_public_name_flag_and_option_is_still_there():
    then, now = json.loads(Path("public.json").read_text()), runpy.run_path("write.py")["public_names"]()
    assert set(then.pop("pipelines")) <= set(now["pipelines"])
    for part, entries in then.items():
        lost = {name: set(each) - set(now[part].get(name, ())) for name, each in entries.items()}
        assert not {name: each for name, each in lost.items() if each or name not in now[part]}
    for name, parameters in then["names"].items():
        assert [each for each in now["names"][name] if each in parameters] == parameters, name


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("gat", {"pipeline": "gat", "options": {"extractor.checkpoint": "gat", "extractor.backend": "torch"}}),
        ("gat", {"checkpoint": "gat", "options": {"extractor.backend": "torch"}}),  # int8 rounds by processor
        ("cc", {"extractor": "lead", "options": {"generator.checkpoint": "cc"}}),
        ("cc", {"checkpoint": "cc"}),
        ("short", {"pipeline": "short", "registry": "registry.toml"}),
    ],
)
def test_checkpoints_and_a_registry_give_the_summaries_that_they_gave(name, arguments):
    found = [each.summaries for each in Pipeline.load(**arguments).summarize(read("mup.jsonl"))]
    assert found == [Summary.from_dict(row).summaries for row in rows(f"{name}.jsonl")]
    assert score(f"{name}.jsonl", dataset="mup", data="mup.jsonl").scores["rouge1"] > 10


def test_an_unfinished_run_goes_on(cli):
    settings = [
        "generator.model=bart",
        "generator.source_tokens=256",
        "generator.max_tokens=40",
        "generator.lora_rank=2",
    ]
    settings += ["train.batch_size=4", "train.validations=1", "train.steps=6"]
    result = cli(
        "train",
        "--extractor=lead",
        "--dataset=mup",
        "--data=mup.jsonl",
        "-o",
        "unfinished",
        *(f"--set={each}" for each in settings),
    )
    assert result.code == 0 and "Resuming after step" in result.err, result.err


def test_papers_and_built_examples_open_whole():
    (row,) = rows("read.jsonl")
    again = Paper.from_dict(row).to_dict()
    assert [each["sentences"] for each in again["sections"]] == [each["sentences"] for each in row["sections"]]
    examples = list(Registry().create("dataset", "examples").examples(Path("built/mup.jsonl")))
    assert [each.hidden_abstract for each in examples] == [each["hidden_abstract"] for each in rows("built/mup.jsonl")]
    assert examples[0].from_abstract == ("contribution", "context") and not examples[0].paper.abstract
    trained = train("gat", dataset="examples", data="built/mup.jsonl", output="new", options={"train.steps": 1})
    assert set(trained.record["views"]) == {"summary", "contribution", "context"}


def test_shards_go_on_though_a_paper_now_reads_differently(cli):
    assert next(read("paper.md")).paper_id != rows("shards/part-000000.jsonl")[0]["paper_id"]
    assert cli("run", "paper.md", "mup.jsonl", "--pipeline=lead", "--shard-size=2", "-o", "shards").code == 0
    assert [row["paper_id"] for row in rows("shards/part-000002.jsonl")] == ["SP:2", "SP:3"]


def test_a_study_is_analyzed(cli):
    for sheet in Path("study/sheets").glob("*.csv"):
        table = list(csv.DictReader(sheet.read_text(encoding="utf-8-sig").splitlines(keepends=True)))
        with sheet.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(table[0]))
            writer.writeheader()
            writer.writerows({**row, "preferred": "A"} for row in table)
    result = json.loads(cli("study", "analyze", "study", "--format=json").out)
    assert (set(result["systems"]), result["raters"], result["unanswered"]) == ({"a", "b"}, 2, 0)
