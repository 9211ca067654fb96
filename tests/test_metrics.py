"""Metrics, against their reference implementations and values worked out by hand."""

import json
import random
import subprocess
import sys
from statistics import fmean

import pytest
from rouge_score.rouge_scorer import RougeScorer
from samples import SHARED, needs_shared, paper_of, record

from toolkit.core import EXAMPLE_PAPER, Example, Prediction, Registry, Request, check_plugin, read


def measure(name, summaries, references=(), /, **options):
    summaries = {"summary": summaries} if isinstance(summaries, str) else summaries
    references = references if isinstance(references, dict) else {"summary": references}
    metric = Registry().create("metric", name, options)
    metric.load()
    prediction = Prediction(example=Example(paper=paper_of("Tides rise."), references=references), summaries=summaries)
    return metric.score([prediction], Request(views=tuple(summaries)))[0]


def test_rouge_equals_rouge_score():
    generator, sentences = random.Random(0), [each.text for each in next(read(EXAMPLE_PAPER)).sentences]
    reference = RougeScorer(["rouge1", "rouge2", "rougeL", "rougeLsum"], use_stemmer=True)
    for _ in range(30):
        text, gold = ("\n".join(generator.sample(sentences, 4)) for _ in range(2))
        values = measure("rouge", text, [gold]).values
        for kind, score in reference.score(gold, text).items():
            assert (values[kind], values[f"{kind}_recall"]) == pytest.approx((100 * score.fmeasure, 100 * score.recall))


def test_rouge_l_and_lsum_are_named_apart():
    values = measure("rouge", "a b. c d.", ["c d. a b."]).values
    assert (values["rougeL"], values["rougeLsum"]) == (50, 100)


@pytest.mark.parametrize(("stem", "expected"), [(True, 100), (False, 0)])
def test_stemming_is_in_the_signature(stem, expected):
    assert measure("rouge", "models", ["model"], stem=stem).values["rouge1"] == expected
    assert f"stem:{stem}" in Registry().create("metric", "rouge", {"stem": stem}).signature()


@pytest.mark.parametrize(
    ("text", "gold", "default", "unicode"), [("Прилив", "Прилив", 0, 100), ("α-helix", "β-helix", 100, 50)]
)
def test_letters_outside_english(text, gold, default, unicode):
    plain, wide = measure("rouge", text, [gold]), measure("rouge", text, [gold], unicode=True)
    assert (plain.values["rouge1"], wide.values["rouge1"]) == (default, unicode)
    assert "dropped" in plain.notes[0] and not wide.notes


@pytest.mark.parametrize(("rule", "value", "weight"), [("flat", 50, 2), ("mean", 50, 1), ("best", 100, 1)])
def test_several_references(rule, value, weight):
    measures = measure("rouge", "a b", ["a b", "c d"], references=rule)
    assert (measures.values["rouge1"], measures.weights["rouge1"]) == (value, weight)


def test_purity_and_disentanglement_by_hand():
    references = {"contribution": ["a b"], "context": ["c d"]}
    summaries = {"contribution": "a b", "context": "b c"}
    expected = ((-0.0271 + 13.4227) + (-0.0271 + 13.4227 / 2 - 7.355 / 2)) / 2
    assert measure("purity", summaries, references).values["purity1"] == pytest.approx(expected)
    assert measure("disentanglement", summaries, references).values["disentanglement1"] == 50
    assert not measure("purity", summaries, {**references, "context": []}).values


def test_an_empty_summary_never_raises_a_score():
    references = {"contribution": ["a b"], "context": ["c d"]}
    for name in ("purity", "disentanglement", "rouge"):
        empty, wrong = (
            measure(name, {"contribution": "a b", "context": text}, references).values for text in (" ", "a b")
        )
        assert all(empty[key] <= wrong[key] for key in wrong)


def test_bertscore_equals_the_bert_score_package(tiny_bert, tmp_path):
    import shutil

    from bert_score import score

    limited = shutil.copytree(tiny_bert, tmp_path / "limited")  # the package fails on a tokenizer with no limit
    settings = json.loads((limited / "tokenizer_config.json").read_text())
    (limited / "tokenizer_config.json").write_text(json.dumps({**settings, "model_max_length": 512}))
    text, gold = record(1)["summaries"]
    expected = [value.item() for value in score([text], [gold], model_type=str(limited), num_layers=1)]
    values = measure("bertscore", text, [gold], model=tiny_bert, layer=1).values
    assert [values[f"bertscore{end}"] / 100 for end in ("_precision", "_recall", "")] == pytest.approx(
        expected, abs=1e-5
    )


def test_bertscore_counts_cuts_when_the_tokenizer_has_no_limit(tiny_bert):
    measures = measure("bertscore", "tide " * 900, ["tide"], model=tiny_bert, layer=2)
    assert measures.notes == ("a text was cut to 512 tokens",) and measures.values["bertscore"] > 0
    assert measure("bertscore", "", ["tide"], model=tiny_bert, layer=2).values["bertscore"] == 0
    check_plugin(Registry().create("metric", "bertscore", {"model": tiny_bert, "layer": 2}))


@pytest.mark.parametrize(("bias", "expected"), [(9.0, 100), (-9.0, 50)])
def test_faithfulness_asks_the_model_about_all_but_quotes(tiny_bert, tmp_path, bias, expected):
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    model = AutoModelForSequenceClassification.from_pretrained(tiny_bert, id2label={0: "neutral", 1: "ENTAILMENT"})
    model.classifier.bias.data[1] = bias
    model.save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(tiny_bert).save_pretrained(tmp_path)
    assert measure("faithfulness", "Tides rise. Water moves.", model=tmp_path).values["faithfulness"] == expected
    blank, long = (
        measure("faithfulness", text, model=tmp_path) for text in ("", "Water moves. Salt stays. Ice melts.")
    )
    assert blank.values == {"faithfulness": 0} and blank.weights["faithfulness"] == long.weights["faithfulness"]
    assert (long.values["quoted"], long.values["rewritten_faithfulness"]) == (0, 2 * expected - 100)
    check_plugin(Registry().create("metric", "faithfulness", {"model": tmp_path}))


@needs_shared
def test_disentanglement_of_the_published_outputs():
    found = []
    for path in (SHARED / "data/published-outputs").glob("*.jsonl"):
        rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        predictions = [Prediction(example=None, summaries=row) for row in rows]
        found.append((path.name, Registry().create("metric", "disentanglement").score(predictions, Request(views=()))))

    def means(rows):
        return [round(fmean(row.values[f"disentanglement{kind}"] for row in rows), 2) for kind in "12L"]

    assert means([row for _, rows in found for row in rows]) == [50.01, 68.01, 64.87]
    assert means([row for name, rows in found if "cord" in name for row in rows]) == [56.21, 75.67, 71.84]


@needs_shared
def test_rouge_equals_the_independent_mup_scorer(cli, tmp_path):
    data, out = SHARED / "data/reviewed/validation.jsonl.gz", tmp_path / "out.jsonl"
    cli("run", data, "--pipeline=abstract-rule", "--limit=40", "-o", out)
    ours = json.loads(cli("score", out, "--dataset=mup", "--data", data, "--limit=40", "--format=json").out)["scores"]
    theirs = json.loads(subprocess.check_output([sys.executable, SHARED / "tools/mup_score.py", out, data]))
    assert all(ours[name] == pytest.approx(theirs[name]) for name in ("rouge1", "rouge2", "rougeL", "rouge_mean"))
