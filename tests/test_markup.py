"""JATS, TEI and LaTeX."""

import io
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import texts

from toolkit.core import Paper, read

SENTENCES = ["We found a rule.", "Tides rise.", "Small bays fill fast."]
JATS = """<?xml version="1.0"?><!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "jats.dtd">
<article><front><article-meta><article-id pub-id-type="doi">10.1234/t</article-id>
<title-group><article-title>Tides &ndash; a <italic>rule</italic></article-title></title-group>
<contrib-group><contrib><name><surname>Example</surname><given-names>Ann</given-names></name></contrib></contrib-group>
<pub-date><year>2021</year></pub-date><abstract><sec><title>Aim</title><p>We found a rule.</p></sec></abstract>
</article-meta></front><body><sec><title>Methods</title><p>Tides rise (<xref ref-type="bibr">1</xref>,
<xref ref-type="bibr">2</xref>).<fig><caption><p>A caption.</p></caption></fig></p>
<sec><title>Bays</title><p>Small bays fill fast.<sup><xref ref-type="bibr">3</xref></sup></p></sec></sec></body>
<back><ref-list><ref><article-title>Old tides.</article-title></ref></ref-list></back></article>"""
TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt><title>Tides – a rule</title>
</titleStmt><publicationStmt><date when="2021-03-01"/></publicationStmt><sourceDesc><biblStruct><analytic><author>
<persName><forename>Ann</forename><surname>Example</surname></persName></author></analytic></biblStruct></sourceDesc>
</fileDesc><profileDesc><abstract><div><p>We found a rule.</p></div></abstract></profileDesc></teiHeader><text><body>
<div><head n="2">Methods</head><p>Tides rise <ref type="bibr">[1,</ref><ref type="bibr">2]</ref>.</p></div>
<div><head n="2.1">Bays</head><p>Small bays fill fast.</p><formula>x = y</formula></div>
<figure><figDesc>A caption.</figDesc></figure></body></text></TEI>"""
MAIN = r"""\documentclass{article}
\newcommand{\bay}[2][Small]{#1 #2}\def\be{\begin{equation}}\def\ee{\end{equation}}
\title{Tides -- a \emph{rule}\thanks{Funded.}}\author{Ann Example\\Some Institute}
\begin{document}\maketitle
\begin{abstract}We found % not this
a rule.\end{abstract}
\section{Methods}\label{sec:m}
Tides rise~\citep[p.~3]{a,b}.\footnote{A note.} \be x = y. \ee
\iffalse Hidden text. \fi
\begin{figure}\includegraphics{plot}\caption{A caption.}\end{figure}
\input{parts/bays}
\begin{thebibliography}{9}\bibitem{a} Old tides.\end{thebibliography}
\end{document}"""
PROJECT = {"main.tex": MAIN, "parts/bays.tex": r"\subsection{Bays}\bay{bays} fill fast."}


def tar(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return out.getvalue()


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, text in files.items():
            archive.writestr(f"paper/{name}", text)
    return out.getvalue()


def latex(body):
    return rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}".encode()


@pytest.mark.parametrize(
    "content", [JATS.encode(), JATS.encode("utf-16"), TEI.encode(), tar(PROJECT), zipped(PROJECT)], ids=range(5)
)
def test_each_format_gives_the_same_paper(content):
    (paper,) = read(content)
    assert (paper.title, paper.authors, texts(paper)) == ("Tides – a rule", ("Ann Example",), SENTENCES)
    assert [section.role for section in paper.sections] == ["method", "method"]


def test_a_latex_folder_is_one_paper(tmp_path):
    (tmp_path / "parts").mkdir()
    for name, text in {**PROJECT, "plot.pdf": "a figure", "main.pdf": "compiled", "notes.txt": "It is other."}.items():
        (tmp_path / name).write_text(text)
    assert [texts(paper) for paper in read(tmp_path)] == [SENTENCES, ["It is other."]]


def test_latex_accents_math_and_references():
    (paper,) = read(latex(r"\section{A}\label{s}As \citet{x} say in Section~\ref{s}, Caf\'e $\alpha \le 2$ is 5\%."))
    assert texts(paper) == ["As prior work say in Section 1, Café α ≤ 2 is 5%."]


def test_nothing_outside_the_paper_is_read(tmp_path):
    secret = tmp_path / "secret.tex"
    secret.write_text("The secret is out.")
    folder = tmp_path / "paper"
    folder.mkdir()
    (folder / "link.tex").symlink_to(secret)
    inputs = rf"It is safe. \input{{../secret}} \input{{{secret}}} \input{{link}}"
    (folder / "main.tex").write_bytes(latex(inputs))
    archive = tar({"main.tex": latex(inputs).decode(), "../secret.tex": secret.read_text()})
    for paper in read(folder / "main.tex", archive):
        assert texts(paper) == ["It is safe."] and len(paper.warnings) == 3
    entity = f'<!DOCTYPE article [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
    entity += "<article><body><p>It is &x;safe.</p></body></article>"
    assert texts(next(read(entity.encode()))) == ["It is safe."]


def test_entities_are_not_expanded():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    (result,) = read(
        f'<!DOCTYPE article [<!ENTITY e0 "ha">{levels}]><article><body><p>It is &e9; so.</p></body></article>'.encode()
    )
    assert texts(result) == ["It is so."] if isinstance(result, Paper) else "XML" in result.message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (JATS[:400].encode(), "cut off"),
        (b"<article>" + b"<sec>" * 5000, "nested too deeply"),
        (latex(r"\def\a{\b}\def\b{\a}\a"), "loop"),
        (latex(r"\def\a{x\a\a}\a"), "loop"),
        (tar({"main.tex": latex(r"\input{a}").decode(), "a.tex": r"\input{a}"}), "loops"),
        (latex("\\'{" * 500), "nested"),
        (zipped({"word/document.xml": "<a/>"}), "no LaTeX paper"),
        (zipped(PROJECT)[:300], "cut off"),
    ],
    ids=range(8),
)
def test_bad_markup_is_named(content, cause):
    assert cause in next(read(content)).message


@given(
    st.sampled_from([JATS, TEI, MAIN]), st.integers(0, 900), st.integers(0, 80), st.text("{}[]$\\%<>/& a#1", max_size=6)
)
def test_markup_with_any_piece_replaced_is_read_or_named(text, start, length, piece):
    (result,) = read((text[:start] + piece + text[start + length :]).encode())
    assert isinstance(result, Paper) or "Error" not in result.message
