"""Builders, and the datasets that read what they and others write."""

import gzip
import json

import pytest
from samples import record, texts, write_jsonl

from toolkit.core import InputError, Registry, build, read, train


@pytest.fixture(scope="module")
def classifier(tiny_bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("classifier")
    rows = [
        f"{record(n)['abstractText'].split('. ')[i].rstrip('.')}. {'`_@'[i]}\t{min(i, 1)}\n"
        for n in range(10)
        for i in range(3)
    ]
    (folder / "train.tsv").write_text("".join(rows))
    options = {"extractor.model": tiny_bert, "train.steps": 25, "train.learning_rate": 0.02}
    trained = train("classifier", dataset="labels", data=folder / "train.tsv", output=folder / "run", options=options)
    return {"builder.classifier": trained.folder}


def parse(number, cited):
    row = record(number)
    body = [{"section": "Preface", "text": row["abstractText"]}] + [
        {"section": s["heading"], "text": s["text"]} for s in row["sections"]
    ]
    for other in cited:
        text = f"It is  known. Paper {number} builds on the work of Roy (2001) about site {other}. So it goes."
        body.append(
            {
                "section": "3 Notes",
                "text": text,
                "cite_spans": [{"start": text.index("Roy"), "end": text.index(")"), "ref_id": f"B{other}"}],
            }
        )
    return {
        "paper_id": str(number),
        "body_text": body,
        "bib_entries": {f"B{other}": {"link": str(other)} for other in cited},
    }


@pytest.fixture
def corpus(tmp_path):
    """Papers 0 to 5 all cite each other, and paper 6 is cited by none."""
    parses = [parse(number, [other for other in range(6) if other != number]) for number in range(7)]
    metadata = [
        {
            "paper_id": str(n),
            "title": record(n)["title"],
            "abstract": record(n)["abstractText"],
            "mag_field_of_study": ["Geology"],
        }
        for n in range(7)
    ]
    for name, rows in (("pdf_parses", parses), ("metadata", metadata)):
        (tmp_path / "corpus" / name).mkdir(parents=True)
        (tmp_path / "corpus" / name / f"{name}_0.jsonl.gz").write_bytes(
            gzip.compress("\n".join(map(json.dumps, rows)).encode())
        )
    (tmp_path / "splits.json").write_text('{"train": [0, 1, 2, 6], "validation": [3], "test": [4]}')
    return tmp_path / "corpus"


def examples(dataset, path, **options):
    return list(Registry().create("dataset", dataset, options).examples(path))


def test_s2orc_examples(corpus, classifier, tmp_path, cli):
    report = build("s2orc", corpus, splits=tmp_path / "splits.json", output=tmp_path / "out", options=classifier)
    assert report.written == {"train": 3, "validation": 1, "test": 1}
    assert report.dropped == {"in no split": 1, "too few citations": 1}
    (example,) = examples("s2orc", tmp_path / "out/test.jsonl")
    assert " ".join(example.references["context"] + example.references["contribution"]) == record(4)["abstractText"]
    assert example.references["context"] == ("Surveys of a library are slow and cost a great deal.",)
    assert sorted(example.inbound) == [f"Paper {n} builds on the work of Roy about site 4." for n in (0, 1, 2, 3, 5, 6)]
    assert len(example.outbound) == 5 and example.paper.field == "Geology"
    for paper in (example.paper, next(read(tmp_path / "out/test.jsonl"))):
        assert not paper.abstract and not any(text in record(4)["abstractText"] for text in texts(paper))

    data = ["--dataset=s2orc", f"--data={tmp_path}/out/test.jsonl"]
    assert cli("compare", *data, "--pipeline=lead", f"--output={tmp_path}/report").code == 0
    results = json.loads((tmp_path / "report/results.json").read_text())
    assert "classifier" in results["signatures"]["dataset"] and results["systems"][0]["scores"]["disentanglement1"] == 0

    rows = cli("run", corpus, "--pipeline=abstract", "--view=contribution", "--view=context", "--format", "jsonl").rows
    refused = cli("score", write_jsonl(tmp_path / "unfair.jsonl", rows[4:5]), *data)
    assert refused.code == 2 and "with their abstracts" in refused.err


def test_a_damaged_shard_is_named_and_the_rest_is_built(corpus, classifier, tmp_path):
    (corpus / "pdf_parses/pdf_parses_1.jsonl.gz").write_bytes(gzip.compress(b"{}\n" * 99)[:20])
    report = build("s2orc", corpus, output=tmp_path / "out", options=classifier)
    assert sum(report.written.values()) == 6 and "pdf_parses_1" in report.failures[0].source


def test_a_paper_in_two_splits_is_refused(corpus, classifier, tmp_path):
    (tmp_path / "splits.json").write_text('{"train": ["1"], "test": ["1"]}')
    with pytest.raises(InputError, match="'1' is in both train and test"):
        build("s2orc", corpus, splits=tmp_path / "splits.json", output=tmp_path / "out", options=classifier)


def test_abstracts_add_views_to_any_data_set(mup, classifier, tmp_path):
    assert build("abstracts", mup, output=tmp_path, options=classifier).written == {"mup": 10}
    assert list(examples("examples", tmp_path / "mup.jsonl")[0].references) == ["summary", "contribution", "context"]


def test_mups_official_layout_groups_rows_by_paper(mup, tmp_path):
    rows = [
        {"paper_id": row["paper_id"], "summary": text, "paper": row}
        for row in map(record, range(10))
        for text in row["summaries"]
    ]
    rows.append(rows.pop(2))
    assert examples("mup", write_jsonl(tmp_path / "official.jsonl", rows)) == examples("mup", mup)


def test_mapped_columns(tmp_path):
    row = {
        "article_id": 7,
        "sections": [["It rose."], ["It fell."]],
        "names": ["introduction", "results"],
        "gold": {"a": ["<S> Up . </S>", "<S> Down . </S>"]},
    }
    path = write_jsonl(tmp_path / "arxiv.jsonl", [row])
    (example,) = examples("jsonl", path, text="sections", headings="names", join=True, **{"references.tldr": "gold.a"})
    assert (example.paper.paper_id, example.references) == ("7", {"tldr": ("Up . Down .",)})
    assert [section.role for section in example.paper.sections] == ["introduction", "results"]
    with pytest.raises(InputError, match=r"line 1.*no column 'text'.*dataset.text=COLUMN.*sections"):
        examples("jsonl", path)
