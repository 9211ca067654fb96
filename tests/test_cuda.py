"""The GPU path against the CPU. These skip without a CUDA device. With -m "not shipped" nothing is downloaded."""

import pytest
import torch
from rouge_score_rs import RougeScorer

from toolkit.core import EXAMPLE_PAPER, Example, Pipeline, Prediction, Registry, Request, Runtime, read, train

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")

(PAPER,) = read(EXAMPLE_PAPER)


@pytest.mark.shipped
@pytest.mark.parametrize("name", ["default", "fast", "classifier"])
def test_a_shipped_pipeline(name):
    on_gpu, on_cpu = (next(Pipeline.load(name, device=each).summarize(PAPER)).summaries for each in ("cuda", "cpu"))
    assert all(RougeScorer(["rougeL"]).score(on_gpu[v], on_cpu[v])["rougeL"].fmeasure > 0.6 for v in on_cpu)


@pytest.mark.parametrize("name", ["bart-baseline-small", "guir-topic-small", "guir-two-step-small"])
def test_training_and_decoding_in_torch(name, tiny_bart, mup, tmp_path):
    options = {"generator.model": tiny_bart, "generator.max_tokens": 24, "train.steps": 2}
    run = train(name, dataset="mup", data=mup, output=tmp_path, options=options, runtime=Runtime(device="cuda"))
    pipeline = Pipeline.load(name, options={"generator.checkpoint": tmp_path, "generator.backend": "torch"})
    assert run.record["result"]["device"] == "cuda" and next(pipeline.summarize(PAPER)).summaries["summary"]
    assert pipeline.generator.decoder.model.dtype.itemsize == 2 and pipeline.generator.papers_at_once >= 8


@pytest.mark.parametrize("device", ["auto", "cuda"])
def test_decoding_by_whichever_back_end_works(tiny_cc, mup, device, cli):
    def summaries(where):
        return [each.summaries for each in Pipeline.load(checkpoint=tiny_cc, device=where).summarize(read(mup))]

    assert sum(a == b for a, b in zip(summaries(device), summaries("cpu"), strict=True)) >= 8
    assert "cuda" in cli("doctor", f"--device={device}").out.splitlines()[-1].lower()


def test_bertscore(tiny_bert):
    example = Example(paper=PAPER, references={"summary": (PAPER.abstract,)})
    found = []
    for device in ("cuda", "cpu"):
        metric = Registry().create(
            "metric", "bertscore", {"model": tiny_bert, "layer": 2}, runtime=Runtime(device=device)
        )
        metric.load()
        (row,) = metric.score(
            [Prediction(example=example, summaries={"summary": PAPER.title})], Request(views=("summary",))
        )
        found.append(row.values["bertscore"])
    assert found[0] == pytest.approx(found[1], abs=1)
