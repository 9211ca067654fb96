"""The pages in a browser: after a reload, after Back, on a phone, and with many papers."""

from samples import record, write_jsonl

from toolkit.core import compare


def leave_and_come_back(page):
    page.goto("about:blank")
    page.go_back()


def test_ticks_stay_with_their_papers_in_a_large_digest(cli, open_page, tmp_path):
    rows = [
        {"paper_id": f"p{n}", "title": f"Café {n}", "abstractText": f"Bay {n} is deep.", "sections": []}
        for n in range(310)
    ]
    cli("run", write_jsonl(tmp_path / "hiddenname.jsonl", rows), "--pipeline=abstract", "-o", tmp_path / "a.html")
    page = open_page(tmp_path / "a.html")
    for _ in range(2):
        page.locator("th button", has_text="Title").click()
    page.locator("tbody input").first.check()
    for act in (leave_and_come_back, type(page).reload):
        act(page)
        assert page.locator("tbody:has(input:checked) .open").all_inner_texts() == ["Café 309"]
    for query, count in (("CAFE 309", 1), ("hiddenname", 0)):
        page.fill("#search", query)
        assert page.locator("tbody:not([hidden])").count() == count


def test_the_digest_keeps_the_better_copy(cli, tmp_path):
    old, new = record(0), {**record(0), "abstractText": record(0)["abstractText"].replace("halves", "quarters")}
    for name, row in {"a": {**old, "sections": []}, "b_v1": old, "b_v2": new}.items():
        write_jsonl(tmp_path / f"{name}.jsonl", [{**row, "paper_id": name}])
    page = cli("run", tmp_path, "--pipeline=abstract", "--format=html").out
    assert "quarters" in page and "halves" not in page and "Rain and fog" in page


def test_a_query_matches_by_spelling_and_meaning_and_marks_the_rest(cli, tmp_path):
    texts = [
        "We randomised the adults.",
        "We randomized the adults.",
        "Volcanic ash covers Mars.",
        "Myocardial infarction kills.",
    ]
    path = write_jsonl(
        tmp_path / "a.jsonl", [{"paper_id": str(n), "abstractText": t, "sections": []} for n, t in enumerate(texts)]
    )

    def relevance(query):
        return {
            row["paper_id"]: row["relevance"]
            for row in cli("run", path, "--pipeline=abstract", f"--query={query}", "--format", "jsonl").rows
        }

    spelt, meant = relevance("randomized"), relevance("heart attack")
    assert abs(spelt["0"] - spelt["1"]) < 0.1 < spelt["0"] and max(meant, key=meant.get) == "3" and meant["2"] == 0
    assert "no match" in cli("run", path, "--pipeline=abstract", "--query=heart attack", "--format=html").out


def test_the_report_agrees_with_its_controls_after_back_and_reload(open_page, mup, tmp_path):
    compare(["lead", "oracle"], dataset="mup", data=mup, output=tmp_path)
    page = open_page(tmp_path / "report.html")
    assert "bounds the ROUGE of quoting" in page.inner_text("body")
    for act in (leave_and_come_back, type(page).reload, lambda _: None):
        page.select_option("#score", "rouge2")
        page.select_option("#order", "1")
        act(page)
        values = list(map(float, page.locator(".paper output").all_text_contents()))
        assert values == sorted(values, reverse=page.input_value("#order") == "-1")
        assert page.locator("[data-values]").first.text_content() == f"{page.input_value('#score')} {values[0]:.2f}"


def test_on_a_phone_a_sentence_shows_with_its_evidence(cli, open_page, tmp_path):
    cli("run", "--pipeline=abstract", "-o", tmp_path / "a.html")
    page = open_page(tmp_path / "a.html", 360)
    for act in (lambda _: None, leave_and_come_back, type(page).reload):
        act(page)
        page.keyboard.press("Escape")
        page.locator(".claim").first.click()
        claim, evidence = page.locator(".claim").first.bounding_box(), page.locator(".evidence:visible").bounding_box()
        assert 0 < claim["y"] < evidence["y"] < claim["y"] + claim["height"] + 30
