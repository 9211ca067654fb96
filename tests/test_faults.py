"""Reading never changes meaning: numbers, signs, negations, structure and citations, in each format."""

import io
import json
import re
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas
from samples import SHARED, needs_shared, texts
from test_pdf import BODY, column, draw, two_column_pages

from toolkit.core import UNREADABLE, Extract, Paper, Reference, read
from toolkit.plugins.readers.pdf import glyphs


def latex(body, preamble=""):
    return next(
        read(
            f"\\documentclass{{article}}{preamble}\\begin{{document}}\\section{{Results}}\n{body}\n\\end{{document}}".encode()
        )
    )


def jats(body, back=""):
    return next(
        read(
            f"<article><body><sec><title>Results</title><p>{body}</p></sec></body><back>{back}</back></article>".encode()
        )
    )


def markdown(body):
    return Paper.from_text(f"# Bays\n\n## Results\n\n{body}\n")


@pytest.mark.parametrize(
    ("form", "given", "expected"),
    [
        (latex, r"$x \not\in S$ at a rate of $\frac{1}{n+1}$", "x ∉ S at a rate of 1/(n+1)"),
        (latex, r"\SI{-80}{\degreeCelsius} with \qty{2.5e3}{\micro\gram\per\litre}", "-80 °C with 2.5 × 10³ μg/L"),
        (latex, r"\SIrange{2}{5}{\kilo\metre\squared}", "2 to 5 km²"),
        (latex, r"\replaced{12}{30} and \deleted{not }rising", "12 and rising"),
        (latex, "\\if 0 wrong \\iftrue nested\\fi \\else right\\fi", "right"),
        (latex, r"\newif\ifold\oldtrue\ifold kept\else lost\fi", "kept"),
        (latex, r"\newacronym{h}{HW}{high water}\gls{h} or \glspl{h}", "high water (HW) or HWs"),
        (latex, r"5\,\textmu m \textpm\ 2", "5 μm ± 2"),
        (jats, "3 × 10<sup>6</sup> cells of <sup>14</sup>C", "3 × 10⁶ cells of ¹⁴C"),
        (jats, "<math><mfrac><mn>1</mn><msqrt><mi>n</mi></msqrt></mfrac></math>", "1/(√n)"),
        (markdown, "a dose in [75, 100] at 10<sup>-3</sup> bar", "a dose in [75, 100] at 10⁻³ bar"),
    ],
)
def test_a_statement_keeps_its_meaning(form, given, expected):
    assert texts(form(f"The result was {given} in every bay.")) == [f"The result was {expected} in every bay."]


PIECES = st.one_of(
    st.sampled_from("not no never tide rose with < > ± ≤ mg/l μg °C (95% CI".split()),
    st.builds("{}{}".format, st.sampled_from(["", "-", "−", "+"]), st.integers(0, 9999) | st.decimals(0, 99, places=2)),
)


@given(st.sampled_from([latex, jats, markdown]), st.lists(PIECES, min_size=1, max_size=8))
def test_no_digit_sign_or_negation_is_lost_or_moved(form, pieces):
    text = f"The gauges of the harbour then showed {' '.join(pieces)} over all of the following weeks in winter."
    escaped = {latex: text.replace("%", r"\%"), jats: text.replace("<", "&lt;")}.get(form, text)

    def marks(text):
        return re.findall(r"\d|(?<=\d)\.(?=\d)|[-+<>±≤%μ°]|\bn(?:ot?|ever)\b", text.replace("−", "-"))

    assert marks(" ".join(texts(form(escaped)))) == marks(text)


def test_an_unreadable_formula_is_marked_warned_of_and_passed_over():
    paper = latex(r"The bound is $a \strange b$ here. The tide rose.")
    assert UNREADABLE in texts(paper)[0] and "could not be read" in paper.warnings[0]
    assert Extract(paper, {"view": [2, 1]}).select("view", sentences=1)[0].text == "The tide rose."


def test_a_subsection_named_like_back_matter_hides_nothing():
    paper = markdown("Tides rose.\n\n### Safety Checklist\n\nWe wore boots.\n\n## Discussion\n\nTides matter.")
    assert texts(paper) == ["Tides rose.", "We wore boots.", "Tides matter."]


def test_the_labels_of_an_abstract_are_kept_apart_from_its_text():
    paper = latex("Tides rose.", r"\abstract{Tides vary.}{}{We measured them.}{They rose.}{It matters.}")
    assert [each.label for each in paper.abstract_sentences] == ["Context", "Methods", "Results", "Conclusions"]
    assert paper.abstract == "Tides vary. We measured them. They rose. It matters."


def test_citations_are_linked_in_each_format():
    entries = "Lind B. A history of tides. 1999.", "Roy A. Gauges for small bays. 2004."
    papers = [
        latex(
            r"Gauges are old \cite{b}. Tides rise.\begin{thebibliography}{9}"
            rf"\bibitem{{a}} {entries[0]} \bibitem{{b}} {entries[1]}\end{{thebibliography}}"
        ),
        jats(
            'Gauges are old [<xref ref-type="bibr" rid="b">2</xref>]. Tides rise.',
            '<ref id="a">{}</ref><ref id="b">{}</ref>'.format(*entries),
        ),
        markdown("Gauges are old [2]. Tides rise.\n\n## References\n\n[1] {}\n\n[2] {}".format(*entries)),
        markdown("Gauges are old (Roy, 2004). Tides rise.\n\n## References\n\n{}\n\n{}".format(*entries)),
    ]
    for paper in papers:
        row = paper.to_dict()
        assert texts(paper) == ["Gauges are old.", "Tides rise."] and row["references"][1]["year"] == 2004
        assert row["sections"][0]["citations"] == [[row["references"][1]["id"]], []]


@pytest.mark.parametrize(
    "text",
    [
        "Roy A, Lind B, Berg CD. Gauges for small bays. Tide Lett. 2004;3:1-9.",
        "Roy, A., Lind, B., & Berg, C. D. (2004). Gauges for small bays. Tide Letters, 3, 1-9.",
        "Ann Roy, Bo Lind, and Cy Berg. 2004. Gauges for small bays. In Proceedings of Tides.",
        "A. Roy, B. Lind, and C. Berg, “Gauges for small bays,” Tide Lett., vol. 3, 2004.",
    ],
)
def test_a_reference_is_named_in_any_style(text):
    assert Reference(id="1", text=text, year=2004).short() == "Roy et al. (2004), “Gauges for small bays”"


def test_an_arxiv_archive_in_a_folder_with_its_imports_and_bibliography(tmp_path):
    files = {
        "main.tex": r"\documentclass{article}\begin{document}\subimport{parts/}{outer}"
        r"\bibliography{refs}\end{document}",
        "parts/outer.tex": r"\input{inner}",
        "parts/inner.tex": r"\citet{roy} measured the tides.",
        "refs.bib": "@article{roy, author={Roy, Ann}, title={Gauges}, year=2004}\n@misc{unused, title={No}}",
    }
    with tarfile.open(tmp_path / "2101.00001v2", "w:gz") as archive:
        for name, text in files.items():
            (member := tarfile.TarInfo(name)).size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    (paper,) = read(tmp_path)
    assert texts(paper) == ["Roy measured the tides."] and [each.title for each in paper.references] == ["Gauges"]


def test_a_pdfs_exponents_and_symbol_font():
    page = [
        *column(72, 200, BODY[:3]),
        (72, 236, "The water held 10", "Times-Roman", 10),
        (144, 232, "6", "Times-Roman", 6),
    ]
    page += [
        (150, 236, "cells in 5", "Times-Roman", 10),
        (190, 236, "μ", "Symbol", 10),
        (195.8, 236, "l of it.", "Times-Roman", 10),
    ]
    assert texts(next(read(draw([page]))))[-1] == "The water held 10⁶ cells in 5 µl of it."


def test_a_watermark_and_a_cover_page_are_not_the_paper():
    out = io.BytesIO()
    canvas = Canvas(out, pagesize=(612, 792))
    cover = [
        "Repository of an Invented University",
        "This is the author's accepted manuscript. Downloaded from the repository.",
        "To cite this version: see the terms of use.",
    ]
    for page in [column(72, 100, cover, size=20), *two_column_pages()]:
        for x, y, text, font, size in page:
            canvas.setFont(font, size)
            canvas.drawString(x, 792 - y, text)
        canvas.rotate(40)
        canvas.setFont("Helvetica", 60)
        canvas.drawString(250, 100, "For Peer Review")
        canvas.showPage()
    canvas.save()
    (paper,) = read(out.getvalue())
    assert paper.title == "Tides of the Small Bays" and texts(paper)[1:] == BODY


def test_a_pdf_that_takes_too_much_fails_by_name_and_the_rest_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(glyphs, "MAX_MEMORY", 200 * 2**20)
    glyphs._WORKER.stop()
    canvas = Canvas(str(tmp_path / "a.pdf"), pageCompression=1)
    canvas.drawString(72, 700, BODY[0])
    canvas.addLiteral("1 1 1 1 re f\n" * 1_000_000)
    canvas.save()
    (tmp_path / "b.pdf").write_bytes(draw(two_column_pages()))
    failure, paper = read(tmp_path)
    glyphs._WORKER.stop()
    assert "a.pdf" in failure.source and "200 MB" in failure.message and paper.title == "Tides of the Small Bays"


@needs_shared
def test_every_known_fault():
    for case in json.loads((SHARED / "data/faults/cases.json").read_text(encoding="utf-8")):
        (paper,) = read(SHARED / "data/faults" / case["file"])
        found = "\n".join([paper.title, paper.abstract, *texts(paper)])
        assert all(each in found for each in case.get("must_contain", ())), case["file"]
        assert not any(each in found for each in case.get("must_not_contain", ())), case["file"]
