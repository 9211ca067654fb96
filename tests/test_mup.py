"""The systems of the MuP overview, on tiny models."""

import csv
import zipfile

import pytest
import torch
from samples import paper_of, record, texts, write_jsonl

from toolkit.core import (
    EXAMPLE_PAPER,
    ConfigError,
    InputError,
    ModelError,
    Pipeline,
    Registry,
    Request,
    Runtime,
    TrainingRequest,
    check_plugin,
    read,
    train,
)
from toolkit.plugins.generators._longformer import led_of_bart

(PAPER,) = read(EXAMPLE_PAPER)
SUMMARY = Request(views=("summary",))
QUICK = {"train.steps": 2, "train.batch_size": 2, "train.validations": 1}


def created(kind, name, **options):
    plugin = Registry().create(kind, name, options)
    plugin.load()
    return plugin


def in_training(name, mup, **options):
    """An untrained generator, its model, its items and the request."""
    generator = Registry().create("generator", name, {"grounded": False, "show_abstract": 1, **options})
    objectives = (created("objective", "cross-entropy"),)
    request = TrainingRequest(
        views=("summary",), seed=0, extractor=created("extractor", "sections", roles=[]), objectives=objectives
    )
    torch.manual_seed(0)
    model = generator.start_training(request).eval()
    return generator, model, generator.training_items(list(created("dataset", "mup").examples(mup)), request), request


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    text = [
        "title",
        "Maps of a site",
        "Introduction",
        "Surveys are slow ( and dear ) .",
        "We map site - {} from the air .",
    ]
    rows = [{"paper_id": n, "lines": [each.format(n) for each in text], "contribution_lines": [4]} for n in "123"]
    return write_jsonl(tmp_path_factory.mktemp("lines") / "train.jsonl", rows)


@pytest.mark.parametrize("size", ["", "-small"])
@pytest.mark.parametrize("name", ["bart-baseline", "ltrc", "ltrc-sections", "guir-topic", "guir-two-step", "two-stage"])
def test_a_system_trains_and_runs(name, size, tiny_bart, mup, tmp_path):
    swapped = {"extractor": "lexrank"} if name == "two-stage" else {}
    with pytest.raises(ModelError, match=f"toolkit train --pipeline {name}{size}"):
        Pipeline.load(name + size, **swapped)
    options = {**QUICK, "generator.model": tiny_bart, "generator.max_tokens": 24, "generator.source_tokens": 256}
    checkpoint = train(name + size, dataset="mup", data=mup, output=tmp_path, options=options, **swapped)
    pipeline = Pipeline.load(name + size, options={"generator.checkpoint": checkpoint.folder}, **swapped)
    assert pipeline.generator.options.source_tokens == 256
    summary = next(pipeline.summarize(PAPER))
    assert summary.summaries["summary"][:30] not in " ".join(texts(PAPER)) and not summary.mended  # its own noise
    if size:
        check_plugin(pipeline.generator)


@pytest.mark.parametrize("size", ["", "-small"])
def test_ainlpml_trains_in_two_stages(size, tiny_bert, tiny_bart, lines, mup, tmp_path):
    options = {**QUICK, "generator.model": tiny_bart, "generator.max_tokens": 24, "generator.source_tokens": 128}
    second = {"dataset": "mup", "data": mup, "output": tmp_path / "second"}
    with pytest.raises(ModelError, match=f"--pipeline ainlpml-classifier{size} "):
        train("ainlpml" + size, options=options, **second)
    first = {"dataset": "contribution-lines", "data": lines, "output": tmp_path / "first"}
    train("ainlpml-classifier" + size, options={**QUICK, "extractor.model": tiny_bert}, **first)
    weights = {"extractor.checkpoint": tmp_path / "first"}
    assert train("ainlpml" + size, options=options | weights, **second).record["extractor"]["weights"]
    pipeline = Pipeline.load("ainlpml" + size, options={**weights, "generator.checkpoint": tmp_path / "second"})
    assert "introduction" in pipeline.extractor.options.roles and next(pipeline.summarize(PAPER)).summaries["summary"]


def test_marked_lines_become_labels(lines, tmp_path):
    dataset = created("dataset", "contribution-lines")
    labels = next(dataset.examples(lines)).labels
    expected = [("Surveys are slow (and dear).", False), ("We map site-1 from the air.", True)]
    assert [(label.text, label.contribution) for label in labels] == expected
    bad = write_jsonl(tmp_path / "bad.jsonl", [{"paper_id": "p", "lines": ["One."], "contribution_lines": [1]}])
    with pytest.raises(InputError, match=r"bad\.jsonl, line 1"):
        list(dataset.examples(bad))


def test_gats_ranks_three_sentences_of_each_facet_of_the_body(tiny_bert, mup, tmp_path):
    train("gats", dataset="mup", data=mup, output=tmp_path, options={**QUICK, "extractor.model": tiny_bert})
    extractor = created("extractor", "gats", checkpoint=tmp_path)
    roles = [each.role for each in extractor.extract([PAPER], SUMMARY)[0].ranked("summary")]
    assert "abstract" not in roles and len(set(roles)) > 2 and max(map(roles.count, roles)) == 3
    check_plugin(extractor)


def test_ltrc_reads_the_abstract_only_after_training():
    extractor = created("extractor", "sections", training_roles=["introduction"])
    roles = [
        {each.role for each in extractor.extract([PAPER], request)[0].ranked("summary")}
        for request in (SUMMARY, Request(views=("summary",), training=True))
    ]
    assert roles == [{"abstract", "introduction"}, {"introduction"}]
    assert extractor.extract([paper_of("No heading is here.")], SUMMARY)[0].ranked("summary")
    with pytest.raises(ConfigError, match="choose from: abstract"):
        created("extractor", "sections", roles="intro")


def test_section_wise_pairs_each_sentence_with_its_closest_part(tiny_bart, tmp_path):
    first, second = "They turn photographs of a glacier into a map.", "Rain and fog made some photographs useless."
    data = write_jsonl(tmp_path / "one.jsonl", [{**record(0), "summaries": [f"{first} {second}"]}])
    opening, results = in_training("section-wise", data, model=tiny_bart)[2]
    assert (opening.target, results.target) == (first, second)
    assert "Cameras" in opening.source and "Rain" not in opening.source and "Rain" in results.source


def test_an_led_made_of_bart_computes_what_bart_does_within_its_window(tiny_bart):
    bart = Runtime().load_model("AutoModelForSeq2SeqLM", tiny_bart, option="model")
    led = led_of_bart(bart, 2000, 32, Runtime())
    ids = torch.tensor([[0, *range(10, 22), 2]])
    inputs = {"input_ids": ids, "decoder_input_ids": ids}
    assert torch.allclose(
        led(**inputs, global_attention_mask=(ids == 0).long()).logits, bart(**inputs).logits, atol=1e-4
    )
    table = led.get_encoder().embed_positions.weight
    assert len(table) >= 2000 and torch.equal(table[5], table[1024 + 5])


def test_the_topic_gate_changes_the_output_and_learns(tiny_bart, mup):
    generator, model, items, request = in_training("topic-led", mup, model=tiny_bart, window=16, source_tokens=256)
    losses = generator.losses(items[:2], request)
    losses["cross-entropy"].backward(retain_graph=True)
    bridge = model.bridge
    assert all(each.weight.grad.any() for each in (bridge.gate, bridge.project, bridge.table, bridge.first))
    losses["topics"].backward()
    assert bridge.words.weight.grad.any()
    before = generator.score(items[:1]).log_probs
    bridge.table.weight.data += 5
    assert not torch.allclose(before, generator.score(items[:1]).log_probs, atol=1e-5)


def test_the_two_step_selection_changes_the_output_and_learns(tiny_bart, mup):
    options = {"model": tiny_bart, "window": 16, "source_tokens": 256, "two_step": True, "kept_tokens": 48}
    generator, model, items, request = in_training("led", mup, **options)
    memory = generator._memory([*generator.learner.source_ids(items[:1])])
    assert memory.states.shape[1] <= 48 and len(memory.extra[0]) == items[0].source.count("\n") + 1 > 5
    before = generator.score(items[:1]).log_probs
    model.bridge.weight.data *= -1
    assert not torch.allclose(before, generator.score(items[:1]).log_probs, atol=1e-5)
    generator.losses(items[:2], request)["sentences"].backward()
    adapters = [each.grad for name, each in model.get_encoder().named_parameters() if "lora_B" in name]
    assert model.bridge.weight.grad.any() and any(each is not None and each.any() for each in adapters)
    assert generator.sources.ids("summary", "A <s> token.\nMore.").count(model.config.bos_token_id) == 2


def test_two_commands_lead_from_mups_files_to_a_submission(cli, tmp_path):
    rows = [
        {"paper_id": each["paper_id"], "summary": summary, "paper": each}
        for each in map(record, range(10))
        for summary in each.pop("summaries")
    ]
    data, run = write_jsonl(tmp_path / "training.jsonl", rows), tmp_path / "run"
    test = write_jsonl(tmp_path / "testing.jsonl", [{**rows[0], "summary": None}])
    assert cli("train", "--pipeline=reviewer", "--dataset=mup", f"--data={data}", f"--output={run}").code == 0
    flags = ["--pipeline=reviewer", f"--set=generator.checkpoint={run}", f"--data={test}", f"--output={tmp_path}"]
    assert cli("submit", *flags).code == 0
    (row,) = csv.DictReader(zipfile.ZipFile(tmp_path / "submission.zip").read("testing.csv").decode().splitlines())
    assert row["paper_id"] == "SP:0" and "glacier" in row["summary"]
