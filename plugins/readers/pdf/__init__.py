"""PDF, in five steps: glyphs to lines, lines to ordered blocks, the title page, the outline, and paragraphs."""

from collections.abc import Iterator

from toolkit.core import Paper, Reader, Source


class Pdf(Reader):
    suffixes = (".pdf",)

    def match(self, source: Source) -> float:
        start = source.head.find(b"%PDF-", 0, 1024)
        return 1.0 if start == 0 or (start > 0 and source.suffix == ".pdf") else 0

    def read(self, source: Source) -> Iterator[Paper]:
        from .document import pdf_paper  # other formats can do without its many parts

        yield pdf_paper(source.data())
