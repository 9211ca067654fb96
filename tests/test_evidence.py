"""Evidence, the guard, queries and the reading page."""

import csv
import io

import pytest
from samples import record, write_jsonl

from toolkit.core import EXAMPLE_PAPER, Candidate, Draft, Generator, ModelError, Pipeline, Runtime, read

(PAPER,) = read(EXAMPLE_PAPER)
LOWERS = next(each.text for each in PAPER.sentences if each.text.startswith("Removing the drainage"))
TRUE = "Tidemark detects 84% of floods, compared with 58% for the radar baseline."


def summarize(*candidates, copying=False, **options):
    class Fixed(Generator):
        def generate(self, extracts, request):
            return [Draft(each, {"context": list(map(Candidate, candidates))}, copying=copying) for each in extracts]

    return next(Pipeline.load(extractor="lead", generator=Fixed(), options=options).summarize(PAPER, views=["context"]))


def test_a_faithful_rewording_stays_and_is_linked_to_its_source():
    claim = (
        "This paper introduces Tidemark, a model which forecasts street flooding from the position reports of buses."
    )
    summary = summarize(f"{claim} {TRUE}")
    first, second = summary.evidence["context"]
    assert (first.sentence, first.sources[0].section, summary.warnings) == (claim, "Abstract", ())
    assert (second.support, second.sources[0].section) == (1, "4 Experiments")
    assert PAPER.sentences[first.sources[0].index].text == first.sources[0].text


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        (TRUE.replace("84", "94"), "number"),
        (TRUE.replace("84", "612"), "number"),
        (TRUE.replace("the radar", "the DeepRain radar"), "name"),
        (TRUE.replace("detects", "never detects"), "negation"),
        (LOWERS.replace("lowers", "raises"), "direction"),
        (TRUE.replace("for the radar baseline", "for the radar baseline of the radar baseline"), "twice"),
        (TRUE.replace("floods,", "floods in seven cities,"), "number"),
        ("Proteins fold faster inside living cells.", "weak support"),
    ],
)
def test_the_guard_replaces_what_the_paper_does_not_say(claim, reason):
    assert claim in summarize(claim).warnings[0]
    summary = summarize(claim, **{"guard.meaning": False})
    assert reason in summary.warnings[0]
    assert summary.evidence["context"] and all(
        each.sentence == each.sources[0].text for each in summary.evidence["context"]
    )
    unguarded = summarize(claim, **{"guard.enabled": False})
    assert unguarded.summaries["context"] == claim and unguarded.evidence["context"][0].support < 1


def test_a_free_paraphrase_stays_unless_only_words_are_compared():
    claim = "Tidemark finds more floods than the baseline that uses radar."
    assert summarize(claim).summaries["context"] == claim
    assert summarize(claim, **{"guard.meaning": False}).summaries["context"] != claim
    assert "weak support" in summarize(claim, copying=True).warnings[0]


def test_without_its_model_the_guard_compares_words_and_says_so(monkeypatch, caplog):
    def missing(*_, **__):
        raise ModelError("there is no network.")

    monkeypatch.setattr(Runtime, "model_folder", missing)
    assert summarize(TRUE.replace("84", "94")).summaries["context"] == TRUE
    assert "words alone" in caplog.text


def test_another_candidates_version_comes_before_a_quote():
    other = "It detects 84% of floods, compared with 58% for the radar baseline."
    assert summarize(TRUE.replace("84", "94"), other).summaries["context"] == other


def test_a_query_puts_the_best_paper_first(cli, mup):
    rows = cli("run", mup, "--pipeline=lead", "--query=measuring beehives by hand", "--format", "jsonl").rows
    assert (
        rows[0]["paper_id"] == "SP:7"
        and rows[0]["passage"]["text"] == "People have long measured every beehive by hand."
    )
    assert [row["relevance"] for row in rows] == sorted((row["relevance"] for row in rows), reverse=True)


@pytest.mark.parametrize("width", [1200, 360])
def test_choosing_a_sentence_shows_its_evidence(cli, open_page, tmp_path, width):
    cli("run", "--pipeline=lead", "-o", tmp_path / "page.html")
    page = open_page(tmp_path / "page.html", width)
    page.locator(".claim").first.click()
    assert "1 Introduction" in page.locator(".evidence:visible").inner_text()
    page.keyboard.press("Tab")  # to the link in its evidence
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator(".lit").inner_text() == page.locator(".claim").nth(1).inner_text()
    page.locator(".evidence:visible a").click()
    assert 0 < page.locator(".lit").bounding_box()["y"] < 800
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_digest_merges_searches_sorts_and_exports(cli, open_page, tmp_path):
    title = "=Zones <img src=x onerror=alert(1)> {of} 50%"
    hostile = {**record(2), "title": title, "authors": ["Ann Example"], "year": 2021}
    hostile["sections"][0]["heading"] = "<script>alert(1)</script>"
    folder = tmp_path / "papers"
    folder.mkdir()
    write_jsonl(folder / "a.jsonl", [record(0), record(1), hostile])
    write_jsonl(folder / "b <i>.jsonl", [{**record(0), "paper_id": "copy"}])
    (folder / "c.txt").touch()
    assert cli("run", folder, "--pipeline=lead", "-o", tmp_path / "digest.html").code == 1
    page = open_page(tmp_path / "digest.html")
    assert page.locator("tbody").count() == 3 and "c.txt" in page.locator("body").inner_text()
    page.locator(".open").first.click()
    assert "b <i>.jsonl" in page.locator("tbody").first.inner_text()
    for _ in range(2):
        page.locator("th button", has_text="Year").click()
    assert page.locator(".open").first.inner_text() == title
    page.fill("#search", "ORCHARD example")
    page.locator("tbody:visible input").check()
    saved = {}
    for kind in ("CSV", "BibTeX"):
        with page.expect_download() as download:
            page.get_by_role("button", name=kind).click()
        saved[kind] = download.value.path().read_text(encoding="utf-8-sig")
    assert [row["title"] for row in csv.DictReader(io.StringIO(saved["CSV"]))] == ["'" + title]
    assert saved["BibTeX"].startswith("@misc{example2021,") and r"50\%" in saved["BibTeX"]
