"""Shards, and the engine for several processes."""

import json
import os
import subprocess
import sys

import pytest
from samples import record, write_jsonl

from toolkit.core import ConfigError, Pipeline, Ray, Registry
from toolkit.core._pipeline.ray import _placement

FRAGILE = """
import os, pathlib, psutil
from toolkit.plugins.extractors.lead import Lead

class Fragile(Lead):
    def load(self):
        with open("loads", "a") as file:
            print(os.getpid(), file=file)

    def extract(self, papers, request):
        if any(paper.paper_id == "SP:20" for paper in papers) and not os.path.exists("killed"):
            driver = psutil.Process().parent().parent()
            pathlib.Path("killed").write_text(str([each.cmdline() for each in driver.children()]))
            psutil.Process().kill()
        if any(paper.paper_id == "SP:44" for paper in papers):  # it kills every worker
            psutil.Process().kill()
        return super().extract(papers, request)
"""


@pytest.fixture
def corpus(tmp_path):
    return write_jsonl(tmp_path / "corpus.jsonl", map(record, range(45)))


def lines_in(folder):
    return [line for shard in sorted(folder.glob("part-*")) for line in shard.read_text().splitlines()]


def test_shards_resume_and_can_be_scored(cli, corpus, tmp_path):
    flags = ["run", corpus, "--pipeline=lead", "--shard-size=10", f"--output={tmp_path / 'shards'}"]
    assert cli(*flags, "--limit=15").code == 0 and len(lines_in(tmp_path / "shards")) == 15
    assert "15 papers are in the shards already" in cli(*flags).err and cli(*flags).code == 0
    assert lines_in(tmp_path / "shards") == cli(*flags[:3], "--format", "jsonl").out.splitlines()
    assert cli("score", tmp_path / "shards", "--dataset=mup", f"--data={corpus}").code == 0
    assert "other settings" in cli(*flags, "--set=generator.words=20").err
    assert "shards need --output" in cli(*flags[:4]).err and "for --engine ray" in cli(*flags, "--workers=2").err


def test_an_edited_paper_replaces_its_summary_in_the_shards(cli, tmp_path):
    flags = [
        "run",
        tmp_path / "a.jsonl",
        tmp_path / "b.txt",
        "--pipeline=abstract",
        "--shard-size=2",
        "-o",
        tmp_path / "out",
    ]
    for word in ("slow", "dull"):
        write_jsonl(tmp_path / "a.jsonl", [record(0), {**record(1), "abstractText": f"Surveys are {word}."}])
        (tmp_path / "b.txt").write_text(f"The old surveys of the coast were {word}.")
        assert cli(*flags).code == 0
    lines = lines_in(tmp_path / "out")
    assert len(lines) == 3 and ["dull" in line for line in lines] == [False, True, True]


def test_ray_gives_the_local_results_though_a_worker_is_killed(cli, corpus, tmp_path):
    pytest.importorskip("ray")
    (tmp_path / "fragile.py").write_text(FRAGILE)
    (tmp_path / "mine.toml").write_text('[plugins.extractor.fragile]\ntarget = "fragile.py:Fragile"\n')
    with corpus.open("a") as file:
        file.write("{broken\n")
    command = [sys.executable, "-m", "toolkit", "run", corpus, "--pipeline=lead", "--extractor=fragile", "--no-cache"]
    command += ["--registry=mine.toml", "--engine=ray", "--output=shards", "--device=cpu"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=240)
    assert result.returncode == 1 and "line 46" in result.stderr and not result.stdout, result.stderr
    local = cli("run", corpus, "--pipeline=lead", "--format", "jsonl")
    assert list(map(json.loads, lines_in(tmp_path / "shards"))) == local.rows[:40]
    assert result.stderr.count("every worker that took its batch died") == 5
    loads = (tmp_path / "loads").read_text().split()
    assert 2 <= len(loads) == len(set(loads)) <= os.cpu_count() + 4
    services = (tmp_path / "killed").read_text()
    assert "--node_ip_address=127.0.0.1" in services and "dashboard/dashboard.py" not in services


def test_a_worker_gets_a_gpu_or_else_cores(monkeypatch):
    cluster = {"CPU": 16, "GPU": 2, "memory": 9 * 2**30}
    assert _placement(cluster, None, "auto", 99) == (2, {"num_gpus": 1, "num_cpus": 4})
    assert _placement(cluster, None, "cpu", 99) == (4, {"num_gpus": 0, "num_cpus": 4})
    with pytest.raises(ConfigError, match="room for 2"):
        _placement(cluster, 3, "cuda", 99)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert _placement({**cluster, "GPU": 1}, None, "auto", 99)[0] == 4
    assert not any(each.uses_device for each in Pipeline.load("gat")._plugins([])[:2])


def test_an_engine_refuses_plugin_objects():
    with pytest.raises(ConfigError, match="Name them"):
        Pipeline.load("lead", extractor=Registry().create("extractor", "lead"), engine=Ray())
