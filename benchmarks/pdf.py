"""The PDF reader against the publisher's JATS, and its time and memory as a paper grows.

usage: python benchmarks/pdf.py FOLDER    (of NAME.pdf beside NAME.xml)
"""

import io
import re
import sys
import time
import tracemalloc
from pathlib import Path

import pypdfium2
from lxml import etree

from toolkit.core import Paper, read


def letters(text: str) -> str:
    """Citation markers, spacing and symbols differ between the two files without a sentence being broken."""
    return re.sub("[^a-z]", "", text.lower().replace("prior work", ""))


def paper_in(content: Path | bytes) -> Paper:
    (paper,) = read(content)
    if not isinstance(paper, Paper):
        sys.exit(str(paper))
    return paper


def share(sentences: list[str], text: str) -> str:
    return f"{sum(letters(each) in text for each in sentences)}/{len(sentences)}"


def accuracy(pdf: Path) -> None:
    ours, truth = paper_in(pdf), paper_in(pdf.with_suffix(".xml"))
    text = letters(" ".join(each.text for each in ours.sentences))
    body = [each.text for each in truth.sentences if each.role not in ("abstract", "appendix") and len(each.text) > 30]
    titles = [
        "".join(each.itertext()) for each in etree.parse(pdf.with_suffix(".xml")).iterfind(".//ref//article-title")
    ]
    print(
        f"{pdf.name}: body {share(body, text)},",
        f"abstract {share([each.text for each in truth.abstract_sentences], letters(ours.abstract))},",
        f"reference titles leaked {share([each for each in titles if len(each) > 30], text)}",
        *ours.warnings,
    )


def growth(pdf: Path) -> None:
    source = pypdfium2.PdfDocument(pdf)
    for pages in (12, 120):
        longer, out = pypdfium2.PdfDocument.new(), io.BytesIO()
        longer.import_pages(source, [index % len(source) for index in range(pages)])
        longer.save(out)
        start = time.perf_counter()
        paper_in(out.getvalue())
        seconds = time.perf_counter() - start
        tracemalloc.start()
        paper_in(out.getvalue())
        print(f"{pdf.name} as {pages} pages: {seconds:.2f} s, {tracemalloc.get_traced_memory()[1] >> 20} MB in Python")
        tracemalloc.stop()


if __name__ == "__main__":
    files = sorted(Path(sys.argv[1]).glob("*.pdf"))
    for file in files:
        accuracy(file)
    growth(max(files, key=lambda file: paper_in(file).word_count))
