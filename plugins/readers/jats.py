"""JATS, the XML of PubMed Central and most publishers. A file may hold a set of articles."""

import re
from collections.abc import Iterator

from toolkit.core import InputError, Paper, RawSection, Reader, Reference, Source, is_abstract_label, superscript

from .._shared.corpora.records import year_of
from ._mathml import mathml_tex
from ._xml import Element, citation, parse_xml, root_name, spaced_text, text_of

_NOT_PROSE = frozenset(
    "fig fig-group table-wrap table-wrap-group table disp-formula disp-formula-group fn fn-group label caption graphic "
    "media supplementary-material boxed-text ref-list object-id code preformat annotation def-list title".split()
)


_OTHER_ABSTRACTS = re.compile("graphical|teaser|toc|highlights|editor|lay|plain|precis|short|web|video|key")
_NOT_ABSTRACT = re.compile(r"DOI:|(?:Electronic )?[Ss]upplementary (?:material|[Ii]nformation)|Graphical [Aa]bstract")


def _replace(element: Element) -> str | None:
    if element.tag in _NOT_PROSE:
        return " "
    if element.tag == "xref":
        kind = element.get("ref-type")
        return citation(element, element.get("rid", "").split()) if kind == "bibr" else "" if kind == "fn" else None
    if element.tag == "sup":
        return _raised(element)
    if element.tag == "math":
        formula = mathml_tex(element).strip()
        return formula and f"\\({formula}\\)"
    if element.tag == "tex-math":
        formula = text_of(element).rpartition(r"\begin{document}")[2].partition(r"\end{document}")[0].strip("$ ")
        return "" if element.getparent().find("math") is not None else f"\\({formula}\\)"
    if element.tag in ("p", "list-item"):
        return f"\n{text_of(element, _replace)}\n"
    return " " if element.tag == "break" else None


def _raised(element: Element) -> str | None:
    """Citations and the commas between them are raised too, and are not exponents."""
    text = "".join(element.itertext())
    neighbours = (element.getprevious(), element.getnext())
    between_links = all(each is not None and each.tag == "xref" for each in neighbours)
    if element.find(".//xref") is not None or (between_links and not text.strip(",–−- ")):
        return None
    return "°" if text == "o" and (element.tail or "").lstrip()[:1] in ("C", "N", "E", "S", "W") else superscript(text)


def _paragraphs(element: Element) -> Iterator[str]:
    for child in element:
        if child.tag == "p":
            yield text_of(child, _replace)
        elif child.tag != "sec" and child.tag not in _NOT_PROSE:
            yield from _paragraphs(child)


def _sections(element: Element, level: int, heading: str | None = None) -> Iterator[RawSection]:
    title = " ".join(filter(None, (text_of(element.find(tag), _replace) for tag in ("label", "title"))))
    yield RawSection(heading or title, "\n".join(_paragraphs(element)), level or None)
    for child in element.iterfind("sec"):
        yield from _sections(child, level + 1)


def _abstract(meta: Element) -> list[tuple[str, None]]:
    """The paragraphs of the main abstract, each part after its label."""

    def rank(abstract: Element) -> tuple[bool, bool, bool]:
        kind = f"{abstract.get('abstract-type', '')} {text_of(abstract.find('title'))}".lower()
        return bool(_OTHER_ABSTRACTS.search(kind)), len(text_of(abstract)) < 200, "abstract-type" in abstract.attrib

    paragraphs = []
    for abstract in sorted(meta.iterfind("abstract"), key=rank)[:1]:
        for part in _sections(abstract, 0):
            if not _NOT_ABSTRACT.match(part.heading):
                paragraphs += [f"{part.heading.strip(' .:')}:"] if is_abstract_label(part.heading) else []
                paragraphs += [line for line in str(part.text).splitlines() if not _NOT_ABSTRACT.match(line)]
    return [(paragraph, None) for paragraph in paragraphs]


def _author(contributor: Element) -> str:
    names = contributor.xpath("name | string-name | collab | name-alternatives/* | collab-alternatives/*")
    if not names:
        return ""
    name = next((each for each in names if each.get("name-style") != "eastern"), names[0])
    if name.find("surname") is not None:
        return f"{text_of(name.find('given-names'))} {text_of(name.find('surname'))}"
    return text_of(name, lambda child: "" if child.tag in ("contrib-group", "xref") else None)


def _reference(entry: Element, place: int) -> Reference:
    forms = entry.xpath("citation-alternatives/mixed-citation") or [entry]
    titles = entry.xpath(".//article-title | .//chapter-title") or entry.xpath(".//source")
    return Reference(
        id=entry.get("id") or str(place),
        text=spaced_text(forms[0]),
        title=text_of(titles[0]) if titles else None,
        year=year_of(text_of(entry.find(".//year"))),
        doi=text_of(entry.find(".//pub-id[@pub-id-type='doi']")) or None,
    )


def _paper(article: Element) -> Paper:
    meta = article.find("front/article-meta")
    meta = article if meta is None else meta
    sections = [section for body in article.iterfind("body") for section in _sections(body, 0)]
    for appendix in article.iterfind("back//app"):
        sections += _sections(appendix, 1, f"Appendix {text_of(appendix.find('title')).removeprefix('Appendix')}")
    people = meta.xpath(
        "contrib-group[not(@content-type='editor')]/contrib[not(@contrib-type) or @contrib-type='author']"
    )
    return Paper.build(
        title=text_of(meta.find("title-group/article-title"), _replace),
        abstract=_abstract(meta),
        sections=sections,
        references=[_reference(each, place) for place, each in enumerate(article.xpath("back//ref | body//ref"), 1)],
        authors=list(map(_author, people)),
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
