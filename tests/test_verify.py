"""The check of meaning: `verify`, the guard's use of it, and the training of its model."""

import io
import json
import sys

import numpy as np
import pytest
import torch
from samples import record, write_jsonl

from toolkit.core import EXAMPLE_PAPER, Checkpoint, Failure, InputError, Paper, Pipeline, Runtime, read, train, verify
from toolkit.plugins.kit import Entailment, EntailmentOptions

pytestmark = pytest.mark.shipped

TRIAL = Paper.from_text("""# Sea baths for knee pain (an invented trial)

## Introduction

Roy et al. previously reported that mud packs relieved stiffness in older adults [1]. The risks of cold water include
cramp and fainting. We tested whether sea baths ease knee pain.

## Results

Mean pain was 2.4 with baths and 3.9 with usual care. Sea baths improved sleep quality in the treated group. The water
was kept at -1.5 °C and held 10 µg of iodine. Attendance over all twelve clinics averaged 83.7%. The three coastal
clinics were open on more days of the year than the others.

## References

[1] Roy A. Mud packs. Knee. 2004.
""")


@pytest.fixture(scope="module")
def verdicts():
    claims = "\n\n".join(claim for claim, _ in CLAIMS)
    return {each.sentence: each for each in next(verify(TRIAL, claims)).evidence["summary"]}


CLAIMS = [
    ("The authors tested whether sea baths ease knee pain.", {"supported"}),
    ("People who took sea baths had better sleep quality.", {"supported"}),
    ("Attendance at the 12 clinics was about 84% on average.", {"supported"}),
    ("Sea baths worsened sleep quality in the treated group.", {"contradicted"}),
    ("Sea baths did not improve sleep quality.", {"contradicted"}),
    ("Mean pain was 3.9 with baths and 2.4 with usual care.", {"contradicted"}),
    ("Mean pain was 2.1 with baths and 3.9 with usual care.", {"contradicted"}),
    ("The water was kept at 1.5 °C and held 10 µg of iodine.", {"contradicted"}),
    ("The water was kept at -1.5 °C and held 10 mg of iodine.", {"contradicted"}),
    ("The risks of cramp and fainting include cramp and fainting.", {"contradicted", "not-found"}),
    ("Attendance over the three coastal clinics averaged 83.7%.", {"contradicted", "not-found"}),
    ("Sea baths lower blood pressure in children.", {"not-found"}),
    ("Quasars shine brightly.", {"not-found"}),
    ("The authors found that mud packs relieved stiffness in older adults.", {"not-found"}),
    ("Mud packs relieved stiffness in older adults.", {"supported"}),
]


@pytest.mark.parametrize(("claim", "expected"), CLAIMS)
def test_verdicts(verdicts, claim, expected):
    assert verdicts[claim].verdict in expected, verdicts[claim]


def test_a_cited_claim_is_marked(verdicts):
    assert "earlier work" in verdicts[CLAIMS[-1][0]].reason


def test_quotations_skip_the_model(monkeypatch):
    monkeypatch.setattr(Entailment, "chances", lambda *_: pytest.fail("the model was asked"))
    (result,) = verify(TRIAL, "However, the authors tested whether sea baths ease knee pain.")
    assert result.evidence["summary"][0].verdict == "supported"


def test_a_chat_models_markdown_on_the_command_line(cli, monkeypatch, open_page, tmp_path):
    answer = (
        "Here is a summary:\n\n## Findings\n\n- **Result:** Tidemark detects 94% of floods, compared with 58%\n"
        "  for the radar baseline.\n- <b>Quasars</b> shine &lt;script&gt;.\n"
    )
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(answer.encode())))
    (row,) = cli("verify", EXAMPLE_PAPER, "--summary", "-", "--format", "jsonl").rows
    assert [(each["view"], each["verdict"]) for each in row["sentences"]] == [
        ("summary", "contradicted"),
        ("summary", "not-found"),
    ]
    assert "84%" in row["sentences"][0]["sources"][0]["text"]
    (path := tmp_path / "answer.md").write_text(answer)
    assert "0 supported, 1 contradicted, 1 not found" in cli("verify", EXAMPLE_PAPER, "--summary", path).out
    assert cli("verify", EXAMPLE_PAPER, "--summary", path, "-o", path, "--format=text").code == 2
    cli("verify", EXAMPLE_PAPER, "--summary", path, "-o", tmp_path / "page.html")
    page = open_page(tmp_path / "page.html")
    page.locator(".verdict.contradicted").click()
    assert "84%" in page.locator(".evidence:visible").inner_text()


def test_predictions_are_matched_by_id_and_strays_are_named(cli, tmp_path):
    papers = write_jsonl(tmp_path / "papers.jsonl", [record(0), {**record(1), "sections": []}, record(2)])
    rows = [{"paper_id": key, "summaries": {"a": "Surveys of a bridge are slow."}} for key in ("SP:1", "stray")]
    result = cli("verify", papers, "--predictions", write_jsonl(tmp_path / "p.jsonl", rows), "--format", "jsonl")
    assert [(row["paper_id"], row["sentences"][0]["verdict"]) for row in result.rows] == [("SP:1", "supported")]
    assert result.code == 1 and all(name in result.err for name in ("SP:0", "SP:2", "stray"))


def test_nothing_to_verify_is_an_error():
    for arguments in ({}, {"summary": "## Heading"}):
        with pytest.raises(InputError):
            next(verify(TRIAL, **arguments))
    assert isinstance(next(verify(Paper(paper_id="empty"), "It rained.")), Failure)


def test_int8_agrees_with_torch():
    pairs = [(TRIAL.sentences[4].text, claim) for claim, _ in (CLAIMS[1], CLAIMS[3], CLAIMS[-3])]
    models = (
        Entailment(Runtime(device="cpu"), EntailmentOptions(backend=each), Checkpoint.open("shipped:entailment"))
        for each in ("auto", "torch")
    )
    assert np.allclose(*(each.chances(pairs) for each in models), atol=0.15)


def test_the_model_trains_on_any_papers(tiny_bert, tmp_path):
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    torch.manual_seed(0)
    labels = dict(enumerate(["neutral", "entailment", "contradiction"]))
    AutoModelForSequenceClassification.from_pretrained(tiny_bert, id2label=labels).save_pretrained(tmp_path / "nli")
    AutoTokenizer.from_pretrained(tiny_bert).save_pretrained(tmp_path / "nli")
    (paper,) = read(EXAMPLE_PAPER)
    rows = [
        {"format": "toolkit-example", "version": 1, "paper": {**paper.to_dict(), "paper_id": str(n)}} for n in range(12)
    ]
    data = write_jsonl(tmp_path / "data.jsonl", rows)
    options = {"extractor.model": str(tmp_path / "nli"), "extractor.lora_rank": None, "train.steps": 80}
    options["train.learning_rate"] = 3e-3
    folder = train("entailment", dataset="examples", data=data, output=tmp_path / "run", options=options).folder
    losses = [float(line.split(",")[1]) for line in (folder / "history.csv").read_text().splitlines()[1:]]
    assert (
        np.mean(losses[-5:]) < losses[0]
        and json.loads((folder / "checkpoint.json").read_text())["plugin"] == "entailment"
    )
    own = {"verify.model": str(tmp_path / "nli"), "verify.checkpoint": str(folder), "verify.threshold": 0.999}
    assert next(verify(TRIAL, CLAIMS[1][0], options=own)).evidence["summary"][0].verdict != "supported"
    (found,) = Pipeline.load(checkpoint=folder, options={"generator.sentences": 1}).summarize(TRIAL, views=["iodine"])
    assert "iodine" in found.summaries["iodine"]
