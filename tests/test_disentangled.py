"""Hayashi et al.'s systems and recipes, and training at scale, on tiny models."""

import csv
import json
import math
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from statistics import stdev

import pytest
import torch
from samples import paper_of, record, texts, write_jsonl

from toolkit.core import (
    Checkpoint,
    ConfigError,
    Example,
    Pipeline,
    Registry,
    TokenScores,
    TrainingPair,
    TrainingRequest,
    check_plugin,
    read,
    train,
)
from toolkit.core._training import training_data as _training_data
from toolkit.core._training.judge import Judge

VIEWS = ("contribution", "context")
EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def history(folder):
    with open(Path(folder, "history.csv")) as file:
        return list(csv.DictReader(file))


@pytest.fixture
def quick(tiny_bart, built, tmp_path):
    """Trains for two steps."""

    def run(pipeline, name="run", settings=None, **arguments):
        options = {"generator.model": tiny_bart, "generator.max_tokens": 32, "generator.grounded": False}
        options |= {"train.steps": 2, "train.batch_size": 4, "train.validations": 1, **(settings or {})}
        arguments = {"extractor": "lead", "dataset": "s2orc", "data": built, **arguments}
        return train(pipeline, output=tmp_path / name, options=options, **arguments)

    return run


class Table:
    """Gives each of a target's two tokens the probability that its source names."""

    def score(self, pairs, **_):
        chances = torch.tensor([[float(each) for each in pair.source.split()] for pair in pairs])
        return TokenScores(log_probs=chances.log(), mask=torch.ones_like(chances))


def test_informativeness_against_a_value_worked_out_by_hand():
    example = Example(paper=paper_of("Tides rise."), outbound=("0.25", "0.25"), inbound=("0.125 0.125",))
    pairs = [
        TrainingPair(example=example, view="contribution", source="0.25 1", target="t"),  # a = ln 2, b = 2 ln 2
        TrainingPair(example=example, view="context", source="0.25 0.25", target="t"),  # a = 2 ln 2, b = 3 ln 2
        TrainingPair(example=example, view="summary", source="1 1", target="t"),  # a = 0, and no b
    ]

    def loss(**options):
        terms = (
            Registry().create("objective", "cross-entropy"),
            Registry().create("objective", "informativeness", options),
        )
        request = TrainingRequest(views=VIEWS, seed=0, objectives=terms)
        return sum(request.objective_losses(Table(), pairs).values()).item(), terms[1].statistics()["b"]

    ln2 = math.log(2)
    assert loss() == pytest.approx(((3 * ln2 - 0.05 * (2 * ln2 / 2 + 3 * ln2 / 4)) / 3, 2.5 * ln2))
    assert loss(weight=1, cap=1.5)[0] == pytest.approx((3 * ln2 - (2 * ln2 / 2 + 1.5 / 4)) / 3)


@pytest.mark.parametrize("rank", [4, None])
@pytest.mark.parametrize("head", [0, 1])
def test_a_views_gradient_reaches_only_its_own_head(tiny_bart, rank, head):
    mh = Registry().create("generator", "mh", {"model": tiny_bart, "lora_rank": rank, "checkpoint": None})
    model = mh.start_training(TrainingRequest(views=VIEWS, seed=0))
    encoded = []
    model.get_encoder().register_forward_hook(lambda _, __, output: encoded.append(len(output[0])))
    pair = TrainingPair(example=Example(paper=paper_of("A b.")), view=VIEWS[0], source="Tides rise.", target="They do.")
    mh.score([pair, replace(pair, view=VIEWS[1])]).cross_entropy()[head].backward()
    moved = [name for name, each in model.named_parameters() if each.grad is not None and each.grad.any()]
    assert any(f"heads.{head}." in name for name in moved) and any("encoder.layers" in name for name in moved)
    assert not any(f"heads.{1 - head}." in name for name in moved)
    assert encoded == [1]


def test_multihead_learns_both_views_and_decodes_alike_on_both_paths(quick, built):
    settings = {"generator.lora_rank": None, "train.steps": 100, "train.learning_rate": 5e-3}
    options = {"generator.checkpoint": quick("default", generator="mh", settings=settings).folder}
    reference, fast = (
        list(
            Pipeline.load(
                extractor="lead", generator="mh", refiners=[], options={**options, "generator.backend": backend}
            ).summarize(read(built))
        )
        for backend in ("torch", "ctranslate2-float32")
    )
    assert reference == fast
    assert {each.summaries["contribution"][:10] for each in fast} == {"We propose"}
    assert all(each.summaries["context"].startswith("Surveys") for each in fast)


@pytest.mark.parametrize("size", ["", "-small"])
@pytest.mark.parametrize("name", ["cc", "cc-inf", "mh", "mh-inf", "abstract"])
def test_each_recipe_trains_and_runs(quick, built, name, size):
    pipeline = f"hayashi-{name}{size}"
    run = quick(pipeline)
    assert ("informativeness.b" in history(run.folder)[0]) == ("inf" in name)
    assert ("validation_score" in run.record["result"]) == (not size)
    options = {"generator.checkpoint": run.folder, "generator.backend": "torch"}
    loaded = Pipeline.load(pipeline, extractor="lead", options=options)
    if size and "inf" not in name:
        check_plugin(loaded.generator)
    summary = next(loaded.summarize(read(built)))
    assert tuple(summary.summaries) == (("summary",) if name == "abstract" else VIEWS)
    assert not (summary.mended or any(text in summary.summaries.values() for text in texts(next(read(built)))))


def test_the_best_validation_score_picks_the_weights(quick, monkeypatch):
    score, bonuses = Judge.score, iter([200, 400, 0])
    monkeypatch.setattr(Judge, "score", lambda *arguments: score(*arguments) + next(bonuses))
    settings = {"train.select": "rouge1", "train.steps": 6, "train.validations": 3}
    run = quick("default", settings=settings)
    scores = {int(row["step"]): float(row["validation.rouge1"]) for row in history(run.folder) if row["validation"]}
    assert list(scores) == [2, 4, 6] and run.record["result"]["best_step"] == max(scores, key=scores.get) == 4
    assert "<polyline" in (run.folder / "loss.svg").read_text()
    with pytest.raises(ConfigError, match="unknown score 'rogue'"):
        quick("default", "other", {"train.select": "rogue"})


def test_two_processes_match_one(tiny_bart, built, tmp_path, cli):
    flags = ["train", "--pipeline=hayashi-mh-inf-small", "--extractor=lead", "--dataset=s2orc", f"--data={built}"]
    settings = [f"generator.model={tiny_bart}", "generator.dropout=0.1", "train.steps=3", "train.half_weights=false"]
    flags += ["--device=cpu", *(f"--set={each}" for each in [*settings, "train.precision=float32"])]
    assert cli(*flags, f"--output={tmp_path}/one").code == 0
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", f"--master-port={port}"]
    subprocess.run([*launch, "-m", "toolkit", *flags, f"--output={tmp_path}/two"], check=True, timeout=300)
    one, two = (Checkpoint.open(str(tmp_path / name)) for name in ("one", "two"))
    assert two.record["result"]["processes"] == 2
    torch.testing.assert_close(two.tensors(), one.tensors(), atol=2e-5, rtol=0)
    assert max(each.abs().max() for name, each in two.tensors().items() if "lora_B" in name) > 1e-3


def test_data_on_disk_trains_as_data_in_memory(quick, monkeypatch):
    in_memory = quick("default", "a")
    monkeypatch.setattr(_training_data, "_IN_MEMORY", 2)
    assert quick("default", "b").digest == in_memory.digest


def test_compare_gives_the_mean_and_spread_over_seeds(quick, built, tmp_path, cli):
    settings = {"train.steps": 25, "generator.lora_rank": None, "train.learning_rate": 5e-3}
    runs = [quick("hayashi-cc-small", f"seed{seed}", settings, seed=seed) for seed in (0, 1)]
    runs.append(quick("hayashi-cc-small", "longer", {"train.steps": 3}))
    flags = ["--dataset=s2orc", f"--data={built}", "--limit=2", "--set=generator.backend=torch"]
    result = cli("compare", *flags, *(f"--checkpoint={run.folder}" for run in runs), f"--output={tmp_path}/report")
    results = json.loads((tmp_path / "report/results.json").read_text())
    (group,) = results["seeds"]
    scores = [system["scores"]["rouge1"] for system in results["systems"] if system["name"] != "longer"]
    assert group["systems"] == ["seed0", "seed1"] and "±" in result.out and scores[0] != scores[1]
    assert r"$\pm$" in (tmp_path / "report/results.tex").read_text()
    assert "rouge1_seed_deviation" in (tmp_path / "report/results.csv").read_text()
    assert (group["mean"]["rouge1"], group["deviation"]["rouge1"]) == pytest.approx((sum(scores) / 2, stdev(scores)))


@pytest.mark.parametrize("generator", ["cc", "mh"])
def test_the_example_ranking_loss(quick, generator):
    run = quick("ranked", generator=generator, registry=EXAMPLES / "registry.toml")
    assert sum(float(row["ranking"]) for row in history(run.folder)) > 0


@pytest.mark.shipped
def test_the_example_generator_tunes_flan_t5_with_lora_under_informativeness(built, tmp_path):
    registry, options = (
        EXAMPLES / "registry.toml",
        {"train.steps": 1, "train.batch_size": 2, "generator.max_tokens": 24},
    )
    run = train("flan", dataset="s2orc", data=built, output=tmp_path, options=options, registry=registry)
    assert float(history(tmp_path)[0]["informativeness.b"]) > 0 and all("lora_" in name for name in run.arrays())
    assert list(next(Pipeline.load(checkpoint=tmp_path, registry=registry).summarize(read(built))).summaries) == [
        *VIEWS
    ]


def test_a_users_own_data_and_views(tiny_bart, tmp_path, cli):
    rows = [{"body": row["sections"][0]["text"], "gist": row["title"] + "."} for row in map(record, range(6))]
    data = write_jsonl(tmp_path / "mine.jsonl", rows)
    settings = [
        "dataset.text=body",
        "dataset.references.headline=gist",
        f"generator.model={tiny_bart}",
        "train.steps=1",
    ]
    flags = ["--extractor=lead", "--dataset=jsonl", f"--data={data}", f"--output={tmp_path}/run"]
    assert cli("train", *flags, *(f"--set={each}" for each in settings)).code == 0
    (row,) = cli("run", "--extractor=lead", f"--set=generator.checkpoint={tmp_path}/run", "--format", "jsonl").rows
    assert list(row["summaries"]) == ["headline"]
