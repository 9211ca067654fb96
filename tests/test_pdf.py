"""PDFs drawn here, a layout each."""

import io
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas
from samples import SHARED, needs_shared, texts

from toolkit.core import Paper, read
from toolkit.plugins._shared.documents.hyphens import Dehyphenator
from toolkit.plugins.readers.pdf import glyphs

ABSTRACT = "We measured the tides of twelve small bays for a year and found a simple rule for their height."
BODY = [f"The water in the {name} bay rose {n} times higher than the old tables had led us to expect." for n, name in
        enumerate("red green blue grey white black brown pink gold long wide deep".split() * 4, 2)]  # fmt: skip


def draw(pages, **options):
    """Each page is a list of (x, y from the top, text, font, size)."""
    out = io.BytesIO()
    canvas = Canvas(out, pagesize=(612, 792), invariant=True, **options)
    for page in pages:
        for x, y, text, font, size in page:
            canvas.setFont(font, size)
            canvas.drawString(x, 792 - y, text)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def column(x, y, lines, font="Times-Roman", size=10):
    return [(x, y + 12 * row, line, font, size) for row, line in enumerate(lines)]


def two_column_pages():
    lines = textwrap.wrap(" ".join(BODY), 55)
    header = column(72, 40, ["Annals of Invented Tides, volume 9"], size=9)
    first = [
        *header,
        (150, 90, "Tides of the Small Bays", "Times-Bold", 18),
        (200, 115, "Ann Example and Bo Sample", "Times-Roman", 12),
        (72, 150, "Abstract", "Times-Bold", 12),
        *column(72, 166, textwrap.wrap(ABSTRACT, 55)),
        (72, 210, "1 Introduction", "Times-Bold", 12),
        *column(72, 226, lines[:20]),
        *column(
            72, 700, ["1 This footnote tells of the weather on those days.", "doi:10.1234/tides.9, © 2021"], size=8
        ),
        *column(320, 150, lines[20:35]),
        *column(320, 400, ["Figure 1: A bay at low water, seen from the hill", "that stands above it."]),
        *column(320, 450, lines[35:50]),
    ]
    second = [
        *header,
        *column(72, 90, lines[50:]),
        (320, 90, "References", "Times-Bold", 12),
        *column(320, 106, ["Roy, A. A long history of the tides in the northern", "seas and their bays. 1999."]),
        (300, 750, "2", "Times-Roman", 10),
    ]
    return [first, second]


@pytest.mark.parametrize("order", [list, reversed, lambda page: sorted(page, key=lambda item: (item[1], item[0]))])
def test_two_columns_in_whatever_order_they_were_written(order):
    (paper,) = read(draw(map(order, two_column_pages())))
    assert texts(paper) == [ABSTRACT, *BODY]
    assert (paper.title, paper.authors) == ("Tides of the Small Bays", ("Ann Example", "Bo Sample"))
    assert (paper.doi, paper.year) == ("10.1234/tides.9", 2021)
    assert [section.role for section in paper.sections] == ["introduction"]
    pages = [sentence.page for sentence in paper.sentences]
    assert pages == sorted(pages) and set(pages) == {1, 2}


def test_one_font_throughout_with_line_numbers():
    lines = ["Abstract", ABSTRACT, "1 Introduction", *textwrap.wrap(" ".join(BODY[:9]), 95), "2 Methods", BODY[9]]
    page = column(90, 100, lines) + column(50, 100, map(str, range(1, len(lines) + 1)))
    (paper,) = read(draw([page]))
    assert texts(paper) == [ABSTRACT, *BODY[:10]]
    assert [section.role for section in paper.sections] == ["introduction", "method"]


LONG_ABSTRACT = [
    ABSTRACT,
    "It holds in every season and for all of the winds that we saw.",
    "It fails in the open sea.",
]


def front_pages():
    """First pages as different publishers set them, each with the same paper."""
    abstract, lines = textwrap.wrap(" ".join(LONG_ABSTRACT), 70), textwrap.wrap(" ".join(BODY), 55)
    top = [(72, 70, "Tides", "Helvetica-Bold", 26), (72, 110, "Tides of the Small Bays", "Helvetica", 17)]
    top += [(72, 135, "Ann Example, Bo Sample", "Helvetica-Bold", 11)]
    body = column(72, 316, lines[:36]) + column(320, 300, lines[36:72])
    funding = column(
        72,
        160,
        [
            "Funding: The work was paid for by the",
            "people of the bays, who had no say in",
            "how it was done or in what we wrote.",
        ],
        size=7,
    )
    return {
        "spaced heading beside keywords": [
            *top,
            *column(72, 190, ["Keywords:", "Tides", "Bays"], size=8),
            (230, 170, "a b s t r a c t", "Times-Roman", 9),
            *column(230, 190, abstract, size=9),
            (72, 300, "1. Introduction", "Times-Bold", 10),
            *body,
        ],
        "sidebar and unmarked abstract": [
            *top,
            (72, 150, "OPEN ACCESS", "Helvetica-Bold", 8),
            *funding,
            *column(230, 190, abstract, "Helvetica", 10.6),
            (72, 300, "1 | INTRODUCTION", "Helvetica-Bold", 11),
            *body,
        ],
        "bold abstract and no heading": [*top, *column(72, 190, abstract, "Helvetica-Bold", 9), *body],
        "run-in abstract": [
            *top,
            *column(72, 190, ["Abstract—" + abstract[0], *abstract[1:]], "Times-Bold", 9),
            (72, 250, "Index Terms—tides, bays, rules for the height of water", "Times-Bold", 9),
            (140, 300, "I. INTRODUCTION", "Times-Roman", 10),
            *body,
        ],
    }, column(72, 90, lines[72:])


@pytest.mark.parametrize("layout", front_pages()[0])
def test_publishers_first_pages(layout):
    first, second = front_pages()
    (paper,) = read(draw([first[layout], second]))
    assert (paper.title, paper.abstract) == ("Tides of the Small Bays", " ".join(LONG_ABSTRACT))
    assert texts(paper) == [*LONG_ABSTRACT, *BODY]


def test_broken_words_and_raised_marks():
    lines = ["Many of the models that are now in use for the summa-", "rization of long papers rely on layers of self-"]
    page = [*column(72, 200, [*lines, "attention."]), (110, 220, "12", "Times-Roman", 6)]
    expected = (
        "Many of the models that are now in use for the summarization of long papers rely on layers of self-attention."
    )
    assert texts(next(read(draw([page])))) == [expected]


@pytest.mark.parametrize("mark", ["-", "\ufffe", "\x02"])
def test_the_document_decides_about_a_hyphen(mark):
    lines = [
        line.replace("~", mark) for line in ("A sea-wall, a sea~", "wall, a summa~", "rization, self~", "attention")
    ]
    assert Dehyphenator(lines).join(lines) == "A sea-wall, a sea-wall, a summarization, self-attention"


def test_files_that_cannot_be_read_are_named_and_the_batch_goes_on(tmp_path, cli, monkeypatch):
    monkeypatch.setattr(glyphs, "MAX_PAGES", 5)
    good = draw(two_column_pages())
    loop = b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[2 0 R]/Count 1>>endobj\n"
    files = {
        "scanned": draw([[], []]),
        "encrypted": draw(two_column_pages(), encrypt="secret"),
        "cut off": good[: len(good) // 2],
        "damaged": loop + b"trailer<</Root 1 0 R>>\n%%EOF",
        "over the limit": draw([[]] * 6),
    }
    for number, content in enumerate([*files.values(), good]):
        (tmp_path / f"{number}.pdf").write_bytes(content)
    result = cli("read", tmp_path, "--format", "jsonl")
    assert (result.code, len(result.rows)) == (1, 1)
    for number, (cause, line) in enumerate(zip(files, result.err.splitlines(), strict=False)):
        assert f"{number}.pdf" in line and cause in line


def test_a_mostly_scanned_pdf_gets_a_warning():
    assert "Little could be read" in next(read(draw([*two_column_pages(), [], [], []]))).warnings[0]


WORDS = st.sampled_from(
    ["Abstract", "References", "1 Intro", "2", "Figure 1: x", "-", "A", BODY[0], "Keywords: a", "x = y"]
)
FONTS = st.sampled_from(["Times-Roman", "Times-Bold", "Helvetica-Oblique"])


@given(
    st.lists(
        st.lists(st.tuples(st.integers(0, 600), st.integers(0, 790), WORDS, FONTS, st.integers(4, 20)), max_size=25),
        min_size=1,
        max_size=3,
    )
)
def test_any_layout_is_read_or_named(pages):
    (result,) = read(draw(pages))
    assert isinstance(result, Paper) or "no prose" in result.message or "no text" in result.message


@needs_shared
def test_real_pdfs_against_their_publishers_xml():
    found = total = 0
    for path in (SHARED / "data/formats/pdf-with-jats").glob("*.pdf"):
        pdf, xml = (texts(next(read(each))) for each in (path, path.with_suffix(".xml")))
        letters = "".join(filter(str.isalpha, "".join(pdf)))
        found += sum("".join(filter(str.isalpha, sentence)) in letters for sentence in xml)
        total += len(xml)
    assert found / total > 0.95
