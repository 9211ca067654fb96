"""Builders, and the datasets that read what they and others write."""

import gzip
import json
from functools import partial

import pytest
from samples import record, texts, write_jsonl

from toolkit.core import InputError, Registry, build, read, train
from toolkit.plugins.builders.s2orc import join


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


@pytest.fixture
def gold(tmp_path):
    sentences = [(text, index) for n in range(10) for index, text in enumerate(record(n)["abstractText"].split(". "))]
    (tmp_path / "gold.tsv").write_text("".join(f"{text} _\t{min(index, 1)}\n" for text, index in sentences))
    return {"builder.classifier": None, "builder.labels": tmp_path / "gold.tsv"}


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


def spy_on_reading(monkeypatch, stop_at=None):
    """The ids of the records whose citations are read."""
    seen, original = [], join.citing_sentences

    def spy(row):
        if row["paper_id"] == stop_at:
            raise KeyboardInterrupt
        seen.append(row["paper_id"])
        return original(row)

    monkeypatch.setattr(join, "citing_sentences", spy)
    return seen


def test_finished_shards_are_not_read_again(corpus, gold, tmp_path, monkeypatch):
    late, output = corpus / "pdf_parses/pdf_parses_1.jsonl.gz", tmp_path / "out [a=1]"
    content = gzip.compress(json.dumps(parse(7, [6])).encode())
    late.write_bytes(content)
    build("s2orc", corpus, output=tmp_path / "unbroken", options=gold)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        spy_on_reading(patch, stop_at="7")
        build("s2orc", corpus, output=output, options=gold)
    seen = spy_on_reading(monkeypatch)
    late.write_bytes(content[:20])
    assert build("s2orc", corpus, output=output, options=gold).failures
    late.write_bytes(content)
    assert not build("s2orc", corpus, output=output, options=gold).failures and seen == ["7"]
    assert {path.name: path.read_bytes() for path in output.iterdir()} == {
        path.name: path.read_bytes() for path in (tmp_path / "unbroken").iterdir()
    }


def test_every_record_is_written_or_counted(corpus, gold, tmp_path):
    extra = [parse(0, [6]), {"paper_id": "8", "body_text": []}, {"paper_id": "9", "body_text": [7]}, {"x": 1}]
    write_jsonl(corpus / "pdf_parses/pdf_parses_1.jsonl", [*extra, parse(10, range(5)) | {"paper_id": "\ud800\t"}])
    options = {**gold, "builder.max_citations": 2, "builder.workers": 2}
    report = build("s2orc", corpus, output=tmp_path / "out", options=options)
    reasons = {"repeated id": 1, "no body": 1, "unreadable": 1, "not a record of S2ORC": 1, "too few citations": 2}
    assert report.dropped == reasons and sum(report.written.values()) == 6
    assert "pdf_parses_1.jsonl, line 3" in report.failures[0].source
    assert {(len(e.inbound), len(e.outbound)) for e in examples("s2orc", tmp_path / "out/train.jsonl")} == {(2, 2)}


def as_20190928(number, cited):
    row = parse(number, cited)
    entries = {key: {"links": entry["link"]} for key, entry in row["bib_entries"].items()}
    metadata = {"title": record(number)["title"], "abstract": record(number)["abstractText"]}
    return [{"paper_id": row["paper_id"], "metadata": metadata, "grobid_parse": {**row, "bib_entries": entries}}]


def as_annotated(number, cited, *, v2):
    abstract = record(number)["abstractText"]
    text, paragraphs, citations = "" if v2 else abstract, [], []
    for paragraph in parse(number, cited)["body_text"]:
        start = len(text) + 1
        text += "\n" + paragraph["text"]
        paragraphs.append({"start": start, "end": len(text)})
        for span in paragraph.get("cite_spans", []):
            place = {"start": str(start + span["start"]), "end": start + span["end"]}
            citations.append({**place, "attributes": {"ref_id": span["ref_id"]}})
    entries = [{"start": 0, "end": 0, "attributes": {"id": f"B{n}", "matched_paper_id": str(n)}} for n in cited]
    if not v2:
        notes = {"abstract": [{"start": 0, "end": len(abstract)}], "paragraph": paragraphs}
        notes |= {"bibref": citations, "bibentry": entries}
        annotations = {name: json.dumps(spans) for name, spans in notes.items()}
        return [{"corpusid": number, "content": {"text": text, "annotations": annotations}}]
    body = {"text": text, "annotations": {"paragraph": json.dumps(paragraphs), "bib_ref": json.dumps(citations)}}
    bibliography = {"annotations": {"bib_entry": json.dumps(entries)}}
    return [
        {"corpusid": number, "body": body, "bibliography": bibliography},
        {"corpusid": number, "abstract": abstract},
    ]


@pytest.mark.parametrize("layout", [as_20190928, partial(as_annotated, v2=False), partial(as_annotated, v2=True)])
def test_every_release_gives_the_same_example(layout, corpus, gold, tmp_path):
    rows = [row for number in range(7) for row in layout(number, [other for other in range(6) if other != number])]
    found = []
    for name, source in (("a", corpus), ("b", write_jsonl(tmp_path / "shard.jsonl", rows))):
        build("s2orc", source, splits=tmp_path / "splits.json", output=tmp_path / name, options=gold)
        (each,) = examples("s2orc", tmp_path / name / "test.jsonl")
        found.append((each.references, each.inbound, each.outbound, texts(each.paper)))
    assert found[0] == found[1] and len(found[0][1]) == 6


def test_gold_labels_go_before_the_classifier(mup, classifier, tmp_path):
    old, new, result = record(0)["abstractText"].split(". ")
    (tmp_path / "gold.tsv").write_text(f"{old.upper()} . `\t1\n{new}. _\t0\n{result} @\t0\n")

    def references(**options):
        options = {**classifier, "builder.labels": tmp_path / "gold.tsv", **options}
        report = build("abstracts", mup, output=tmp_path / "out", options=options)
        return report.written["mup"], examples("examples", tmp_path / "out/mup.jsonl")[0].references

    count, first = references()
    assert count == 10 and first["contribution"] == (f"{old}.",)
    assert references(**{"builder.classifier": None}) == (1, first)
    assert references(**{"builder.context": "abstract"})[1]["context"] == (record(0)["abstractText"],)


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
