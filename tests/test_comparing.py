"""score, compare, submit and study."""

import csv
import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from samples import record, write_jsonl

from toolkit.core import ConfigError, Runtime, compare, score
from toolkit.core._evaluation.statistics import bootstrap_means, fleiss_kappa, holm, interval, permutation_p_values
from toolkit.plugins.extractors.abstract import Abstract
from toolkit.plugins.extractors.lead import Lead

HOSTILE = "=cmd() <script>alert(1)</script> & 100% \\input{x}"


def predictions(path, texts):
    return write_jsonl(path, [{"paper_id": f"SP:{n}", "summaries": {"summary": text}} for n, text in texts])


@pytest.fixture
def perfect(tmp_path):
    return predictions(tmp_path / "perfect.jsonl", [(n, record(n)["summaries"][0]) for n in range(10)])


def test_score_weighs_papers_by_their_references_and_counts_empty_summaries(cli, mup, tmp_path):
    path = predictions(tmp_path / "p.jsonl", [(0, record(0)["summaries"][0]), (1, "")])
    result = cli("score", path, "--dataset=mup", "--data", mup, "--limit=2", "--format=json")
    report = json.loads(result.out)
    assert (report["papers"], report["empty_summaries"]) == (2, 1) and "empty" in result.err
    assert (
        report["scores"]["rouge_mean"] == pytest.approx(100 / 3) and "references:flat" in report["signatures"]["rouge"]
    )


def test_a_paper_scores_the_same_alone_and_among_others(mup, perfect):
    alone, among = (score(perfect, dataset="mup", data=mup, limit=limit).per_paper["SP:1"] for limit in (2, None))
    assert alone == among


@pytest.mark.parametrize(
    ("ids", "words"),
    [
        (range(9), "missing: 'SP:9'"),
        ([*range(10), 3], "repeated: 'SP:3'"),
        (range(11), "unknown to the data set: 'SP:10'"),
    ],
)
def test_predictions_over_other_papers_are_refused_by_name(cli, mup, perfect, tmp_path, ids, words):
    path = predictions(tmp_path / "p.jsonl", [(n, "text") for n in ids])
    data = ["--dataset=mup", f"--data={mup}"]
    both = [f"--predictions=a={perfect}", f"--predictions=b={path}", f"--output={tmp_path}/out"]
    for result in (cli("score", path, *data), cli("compare", *data, *both)):
        assert result.code == 2 and words in result.err and "p.jsonl" in result.err
    assert not (tmp_path / "out").exists()


def test_a_metric_that_needs_no_references_scores_any_views(mup, tmp_path):
    arguments = {"dataset": "mup", "data": mup, "output": tmp_path, "views": ["contribution", "context"]}
    assert compare(["lead"], metrics=["disentanglement"], **arguments)["systems"][0]["scores"]["disentanglement1"] == 0
    with pytest.raises(ConfigError, match="unknown view 'contribution'"):
        compare(["lead"], **arguments)


def test_compare(cli, mup, perfect, tmp_path):
    out = tmp_path / "out"
    systems = ["--pipeline=lead", "--pipeline=oracle", "--pipeline=abstract", f"--predictions=gold={perfect}"]
    result = cli("compare", "--dataset=mup", "--data", mup, *systems, "--set=lead:generator.sentences=1", "-o", out)
    results = json.loads((out / "results.json").read_text())
    assert [each["name"] for each in results["systems"]] == ["gold", "abstract", "lead", "oracle"]
    assert "oracle (upper bound)" in result.out and "gold is better than abstract" in result.out
    assert len(results["tests"]) == 3 and all(test["p"] <= test["p_adjusted"] for test in results["tests"])
    lead = results["systems"][2]
    assert lead["words"] == 8 and lead["seconds_per_paper"] > 0
    assert lead["scores"] == score(out / "predictions/lead.jsonl", dataset="mup", data=mup).scores
    assert lead["intervals"]["rouge1"][0] <= lead["scores"]["rouge1"] <= lead["intervals"]["rouge1"][1]


def test_finished_work_is_reused_also_by_runs_at_the_same_time(mup, tmp_path, monkeypatch):
    def run(*names):
        return compare(names, dataset="mup", data=mup, output=tmp_path / "out", runtime=Runtime(cache_dir=tmp_path))

    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(run, ["lead", "lead"])
    assert first["systems"][0]["intervals"] == second["systems"][0]["intervals"]
    monkeypatch.setattr(Lead, "extract", None)
    added = {each["name"]: each for each in run("lead", "abstract")["systems"]}
    assert added["lead"]["intervals"] == first["systems"][0]["intervals"] and not added["lead"]["failures"]


def test_a_paper_that_fails_counts_as_empty(cli, mup, tmp_path, monkeypatch):
    extract = Abstract.extract
    monkeypatch.setattr(
        Abstract,
        "extract",
        lambda self, papers, request: 1 / 0 if "SP:3" in str(papers) else extract(self, papers, request),
    )
    result = cli("compare", "--dataset=mup", "--data", mup, "--pipeline=abstract", "--no-cache", "-o", tmp_path)
    (system,) = json.loads((tmp_path / "results.json").read_text())["systems"]
    assert (result.code, system["empty_summaries"]) == (1, 1) and "SP:3" in result.err


def test_the_report_in_a_browser_with_hostile_text(open_page, mup, tmp_path):
    path = predictions(tmp_path / "p.jsonl", [(n, HOSTILE + " photographs map method" * (n == 4)) for n in range(10)])
    compare(["lead"], dataset="mup", data=mup, predictions={HOSTILE: path}, output=tmp_path)
    assert list(csv.reader(io.StringIO((tmp_path / "results.csv").read_text())))[2][0] == "'" + HOSTILE
    assert "<script>" not in (tmp_path / "results.md").read_text()
    assert r"\& 100\% \textbackslash{}input\{x\}" in (tmp_path / "results.tex").read_text()

    page = open_page(tmp_path / "report.html", width=390)
    assert HOSTILE in page.locator(".paper[open]").inner_text() and page.locator("figure svg").count() == 8
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.select_option("#system", index=1)
    assert "SP:4" in page.locator(".paper summary").first.text_content()
    page.select_option("#order", "1")
    assert "SP:4" in page.locator(".paper summary").last.text_content()
    page.fill("#search", "volcano")
    assert page.locator(".paper:not([hidden])").count() == 1


def test_statistics():
    assert holm([0.01, 0.04, 0.03]) == pytest.approx([0.03, 0.06, 0.06])
    # Of the 2**5 ways to sign five equal differences, two are as extreme as the one observed.
    assert permutation_p_values(np.array([[1.0, 0.0]] * 5), seed=0) == pytest.approx([2 / 32, 1], abs=0.01)
    values = np.random.default_rng(0).normal(size=(400, 1))
    low, high = interval(bootstrap_means(values, np.ones_like(values), seed=0))
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.05)
    # Observed agreement is (1 + 1/3) / 2, and chance agreement (4/6)**2 + (2/6)**2.
    assert fleiss_kappa([list("aaa"), list("abb")]) == pytest.approx(0.25)
    assert fleiss_kappa([list("aa"), list("aa")]) is None


def test_a_submission_from_a_test_file_without_references(cli, tmp_path):
    rows = [
        {"paper_id": f"SP:{n}", "summary": None, "paper": {**record(n), "abstractText": HOSTILE + " is what we say."}}
        for n in (0, 0, 1)
    ]
    rows.append({"paper_id": "SP:2", "paper": {"title": "Only a title", "abstractText": "", "sections": []}})
    result = cli("submit", "--data", write_jsonl(tmp_path / "t.jsonl", rows), "--pipeline=abstract", "-o", tmp_path)
    table = list(csv.reader(io.StringIO(zipfile.ZipFile(tmp_path / "submission.zip").read("testing.csv").decode())))
    assert [row[0] for row in table] == ["paper_id", "SP:0", "SP:1", "SP:2"]
    assert (result.code, table[1][1][:5], table[3][1]) == (1, "'=cmd", "Only a title")


@pytest.mark.parametrize(
    ("kind", "names", "expected"),
    [
        ("usefulness", ["good", "poor"], {"preferred_percent": 100}),
        ("best-worst", ["good", "fair", "poor"], {"best_minus_worst": 1}),
        ("mup", ["good", "poor"], {"faithfulness": 5, "readability": 5, "coverage": 5, "summary_style_percent": 100}),
    ],
)
def test_a_study_from_blinded_sheets_to_results(cli, mup, tmp_path, kind, names, expected):
    marks = {"good": "=first", "fair": "second", "poor": "third"}
    files = [f"--predictions={n}={predictions(tmp_path / n, [(i, marks[n]) for i in range(10)])}" for n in names]
    command = ["study", "sheets", kind, "--dataset=mup", "--data", mup, *files, "--papers=8", "-o", tmp_path / "study"]
    assert cli(*command).code == 0 and cli(*command).code == 2
    letters = set()
    for sheet in (tmp_path / "study/sheets").glob("*.csv"):
        text = sheet.read_text(encoding="utf-8-sig")
        assert not any(name in text for name in names)
        rows = list(csv.DictReader(io.StringIO(text)))
        for row in rows:
            column = {value: key.lower() for key, value in row.items()}
            letters.add(column.get("'=first"))
            answers = {"preferred": column.get("'=first"), "best": column.get("'=first"), "worst": column.get("third")}
            answers |= dict.fromkeys(["faithfulness", "readability", "coverage"], "5.0" if "'=first" in column else "2")
            row.update({key: value for key, value in {**answers, "style": "Summary"}.items() if key in row})
        with sheet.open("w", encoding="utf-16", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
            writer.writeheader()
            writer.writerows(rows)
    result = json.loads(cli("study", "analyze", tmp_path / "study", "--format=json").out)
    assert (result["systems"]["good"], result["raters"], result["unanswered"]) == (expected, 3, 0) and len(letters) > 1
    assert result["fleiss_kappa"].get("coverage", 1) == 1
    twice = cli("study", "analyze", tmp_path / "study", sheet, sheet)
    assert twice.code == 2 and "answered twice" in twice.err
