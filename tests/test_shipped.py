"""The shipped weights on their real backbones."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from rouge_score_rs import RougeScorer
from samples import paper_of

from toolkit.core import EXAMPLE_PAPER, Checkpoint, Pipeline, Registry, Request, ends_sentence, read

pytestmark = pytest.mark.shipped

(PAPER,) = read(EXAMPLE_PAPER)


def overlap(first, second, kind="rouge1"):
    return RougeScorer([kind]).score(first, second)[kind].fmeasure


@pytest.fixture(scope="module")
def default():
    return Pipeline.load(extractor="gat", generator="cc", device="cpu")


def test_the_main_command(cli):
    result = cli("run", "--extractor", "gat", "--generator", "cc", "--format", "jsonl")
    assert result.code == 0 and list(result.rows[0]["summaries"]) == ["contribution", "context"]


@pytest.mark.parametrize("paper", [PAPER, PAPER.without_abstract()], ids=["with abstract", "without"])
def test_the_views_differ_and_are_the_right_way_round(default, paper, capfd):
    new, old = next(default.summarize(paper)).summaries.values()
    assert "Tidemark" in new and "Tidemark" not in old and "flood" in old
    assert ends_sentence(new) and ends_sentence(old) and overlap(new, old) < 0.4
    assert capfd.readouterr() == ("", "")


def test_int8_stays_close_to_torch_and_does_not_depend_on_its_batch():
    fast, reference = (Pipeline.load(refiners=[], options={"generator.backend": each}) for each in ("auto", "torch"))
    alone, expected = (next(each.summarize(PAPER)).summaries for each in (fast, reference))
    batched = list(fast.summarize([PAPER.without_abstract(), PAPER]))[1].summaries
    assert alone == batched and all(overlap(text, expected[view], "rougeL") > 0.9 for view, text in alone.items())


def test_the_shortlist_changes_little(default):
    whole = next(Pipeline.load(device="cpu", options={"generator.shortlist": False}).summarize(PAPER)).summaries
    short = next(Pipeline.load("fast", device="cpu").summarize(PAPER)).summaries
    assert short == next(default.summarize(PAPER)).summaries
    assert all(overlap(short[view], text) > 0.9 for view, text in whole.items())


def test_a_draft_is_taken_only_if_it_is_what_the_model_would_write(default):
    decoding = Pipeline.load(device="cpu", options={"generator.drafting": False})
    assert next(decoding.summarize(PAPER)).summaries == next(default.summarize(PAPER)).summaries
    generator, text = default.generator, " Floods close city streets within minutes. Water level sensors are costly."
    source, search = generator.sources.ids("context", f"Tidemark.{text}"), generator.search("context")
    drafts = [text, text.replace("minutes", "streets"), text.partition(" Water")[0]]
    decoder = generator.decoders["context"]
    right, changed, short = decoder.confirm([source] * 3, drafts, search)
    assert right[0][0] == decoder.decode([source], search)[0][0][0] and not changed and not short
    assert decoder.confirm([source], [text], search.for_count(2)) == [[]]


def test_a_finding_after_pages_of_filler_is_chosen():
    finding = "In this paper we show that a new drainage model cuts flood damage by half."
    filler = [f"Gauge {number} was read at noon and its value was written in the book." for number in range(160)]
    pipeline = Pipeline.load("gat", options={"generator.sentences": 1})
    for each in (finding, "The new drainage model cut flood damage by half."):
        (summary,) = pipeline.summarize(paper_of(*filler, each), views=["contribution"])
        assert summary.summaries["contribution"] == each


def test_the_classifier_splits_the_examples_abstract():
    classifier = Registry().create("extractor", "classifier")
    classifier.load()
    (extract,) = classifier.extract([paper_of(abstract=PAPER.abstract)], Request(views=("contribution",)))
    assert [p > 0.5 for p in extract.scores["contribution"]] == [False] * 3 + [True] * 4


def test_the_shipped_plugins_keep_the_contract(cli):
    result = cli("plugins", "check", "gat", "classifier")
    assert result.code == 0, result.err


def test_fetched_models_are_all_that_a_run_needs_and_it_imports_no_torch(default, cli, tmp_path):
    assert cli("fetch", "--output", tmp_path / "models").code == 0
    files = sorted((tmp_path / "models").rglob("*"))
    places = {"TOOLKIT_MODELS": "models", "TOOLKIT_CACHE": "cache", "HF_HOME": "hub", "HF_HUB_CACHE": "hub"}
    environment = {**os.environ, "HF_HUB_OFFLINE": "1", **{key: str(tmp_path / name) for key, name in places.items()}}
    command = [sys.executable, "-Ximporttime", "-m", "toolkit", "run", "--no-cache", "--device=cpu", "--format=jsonl"]
    result = subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    assert not {"torch", "transformers"} & {line.split()[-1] for line in result.stderr.splitlines()}
    row = json.loads(result.stdout)
    assert row["summaries"] == next(default.summarize(PAPER)).summaries
    assert sorted((tmp_path / "models").rglob("*")) == files and not (tmp_path / "cache").exists()
    shutil.rmtree(tmp_path / "models")


def test_multihead_separates_the_views():
    new, old = next(Pipeline.load(generator="mh").summarize(PAPER)).summaries.values()
    assert "Tidemark" in new and "Tidemark" not in old and overlap(new, old) < 0.4


@pytest.mark.parametrize("name", ["cc", "mh"])
def test_the_generator_was_trained_on_the_shipped_rankers_extracts(name):
    assert Checkpoint.open(f"shipped:{name}").record["extractor"]["weights"] == Checkpoint.open("shipped:gat").digest
