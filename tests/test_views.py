"""Sentence roles, the quoting views, and their data sets and metrics, on an invented trial."""

import pytest
from samples import write_jsonl

from toolkit.core import Example, Paper, Pipeline, Prediction, Registry, Request, build, compare, train
from toolkit.plugins.kit import SentenceRoles

RESULT = (
    "The primary outcome, mean pain at 12 weeks, was 2.4 with baths and 3.9 with usual care (difference 1.5, 95% "
    "CI 0.8 to 2.2; p = 0.003)."
)
LIMIT = "First, the sample was small, and our participants were not blinded to their treatment."
CITING = "Our results are consistent with those of the Harbour trial, which found less pain after bathing"
PARTS = {
    "Background": "Knee pain is common among older adults. Little is known about the effect of sea baths.",
    "Methods": "We randomly assigned 120 adults to sea baths or usual care.",
    "Results": "Mean pain was 2.4 with baths and 3.9 with usual care (p = 0.003).",
    "Conclusions": "Sea baths may be a cheap way to reduce knee pain.",
}
SECTIONS = {
    "Introduction": (
        "Knee pain is a leading cause of disability worldwide [1]. Drugs for it often cause harm in the long run "
        "[2]. The aim of this study was to test sea baths."
    ),
    "Methods": "Participants were recruited at three clinics. Pain was measured with a scale from 0 to 10.",
    "Results": f"The mean age of the participants at baseline was 67.2 years. {RESULT}",
    "Discussion": (
        f"In this trial, sea baths reduced knee pain. {CITING} [3].\n\nThis study has several limitations. {LIMIT}"
    ),
}
REFERENCES = [
    "Lind B. The burden of knee pain. Knee. 1999.",
    "Berg C. Harms of common drugs. Knee. 2001.",
    "Roy A, Sand E. Bathing in the Harbour trial. Knee. 2004.",
]


def trial(title="Sea baths for knee pain (an invented trial)", **changed):
    parts = {"Abstract": " ".join(PARTS.values()), **SECTIONS, **changed}
    parts["References"] = "\n\n".join(f"[{number}] {each}" for number, each in enumerate(REFERENCES, 1))
    return f"# {title}\n\n" + "".join(f"## {heading}\n\n{text}\n\n" for heading, text in parts.items())


def summary(view, text):
    return next(Pipeline.load(view).summarize(Paper.from_text(text)))


def test_roles_tell_a_papers_own_claims_from_those_it_cites():
    paper = Paper.from_text(trial(Introduction="Roy et al. showed that baths reduced pain by 40% [3]."))
    roles = dict(zip((each.text for each in paper.sentences), SentenceRoles().of(paper), strict=True))
    first, _, design, *rest = list(roles.values())[:6]
    assert (first, rest) == ("background", ["result", "conclusion", "earlier-work"]) and design in ("aim", "method")
    assert (roles[RESULT], roles[LIMIT]) == ("result", "limitation")


@pytest.mark.parametrize(("verb", "hedged"), [("show", False), ("suggest", True)])
def test_one_line_is_the_finding_and_keeps_its_hedge(verb, hedged):
    finding = f"Taken together, our results {verb} that daily bathing eases pain in older adults with stiff joints."
    abstract = f"{PARTS['Background']} The aim of this study was to test sea baths in older adults. {finding}"
    line = summary("tldr", f"# Sea baths\n\n## Abstract\n\n{abstract}").summaries["tldr"]
    assert line.endswith(finding[-50:]) and "together" not in line and ("suggest" in line) == hedged


def test_findings_lead_with_the_primary_outcome_and_its_place(cli, tmp_path):
    (tmp_path / "a.md").write_text(trial())
    assert summary("findings", trial()).summaries["findings"].splitlines()[0] == RESULT
    assert "p = 0.003). [Results]" in " ".join(cli("run", tmp_path / "a.md", "--pipeline=findings").out.split())


def test_limitations_are_the_authors_own_and_silence_is_said():
    assert summary("limitations", trial()).summaries == {"limitations": LIMIT}
    silent = summary("limitations", trial(Discussion="In this trial, sea baths reduced knee pain."))
    assert silent.summaries == {"limitations": ""} and "Nothing was found" in silent.warnings[0]


def test_prior_work_is_named_with_its_sentence_and_counted_across_a_folder(cli, tmp_path):
    found = summary("prior-work", trial())
    assert found.summaries["prior-work"].startswith(f"Roy and Sand (2004), “Bathing in the Harbour trial”: {CITING}.")
    assert found.to_dict()["prior_work"][0] == {"reference": REFERENCES[2], "sentence": f"{CITING}."}
    for name, title in (("a", "Sea baths"), ("b", "The burden of knee pain")):
        (tmp_path / f"{name}.md").write_text(trial(title))
    out = cli("run", tmp_path, "--pipeline=prior-work").out
    assert "Harbour trial” (2 papers)" in out and "“Sea baths” cites “The burden of knee pain”" in out


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    def sections(parts):
        return "".join(f"<sec><title>{name}</title><p>{text}</p></sec>" for name, text in parts.items())

    folder = tmp_path_factory.mktemp("fields")
    (folder / "raw/trials-test").mkdir(parents=True)
    impact = (
        "<custom-meta><meta-name>Author impact statement</meta-name><meta-value>Baths ease "
        "pain.</meta-value></custom-meta>"
    )
    for number in range(3):
        front = f"<front><article-meta><abstract>{sections(PARTS)}</abstract>{impact}</article-meta></front>"
        (folder / f"raw/trials-test/{number}.xml").write_text(
            f"<article>{front}<body>{sections(SECTIONS)}</body></article>"
        )
    build("jats", folder / "raw", output=folder, options={"builder.impact": True})
    return folder / "test.jsonl"


def test_jats_becomes_examples_whose_labels_and_abstract_a_pipeline_does_not_see(examples):
    shown, hidden = (
        next(Registry().create("dataset", "examples", {"abstract": each}).examples(examples))
        for each in ("shown", "hidden")
    )
    assert shown.references["contribution"] == (f"{PARTS['Results']} {PARTS['Conclusions']}",)
    assert shown.paper.abstract == " ".join(PARTS.values()) and not any(each.label for each in shown.paper.sentences)
    assert (hidden.paper.abstract, hidden.paper.field, hidden.references["tldr"]) == (
        "",
        "trials",
        ("Baths ease pain.",),
    )


def test_a_target_leaves_out_the_notice_of_registration(tmp_path):
    parts = {**PARTS, "Conclusions": f"{PARTS['Conclusions']} This trial is registered as NCT00000001."}
    abstract = "".join(f"<sec><title>{name}</title><p>{text}</p></sec>" for name, text in parts.items())
    front = f"<front><article-meta><abstract>{abstract}</abstract></article-meta></front>"
    body = "".join(f"<p>{text}</p>" for text in SECTIONS.values())
    (folder := tmp_path / "raw/trials-test").mkdir(parents=True)
    (folder / "a.xml").write_text(f"<article>{front}<body>{body}</body></article>")
    build("jats", folder.parent, output=tmp_path / "out")
    (example,) = Registry().create("dataset", "examples").examples(tmp_path / "out/test.jsonl")
    assert all(PARTS["Conclusions"] in each and "NCT" not in each for each in example.targets["contribution"])


def test_the_metric_parts(examples):
    example = next(Registry().create("dataset", "examples", {"abstract": "shown"}).examples(examples))
    good = {"contribution": f"{PARTS['Results']} {PARTS['Conclusions']}", "context": PARTS["Background"]}
    bad = {"contribution": f"However, {PARTS['Methods']}", "context": PARTS["Results"]}
    predictions = [Prediction(example=example, summaries=each) for each in (good, bad)]
    rows = Registry().create("metric", "parts").score(predictions, Request(views=tuple(good)))
    assert [
        [row.values[name] for row in rows]
        for name in ("has_result", "has_conclusion", "clean_context", "clear_opening")
    ] == [[100, 0]] * 4


def test_each_view_has_a_data_set_and_a_metric_and_trains(examples, tmp_path):
    marked = [{"paper_id": str(n), "text": trial(), "limitations": [{"text": "were not blinded"}]} for n in range(3)]
    intents = [{"text": f"{CITING} {n}.", "label": ["result", "background"][n % 2]} for n in range(24)]
    data = {
        "findings": ("findings", examples, "key_numbers"),
        "limitations": ("limitations", write_jsonl(tmp_path / "marked.jsonl", marked), "limitations_marked"),
        "prior-work": ("citations", write_jsonl(tmp_path / "intents.jsonl", intents), None),
    }
    for view, (dataset, path, name) in data.items():
        run = train(view, dataset=dataset, data=path, output=tmp_path / view, options={"train.steps": 20})
        losses = [float(line.split(",")[1]) for line in (run.folder / "history.csv").read_text().splitlines()[1:]]
        assert losses[-1] < losses[0]
        if name:
            results = compare(
                [view, "lead"],
                dataset=dataset,
                data=path,
                output=tmp_path / name,
                options={"lead:generator.sentences": 1},
            )
            assert [(each["name"], each["scores"][name]) for each in results["systems"]] == [(view, 100), ("lead", 0)]


def test_a_work_counts_only_where_it_is_really_cited():
    found = summary("prior-work", trial())
    example = Example(
        paper=Paper(paper_id="p"), references={"prior-work": (f"Bathing in the Harbour trial\n{CITING}.",)}
    )
    prediction = Prediction(example=example, summaries=found.summaries, prior_work=found.prior_work)
    (row,) = Registry().create("metric", "prior-work").score([prediction], Request(views=("prior-work",)))
    assert row.values == pytest.approx({"three_works": 100, "cited_there": 100 / 3})


@pytest.mark.shipped
def test_the_brief_states_the_finding_and_says_nothing_twice(cli, open_page, tmp_path):
    for name in ("Sea baths for knee pain", "Another trial of sea baths"):
        (tmp_path / f"{name}.md").write_text(trial(name, Results=f"{SECTIONS['Results']} {name} helped."))
    row = cli("run", tmp_path, "--pipeline=brief", "--format", "jsonl").rows[0]
    said = [each["sentence"] for view in row["evidence"].values() for each in view]
    assert list(row["summaries"]) == ["tldr", "contribution", "findings", "limitations", "context", "prior-work"]
    assert (
        len(set(said)) == len(said) and "2.4" in row["summaries"]["contribution"] and len(row["evidence"]["tldr"]) == 1
    )
    assert "Knee pain" in row["summaries"]["context"] and "reduce" in row["summaries"]["tldr"]
    cli("run", tmp_path, "--pipeline=brief", "-o", tmp_path / "digest.html")
    assert f"Limitation: {LIMIT}" in open_page(tmp_path / "digest.html").locator(".gists").first.inner_text()
