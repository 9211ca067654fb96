"""JATS, the XML of PubMed Central and most publishers. A file may hold a set of articles."""

from collections.abc import Iterator

from toolkit.core import InputError, Paper, RawSection, Reader, Source

from .._shared.corpora.records import year_of
from ._xml import Element, citation, parse_xml, root_name, text_of, tidy_citations

_NOT_PROSE = frozenset(
    "fig fig-group table-wrap table-wrap-group table disp-formula disp-formula-group fn fn-group label caption graphic "
    "media supplementary-material boxed-text ref-list object-id code preformat annotation def-list title".split()
)


def _replace(element: Element) -> str | None:
    if element.tag in _NOT_PROSE:
        return " "
    if element.tag == "xref":
        return {"bibr": citation(element), "fn": ""}.get(element.get("ref-type"))
    if element.tag == "tex-math":
        formula = text_of(element).rpartition(r"\begin{document}")[2].partition(r"\end{document}")[0].strip("$ ")
        return "" if element.getparent().find("math") is not None else f"\\({formula}\\)"
    if element.tag in ("p", "list-item"):
        return f"\n{text_of(element, _replace)}\n"
    return " " if element.tag == "break" else None


def _paragraphs(element: Element) -> Iterator[str]:
    for child in element:
        if child.tag == "p":
            yield tidy_citations(text_of(child, _replace))
        elif child.tag != "sec" and child.tag not in _NOT_PROSE:
            yield from _paragraphs(child)


def _sections(element: Element, level: int, heading: str | None = None) -> Iterator[RawSection]:
    title = " ".join(filter(None, (text_of(element.find(tag), _replace) for tag in ("label", "title"))))
    yield RawSection(heading or title, "\n".join(_paragraphs(element)), level or None)
    for child in element.iterfind("sec"):
        yield from _sections(child, level + 1)


def _paper(article: Element) -> Paper:
    meta = article.find("front/article-meta")
    meta = article if meta is None else meta
    abstracts = sorted(meta.iterfind("abstract"), key=lambda each: each.get("abstract-type") is not None)
    sections = [section for body in article.iterfind("body") for section in _sections(body, 0)]
    for appendix in article.iterfind("back//app"):
        sections += _sections(appendix, 1, f"Appendix {text_of(appendix.find('title')).removeprefix('Appendix')}")
    people = meta.xpath("contrib-group/contrib[not(@contrib-type) or @contrib-type='author']//name")
    return Paper.build(
        title=text_of(meta.find("title-group/article-title"), _replace),
        abstract=" ".join(section.text for each in abstracts[:1] for section in _sections(each, 0)),  # type: ignore[misc]
        sections=sections,
        authors=[f"{text_of(name.find('given-names'))} {text_of(name.find('surname'))}" for name in people],
        year=year_of(text_of(meta.find("pub-date/year"))),
        doi=text_of(meta.find("article-id[@pub-id-type='doi']")) or None,
    )


class Jats(Reader):
    suffixes = (".xml", ".nxml")

    def match(self, source: Source) -> float:
        return 0.9 * (root_name(source) in ("article", "pmc-articleset"))

    def read(self, source: Source) -> Iterator[Paper]:
        root = parse_xml(source)
        articles = [root] if root.tag == "article" else root.findall("article")
        if not articles:
            raise InputError("the set holds no article.")
        return map(_paper, articles)
