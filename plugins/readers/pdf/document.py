"""Put a PDF's pages together as a paper."""

import re
from collections.abc import Sequence
from dataclasses import replace

from toolkit.core import InputError, Paper

from ..._shared.documents import front_matter
from ..._shared.documents.hyphens import Dehyphenator
from .artefacts import Tidier
from .authors import authors
from .glyphs import open_pdf
from .identifiers import identifiers
from .layout import Body, measure_body, page_blocks, without_margins
from .lines import is_garbled, page_lines
from .outline import Part, outline, wordiness
from .paragraphs import paragraphs
from .references import reference_entries
from .title_page import is_cover, take_title

_FEW_CHARACTERS = 100  # on a page that is only a picture with a stamp


def pdf_paper(data: bytes) -> Paper:
    pages, heights, texts, garbled, tidier = [], [], [], [], Tidier()
    with open_pdf(data) as (metadata, stream):
        for page in stream:
            pages.append(page_lines(page, tidier))
            heights.append(page.height)
            texts.append(page.text)
            if is_garbled("".join(page.text.split())):
                garbled.append(str(page.number))
    sizes = [len(text.strip()) for text in texts]
    if garbled and sum(map(len, pages)) < 5 * len(pages):
        raise InputError("the PDF's text is garbled: its fonts do not say which letters they draw. Run OCR on it.")
    if not any(pages) or (len(pages) > 1 and max(sizes) < _FEW_CHARACTERS / 2):
        raise InputError("the PDF has no text: it is probably scanned. Run OCR on it first, for example with OCRmyPDF.")

    if len(pages) > 1 and any(pages[1:]) and is_cover(texts[0]):
        pages[0] = []
    body = measure_body(pages)
    hyphens = Dehyphenator(line.text for page in pages for line in page)
    blocks = [found for page in without_margins(pages, heights, body) if (found := page_blocks(page, body))] or [[]]
    title, title_lines = take_title(blocks[0], body, metadata.get("Title", ""), hyphens)
    facts = {**identifiers(texts, metadata), "authors": authors(blocks[0], title_lines, metadata.get("Author", ""))}
    parts = _with_front_sorted(outline([block for page in blocks for block in page], body), body)
    raised = _cites_by_raised_numbers(parts)

    def content(part: Part) -> list[tuple[str, int | None]]:
        if part.role == "references":
            return reference_entries(part.blocks, hyphens)
        return list(paragraphs(part.blocks, body, hyphens, raised_citations=raised))

    sections = [
        front_matter.Block(part.heading, level, content(part))
        for part, level in zip(parts, _levels(parts), strict=True)
    ]
    paper = front_matter.assemble(title, sections, **facts)

    warnings = []
    if garbled:
        warnings.append(f"The text of page {', '.join(garbled[:10])} is garbled by its fonts, and was left out.")
    if (blank := sum(size < _FEW_CHARACTERS for size in sizes)) > len(pages) / 3 and len(pages) > 1:
        warnings.append(f"Little could be read: {blank} of {len(pages)} pages have no text, and may be scanned.")
    elif sum(len(sentence.text) for sentence in paper.sentences) < 0.2 * sum(sizes):
        warnings.append("Little could be read: under a fifth of the PDF's text was recognized as prose.")
    return replace(paper, warnings=tuple(warnings))


def _cites_by_raised_numbers(parts: list[Part]) -> bool:
    """Where most citations are in brackets, raised numbers point to footnotes."""
    lines = [line for part in parts if part.role != "references" for block in part.blocks for line in block.lines]
    bracketed = sum(
        len(re.findall(r"\[\d[\d,– -]*\]|[a-z.],? \(?(?:19|20)\d\d[a-z]?[);]", line.text)) for line in lines
    )
    return sum(len(line.marks) for line in lines) > max(2 * bracketed, 2)


def _with_front_sorted(parts: list[Part], body: Body) -> list[Part]:
    """Before the first heading stand names and notes, perhaps an unmarked abstract, and perhaps the body's start."""
    front, *rest = parts
    if any(part.role == "abstract" for part in rest[:4]):
        return [Part(), *rest]
    prose = [block for block in front.blocks if _reads_as_text(block.text)]
    after_names = front.blocks[front.blocks.index(prose[0]) :] if prose else front.blocks
    plain = [block for block in after_names if body.is_size(block.first) and not body.stands_out(block.first)]
    introduced = bool(rest) and rest[0].role in ("introduction", "background")
    # Sidebars are set smaller than the abstract.
    candidates = prose if introduced else [each for each in prose if each not in plain and len(each.lines) >= 3]
    size = max(((len(each.lines) >= 3, each.first.size) for each in candidates), default=(False, 0))[1]
    if size < 0.8 * body.font.size:
        return [Part(blocks=plain), *rest]
    abstract = Part("Abstract", blocks=[each for each in candidates if each.first.size == size])
    return [Part(), abstract, Part(blocks=[] if introduced else plain), *rest]


def _reads_as_text(text: str) -> bool:
    words = text.split()
    notice = any(
        mark in text.lower()
        for mark in ("creative commons", "copyright", "permission to make", "©", "citation:", "to cite", "cite this")
    )
    notice = (
        notice
        or len(re.findall(r"Universit|Department|Institut|Hospital|Faculty|School of", text)) > len(words) / 25 + 1
    )
    return (
        len(words) > 12
        and wordiness(text) > 0.5
        and sum(w[0].islower() for w in words) > 0.6 * len(words)
        and not notice
    )


def _levels(parts: Sequence[Part]) -> list[int | None]:
    """Level 1 is the style of "Introduction", "Results" and their like, or anything larger."""

    def style(part: Part) -> tuple[float, bool, bool, bool]:
        assert part.line
        return round(part.line.size), part.heading.isupper(), part.line.font.bold, not part.line.font.italic

    headed = [part for part in parts if part.line]
    main = [style(part) for part in headed if part.role in ("introduction", "results", "discussion", "conclusion")]
    top = max(main or map(style, headed), default=None)
    return [(1 if style(part) >= top else 2) if part.line and top else None for part in parts]
