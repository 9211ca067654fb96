"""What a researcher relies on: checkpoints that hold their system, honest reports, and data and models in and out."""

import csv
import json
import shutil

import pyarrow
import pyarrow.parquet
import pytest
import torch
from safetensors.torch import save_file
from samples import record, write_jsonl

from toolkit.core import (
    ConfigError,
    InputError,
    Measures,
    Metric,
    ModelError,
    Objective,
    Pipeline,
    PluginError,
    Registry,
    Runtime,
    check_plugin,
    compare,
    export,
    read,
    score,
    train,
)
from toolkit.plugins.generators.cc import ControlCode

ROWS = [{"Body": record(n)["sections"][0]["text"], "summary": record(n)["summaries"][0]} for n in range(4)]


class Smooth(Objective):
    def loss(self, model, pairs):
        return model.score(pairs).cross_entropy().mean()


class Deaf(ControlCode):
    def losses(self, items, request):
        return {"own": self.score(items).cross_entropy().mean()}


@pytest.fixture
def quick(tiny_bart, mup, tmp_path):
    def run(name="run", settings=None, **arguments):
        options = {"generator.model": tiny_bart, "generator.max_tokens": 16, "train.steps": 2, "train.batch_size": 2}
        arguments = {"extractor": "lead", "dataset": "mup", "data": mup, **arguments}
        return train(output=tmp_path / name, options=options | (settings or {}), **arguments)

    return run


def test_a_checkpoint_holds_its_whole_system_also_without_the_registry(quick, mup, tmp_path, cli):
    own = train(
        "gat", dataset="mup", data=mup, output=tmp_path / "gat", options={"train.steps": 1, "extractor.hidden": 8}
    )
    (tmp_path / "mine.toml").write_text(
        'pipelines.mine = {extends = "default", refiners = ["guard"], options.guard.min_support = 0.1}'
    )
    settings = {"extractor.checkpoint": own.folder, "extractor.shortlist": 7}
    run = quick(pipeline="mine", extractor=None, settings=settings, registry=tmp_path / "mine.toml")
    digest = own.digest
    shutil.rmtree(own.folder)
    loaded = Pipeline.load(checkpoint=shutil.move(run.folder, tmp_path / "sent"))
    assert (loaded.extractor.checkpoint.digest, loaded.extractor.options.shortlist) == (digest, 7)
    assert [each.options.min_support for each in loaded.refiners] == [0.1]
    result = cli(
        "compare", "--dataset=mup", f"--data={mup}", f"--checkpoint={tmp_path}/sent", "-o", tmp_path / "report"
    )
    assert "trained on, which flatters it: 9 papers" in result.err and "papers changed by" in result.out
    other = cli(
        "run", f"--checkpoint={tmp_path}/sent", "--set=extractor.checkpoint=shipped:gat", "--set=extractor.hidden=64"
    )
    assert other.code == 0 and "other weights of 'gat'" in other.err


def test_an_objective_is_applied_or_refused(quick, mup, tmp_path, tiny_cc):
    assert list(quick("a", objectives=[Smooth(name="smooth")]).record["objectives"]) == ["smooth"]
    with pytest.raises(ConfigError, match="does not apply the objective 'smooth'"):
        quick("b", generator=Deaf(name="deaf"), objectives=[Smooth(name="smooth")])
    with pytest.raises(ConfigError, match="does not apply the objective 'informativeness'"):
        train("reviewer", dataset="mup", data=mup, output=tmp_path / "c", objectives=["informativeness"])
    assert not quick("d", generator=Deaf(name="deaf")).record["objectives"]
    with pytest.raises(PluginError, match="ignores the objectives"):
        check_plugin(Deaf({"checkpoint": tiny_cc, "backend": "torch"}, name="cc"))


def test_a_second_run_into_one_folder_is_refused(quick, monkeypatch):
    def meanwhile(*_):
        monkeypatch.undo()
        quick()

    monkeypatch.setattr(ControlCode, "start_training", meanwhile)
    with pytest.raises(InputError, match="another run"):
        quick()


def test_weights_that_match_nothing_are_refused(tiny_bart, tiny_cc, tmp_path):
    save_file({"other": torch.ones(1)}, shutil.copytree(tiny_bart, tmp_path / "model") / "model.safetensors")
    with pytest.raises(ModelError, match="not those of"):
        Runtime().load_model("AutoModelForSeq2SeqLM", str(tmp_path / "model"), option="model")
    save_file({}, shutil.copytree(tiny_cc, tmp_path / "run") / "weights.safetensors")
    with pytest.raises(ModelError, match="missing or incomplete"):
        next(Pipeline.load(checkpoint=tmp_path / "run").summarize(read(json.dumps(record(0)).encode())))


def test_a_sweep_two_names_and_a_table_for_a_paper(cli, mup, tmp_path):
    systems = [
        "--pipeline=lead",
        "--pipeline=again=abstract",
        "--sweep=lead:generator.sentences=1,4",
        "--column=rouge2",
    ]
    assert cli("compare", "--dataset=mup", f"--data={mup}", *systems, "-o", tmp_path).code == 0
    assert {each.stem for each in tmp_path.glob("predictions/*")} == {"again", "lead.sentences-1", "lead.sentences-4"}
    table = (tmp_path / "results.tex").read_text()
    assert r"system & rouge2 \\" in table and table.count(r"\textbf") == 1 and r"\dagger" in table
    own = cli(
        "compare",
        "--dataset=mup",
        f"--data={mup}",
        f"--predictions=old={tmp_path}/predictions/again.jsonl",
        *systems,
        "-o",
        tmp_path,
    )
    assert own.code == 2 and "would be overwritten" in own.err


@pytest.mark.parametrize("form", ["parquet", "csv", "jsonl", "folder"])
def test_the_dataset_table(form, tmp_path):
    path, table = tmp_path / f"data.{form}", pyarrow.Table.from_pylist(ROWS)
    if form == "parquet":
        pyarrow.parquet.write_table(table, path)
    elif form == "csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([ROWS[0], *(row.values() for row in ROWS)])
    elif form == "jsonl":
        write_jsonl(path, ROWS)
    else:
        path.mkdir()
        with pyarrow.ipc.new_stream(path / "data-00000-of-00001.arrow", table.schema) as stream:
            stream.write_table(table)
    examples = list(Registry().create("dataset", "table", {"text": "Body"}).examples(path))
    assert [(each.paper.word_count > 30, each.references["summary"]) for each in examples] == [
        (True, (row["summary"],)) for row in ROWS
    ]


def test_rows_objects_and_dicts_in_python(tmp_path):
    class Length(Metric):
        def score(self, predictions, request):
            return [Measures({"length": len(each.summaries["summary"])}) for each in predictions]

    given = {
        "data": ROWS,
        "dataset": Registry().create("dataset", "table", {"text": "Body"}),
        "metrics": [Length(), "rouge"],
    }
    texts = {str(number): row["summary"] for number, row in enumerate(ROWS, 1)}
    assert score(texts, **given).to_frame().loc["1", "rouge1"] == 100
    frame = compare(["lead"], predictions={"gold": texts}, output=tmp_path, **given).to_frame()
    assert frame.loc["lead", "length"] > frame.loc["gold", "length"]


def test_an_export_loads_without_the_toolkit_and_training_logs_to_tensorboard(quick, tiny_bart, tmp_path):
    from peft import PeftModel
    from transformers import AutoModelForSeq2SeqLM

    run = quick(settings={"train.learning_rate": 0.1, "train.log_to": "tensorboard"})
    assert b"cross-entropy" in b"".join(p.read_bytes() for p in run.folder.rglob("events.*"))
    whole = AutoModelForSeq2SeqLM.from_pretrained(export(run.folder, output=tmp_path / "whole"))
    base, ids = AutoModelForSeq2SeqLM.from_pretrained(tiny_bart), torch.tensor([[0, 9, 8, 2]])
    assert not torch.allclose(base(ids).logits, whole(ids).logits, atol=1e-2)
    adapted = PeftModel.from_pretrained(base, export(run.folder, output=tmp_path / "adapter", adapter=True))
    assert torch.allclose(adapted(input_ids=ids).logits, whole(ids).logits, atol=1e-3)


def test_a_pretrained_model_with_a_prefix_and_another_tokenizer(tiny_cc, tiny_bart, mup, tmp_path, cli):
    for path in export(tiny_cc, output=tmp_path / "model").glob("tokenizer*"):
        path.unlink()
    settings = [f"model={tmp_path}/model", f"tokenizer={tiny_bart}", "prefix=summary:", "min_tokens.summary=8"]
    flags = ["--pipeline=pretrained", *(f"--set=generator.{each}" for each in settings), "--limit=1"]
    assert "photographs" in cli("run", mup, *flags, "--format", "jsonl").rows[0]["summaries"]["summary"]
