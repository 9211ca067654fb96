"""The trainer and the trainable plugins, on tiny models."""

import copy
import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from samples import paper_of, record

from toolkit.core import (
    EXAMPLE_PAPER,
    ConfigError,
    Example,
    InputError,
    ModelError,
    Pipeline,
    Registry,
    Request,
    Runtime,
    cache_key,
    read,
    train,
)
from toolkit.core._training.resuming import STATE_FILE
from toolkit.plugins.extractors.classifier import third
from toolkit.plugins.extractors.gat.graph import paper_graph
from toolkit.plugins.extractors.gat.network import Ranker, as_data
from toolkit.plugins.generators.cc import ControlCode
from toolkit.plugins.kit._embedding import EncoderOptions, SentenceEncoder
from toolkit.plugins.kit._lora import TuningOptions, apply_weights, make_trainable
from toolkit.plugins.kit._supervision import AbstractOptions, training_papers, training_references
from toolkit.plugins.kit._targets import fit_target

SUMMARY = Request(views=("summary",))


def cc(checkpoint, **options):
    options = {f"generator.{key}": value for key, value in {"checkpoint": checkpoint, **options}.items()}
    return Pipeline.load(extractor="lead", refiners=[], options=options)


def test_a_trained_generator_is_usable_at_once(tiny_cc, mup, cli):
    (row,) = cli(
        "run",
        mup,
        "--limit=1",
        "--extractor=lead",
        f"--set=generator.checkpoint={tiny_cc}",
        "--set=guard.enabled=false",
        "--format",
        "jsonl",
    ).rows
    assert "photographs" in row["summaries"]["summary"] and row["summaries"]["summary"].startswith("The ")
    with open(Path(tiny_cc, "history.csv")) as file:
        losses = [float(each["loss"]) for each in csv.DictReader(file)]
    assert losses[-1] < losses[0] / 5
    assert "mup.jsonl" in Path(tiny_cc, "README.md").read_text()
    with pytest.raises(ConfigError, match="unknown view 'context'"):
        cc(tiny_cc).summarize([], views=["context"])


@pytest.mark.parametrize("beams", [1, 3])
def test_ctranslate2_decodes_as_torch_does(tiny_cc, mup, beams):
    reference, fast = (
        list(cc(tiny_cc, backend=backend, beams=beams).summarize(read(mup)))
        for backend in ("torch", "ctranslate2-float32")
    )
    assert reference == fast and not any(each.warnings for each in fast)


def test_a_cut_off_text_ends_on_a_whole_sentence(tiny_cc, mup):
    summary = next(cc(tiny_cc, max_tokens=8).summarize(read(mup)))
    assert summary.summaries["summary"].startswith("People have long") and "finished no" in summary.warnings[0]
    raw = next(cc(tiny_cc, max_tokens=8, mending="").summarize(read(mup)))
    assert summary.mended == ("whole-sentences", "quote") and not raw.mended and raw.summaries["summary"][:4] == "The "


def test_a_sentence_longer_than_the_models_limit(tiny_cc):
    (summary,) = cc(tiny_cc).summarize(paper_of("The tide " + "rose and fell and " * 900 + "stopped."))
    assert summary.summaries["summary"] and "was cut" in summary.warnings[0]


def test_a_very_short_paper_is_not_rewritten(tiny_cc):
    text = "We measured twelve tides last spring. They were higher than the printed tables had said."
    (summary,) = cc(tiny_cc).summarize(paper_of(text))
    assert summary.summaries["summary"] == text and "too short" in summary.warnings[-1]


def test_new_weights_at_the_same_path_change_the_fingerprint(tiny_cc, tmp_path):
    from safetensors.torch import load_file, save_file

    folder = shutil.copytree(tiny_cc, tmp_path / "copy")
    before = cc(folder).generator.fingerprint()
    save_file(
        {name: 2 * tensor for name, tensor in load_file(Path(tiny_cc, "weights.safetensors")).items()},
        folder / "weights.safetensors",
    )
    assert cc(folder).generator.fingerprint() != before
    (folder / "checkpoint.json").write_text(json.dumps({"format": "toolkit-checkpoint", "version": 2}))
    with pytest.raises(ModelError, match="newer"):
        cc(folder)


def test_a_resumed_run_equals_an_unbroken_one(tiny_bart, mup, tmp_path, monkeypatch):
    options = {"generator.model": tiny_bart, "generator.dropout": 0.1, "train.steps": 6, "train.batch_size": 4}

    def run(name, **more):
        return train(extractor="lead", dataset="mup", data=mup, output=tmp_path / name, options=options, **more)

    unbroken = run("unbroken")
    losses, calls = ControlCode.losses, iter(range(9, -99, -1))

    def interrupted(*arguments):
        if not next(calls):
            raise KeyboardInterrupt
        return losses(*arguments)

    monkeypatch.setattr(ControlCode, "losses", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run("broken")
    assert 0 < torch.load(tmp_path / "broken" / STATE_FILE, weights_only=True)["step"] < 6
    with pytest.raises(InputError, match="other settings"):
        run("broken", seed=1)
    state = torch.load(tmp_path / "broken" / STATE_FILE, weights_only=True)
    assert run("broken").digest == unbroken.digest

    # An earlier release had other defaults.
    earlier = copy.deepcopy({key: value for key, value in state.items() if key != "recipes"})
    earlier["settings"]["options"]["batches"] = 1
    (tmp_path / "earlier").mkdir()
    torch.save(earlier, tmp_path / "earlier" / STATE_FILE)
    assert run("earlier").digest == unbroken.digest

    # Version 1 of the state had a hash of the settings, which had fewer options.
    old = {**state.pop("settings"), "toolkit_version": "0.1.0"}
    del old["options"]["batches"], old["options"]["shortlist"], old["options"]["temperature"]
    (tmp_path / "old").mkdir()
    torch.save({**state, "version": 1, "identity": cache_key(old)}, tmp_path / "old" / STATE_FILE)
    assert run("old").digest == unbroken.digest
    with pytest.raises(InputError, match="already exists"):
        run("unbroken")


def test_recipe_and_data_are_checked_before_the_first_step(mup, tmp_path):
    with pytest.raises(ConfigError, match="nothing to train"):
        train("lead", dataset="mup", data=mup, output=tmp_path)
    with pytest.raises(InputError, match="both the training and validation"):
        train(extractor="lead", dataset="mup", data=mup, validation=mup, output=tmp_path)
    with pytest.raises(ConfigError, match="unknown view 'context'"):
        train(extractor="lead", dataset="mup", data=mup, output=tmp_path, options={"train.views": "context"})


def test_an_outside_objective_sees_scores_states_and_samples(tiny_bart, mup, tmp_path):
    (tmp_path / "mine.py").write_text("""
from toolkit.core import Objective
class Calm(Objective):
    def loss(self, model, pairs):
        assert [len(texts) for texts in model.sample(pairs, 2)] == [2] * len(pairs)
        scores = model.score(pairs, logits=True, hidden=True)
        return scores.logits.square().mean() + scores.hidden.mean()
class Cited(Calm):
    fields = ("inbound",)
""")
    (tmp_path / "r.toml").write_text(
        'plugins.objective = {calm.target = "mine.py:Calm", cited.target = "mine.py:Cited"}'
    )
    options = {"generator.model": tiny_bart, "generator.max_tokens": 24, "train.steps": 1, "train.batch_size": 2}
    arguments = {
        "extractor": "lead",
        "dataset": "mup",
        "data": mup,
        "registry": tmp_path / "r.toml",
        "options": options,
    }
    train(objectives=["cross-entropy", "calm"], output=tmp_path / "a", **arguments)
    assert (tmp_path / "a/history.csv").read_text().startswith("step,loss,cross-entropy,calm")
    with pytest.raises(InputError, match="'cited' needs 'inbound'"):
        train(objectives=["cited"], output=tmp_path / "b", **arguments)


def test_folded_adapters_compute_what_the_trained_ones_did(tiny_bart):
    runtime = Runtime(device="cpu")
    trained, plain = (runtime.load_model("AutoModelForSeq2SeqLM", tiny_bart, option="") for _ in range(2))
    make_trainable(trained, TuningOptions(lora_rank=4), runtime)
    tensors = {name: p.data.normal_(std=0.2) for name, p in trained.named_parameters() if p.requires_grad}
    ids = torch.tensor([[0, 9, 8, 7, 2]])
    assert not torch.allclose(trained(ids).logits, plain(ids).logits, atol=1e-2)
    apply_weights(plain, tensors)
    assert torch.allclose(trained(ids).logits, plain(ids).logits, atol=1e-4)


def lora_gradient(model_name, dtype, *, int8):
    runtime, ids = Runtime(device="cpu"), torch.arange(5, 45).view(2, 20)
    torch.manual_seed(0)
    model = runtime.load_model("AutoModelForSeq2SeqLM", model_name, option="")
    make_trainable(model, TuningOptions(lora_rank=4, int8=int8), runtime)
    for each in model.parameters():
        each.data = each.data.normal_(std=0.05) if each.requires_grad else each.data.to(dtype)
    with torch.autocast("cpu", torch.bfloat16, enabled=dtype == torch.bfloat16):
        model(ids, labels=ids).loss.backward()
    return torch.cat([each.grad.flatten() for each in model.parameters() if each.requires_grad])


@pytest.mark.skipif(not torch.backends.cpu.get_cpu_capability().startswith("AVX"), reason="needs AVX2")
@pytest.mark.parametrize("vnni", [True, False])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_training_in_int8_follows_the_same_gradient(tiny_bart, monkeypatch, dtype, vnni):
    monkeypatch.setattr(torch.cpu, "_is_vnni_supported", lambda: vnni)
    if not vnni:
        monkeypatch.delattr(torch, "_int_mm")  # it is a plain loop there
    gradients = [lora_gradient(tiny_bart, dtype, int8=each) for each in (False, True)]
    assert not torch.equal(*gradients) and torch.cosine_similarity(*gradients, dim=0) > 0.98


def test_a_processor_with_no_fast_int8_trains_in_floats(tiny_bart, monkeypatch):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "DEFAULT")
    assert torch.equal(*(lora_gradient(tiny_bart, torch.float32, int8=each) for each in (False, True)))


def test_a_run_that_goes_on_from_a_checkpoint_remembers_its_papers(tiny_cc, tiny_bart, mup, tmp_path):
    options = {"generator.model": tiny_bart, "generator.lora_rank": None, "train.start_from": tiny_cc}
    options |= {"train.steps": 1, "train.limit": 2}
    later = train(extractor="lead", dataset="mup", data=mup, output=tmp_path / "later", options=options)
    assert sum(map(later.has_seen, read(mup))) >= 9


@pytest.mark.parametrize("graph", [True, False])
def test_the_ranker_learns_and_ignores_its_batch(tiny_bert, mup, tmp_path, graph):
    options = {"extractor.model": tiny_bert if graph else None, "extractor.graph": graph, "train.steps": 40}
    folder = train("gat", dataset="mup", data=mup, output=tmp_path / "gat", options=options).folder
    gat = Registry().create("extractor", "gat", {"checkpoint": folder})
    gat.load()
    papers = [*read(mup, EXAMPLE_PAPER), paper_of("One sentence.")]
    extracts = gat.extract(papers, Request(views=("summary", "new view")))
    assert "photographs" in extracts[0].ranked("summary")[0].text
    assert gat.extract(papers[3:4], SUMMARY)[0].scores["summary"] == extracts[3].scores["summary"]

    ranker = Ranker(32 if graph else 0, 64, 2, 1, graph=graph, features=2).eval()
    ranker.load_state_dict(gat.checkpoint.tensors())
    inputs = gat._inputs(papers[-2], store=False)
    in_torch = ranker(as_data(inputs), [inputs.bags]).log_softmax(dim=0)[:, 0]
    assert extracts[-2].scores["summary"] == pytest.approx(in_torch.tolist(), abs=1e-3)


def test_the_graph_of_a_long_paper_is_sparse():
    paper = paper_of(*(f"The tide rose on day {number}." for number in range(5000)))
    embeddings = torch.randn(5000, 8, generator=torch.Generator().manual_seed(0)).numpy()
    assert paper_graph(paper, embeddings, echoes=True)[0].shape[1] <= 12 * 5000 + 2


def test_the_int8_encoder_agrees_with_sentence_transformers(tiny_bert):
    sentences = [each.text for each in next(read(EXAMPLE_PAPER)).sentences]
    encoders = [
        SentenceEncoder(Runtime(device="cpu"), EncoderOptions(model=tiny_bert, max_tokens=32, backend=b))
        for b in ("auto", "torch")
    ]
    fast, reference = (encoder.encode(sentences) for encoder in encoders)
    assert encoders[0]._int8 and (fast * reference).sum(axis=1).min() > 0.999
    assert (encoders[0].encode(sentences, store=True) == fast).all()


def test_the_int8_encoder_leaves_torch_its_threads(tiny_bert):
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    SentenceEncoder(Runtime(device="cpu"), EncoderOptions(model=tiny_bert)).encode(["a"])
    found = torch.get_num_threads()
    torch.set_num_threads(threads)
    assert found == 2


def test_the_classifier_learns_from_labelled_sentences(tiny_bert, tmp_path, cli):
    sentences = [(record(n)["abstractText"].split(". ")[label], label) for n in range(10) for label in (0, 1)]
    (tmp_path / "train.tsv").write_text("".join(f"{text}. _\t{label}\n" for text, label in sentences))
    settings = [
        f"extractor.model={tiny_bert}",
        "extractor.lora_rank=none",
        "train.steps=25",
        "train.learning_rate=3e-3",
    ]
    flags = ["--pipeline=classifier", "--dataset=labels", f"--data={tmp_path}/train.tsv", f"--output={tmp_path}/run"]
    assert cli("train", *flags, *(f"--set={each}" for each in settings)).code == 0
    classifier = Registry().create("extractor", "classifier", {"checkpoint": tmp_path / "run"})
    classifier.load()
    assert [p > 0.5 for p in classifier.probabilities([(f"{text}.", 1) for text, _ in sentences])] == [
        bool(n) for _, n in sentences
    ]
    assert [[third(index, count) for index in range(count)] for count in (2, 4, 7)] == [
        [0, 1],
        [0, 1, 2, 2],
        [0, 0, 1, 1, 2, 2, 2],
    ]


def test_the_papers_classifier_recipe_trains_all_weights(tiny_bert, tmp_path):
    (tmp_path / "train.tsv").write_text("It is old. `\t0\nWe add more. @\t1\nWe test it. _\t1\n")
    options = {"extractor.model": tiny_bert, "train.steps": 1}
    run = train(
        "hayashi-classifier", dataset="labels", data=tmp_path / "train.tsv", output=tmp_path / "a", options=options
    )
    assert "encoder.embeddings.word_embeddings.weight" in run.tensors()
    pipeline = Pipeline.load(
        "hayashi-classifier", options={"extractor.model": tiny_bert, "extractor.checkpoint": run.folder}
    )
    assert next(pipeline.summarize(read(EXAMPLE_PAPER))).summaries["context"]


def test_the_abstract_is_mostly_hidden_when_the_target_is_cut_from_it():
    abstract = "We found a simple rule for the tides of small bays."
    references = {"contribution": [abstract], "summary": ["A reviewer's words about the same rule."]}
    shown = {"contribution": 0, "summary": 0}
    for number in range(200):
        example = Example(
            paper=paper_of("Tides rise.", paper_id=str(number)), references=references, hidden_abstract=abstract
        )
        for paper, views in training_papers(example, list(references), AbstractOptions(), seed=0):
            shown.update({view: shown[view] + bool(paper.abstract) for view in views})
    assert shown["contribution"] < 70 and shown["summary"] > 160
    chatty = replace(example, references={"summary": ["It is a rule. After rebuttal, I raised my score."]})
    assert training_references(chatty, "summary") == ["It is a rule."]
    trial = replace(example, references={"contribution": ["We ran a Phase I trial. Type I errors fell."]})
    assert training_references(trial, "contribution") == list(trial.references["contribution"])
    assert fit_target("It gains 12%. It gains 7%. It is", "By 12 points.", budget=99, count=len) == "It gains 12%."
    tested = "Pain fell (P < 0.001) in a third (1,200 of 3,650), by 1.5 points (95% CI: 0.88–2.04)."
    assert fit_target(tested, tested, budget=999, count=len) == tested


@pytest.mark.parametrize("backend", ["auto", "torch"])
def test_a_temperature_gives_samples(tiny_cc, backend):
    generator = Registry().create("generator", "cc", {"checkpoint": tiny_cc, "backend": backend, "temperature": 1.5})
    generator.load()
    paper = next(read(EXAMPLE_PAPER))
    source = {"summary": generator.sources.ids("summary", paper.abstract, 64)}
    (found,) = generator.decode([source], 4)
    assert len({tuple(ids) for ids, _ in found["summary"]}) > 1


def test_a_short_source_lowers_the_least_length(tiny_cc):
    def words(**options):
        settings = {"checkpoint": tiny_cc, "min_tokens.summary": 120, "mending": [], **options}
        options = {f"generator.{key}": value for key, value in settings.items()}
        pipeline = Pipeline.load(extractor="lead", refiners=[], options=options)
        return len(next(pipeline.summarize(read(json.dumps(record(0)).encode()))).summaries["summary"].split())

    assert words(min_share=0.01) < words() / 2
