"""An article's page as a browser saves it. Nothing is fetched, and no script runs."""

import re
from collections.abc import Iterator
from typing import Any

from toolkit.core import InputError, Paper, Reader, Source, cite, heading_role

from .._shared.corpora.records import year_of
from .._shared.documents.front_matter import Block, assemble
from ._mathml import mathml_tex
from ._raised import with_raised
from ._xml import Element, text_of

_NOT_PROSE = (
    "script style noscript template nav aside footer figure figcaption table button svg iframe dialog del".split()
)
_FURNITURE = re.compile(
    r"(?:^|[\s_-])(?:sidebar|cookies?|banner|caption|figure|table-wrap|footnotes?|note|toolbar|menu|related|recommended"
    r"|share|metrics|authors?|affiliations?|sr-only|visually-hidden|MathJax)(?:$|[\s_-])",
    re.I,
)
_BLOCKS = (
    "p",
    "div",
    "section",
    "li",
    "ul",
    "ol",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "article",
    "main",
    "header",
    "blockquote",
    "dl",
    "dd",
)
_FEWEST_WORDS = 60  # a page with less is a sign-in form or a notice


class Html(Reader):
    suffixes = (".html", ".htm", ".xhtml")

    def match(self, source: Source) -> float:
        is_page = re.match(
            r"(?:<\?xml[^>]*>\s*|<!--.*?-->\s*){0,3}<(?:!doctype html|html)", source.head_text, re.I | re.S
        )
        return (
            0.7 if (is_page and source.suffix != ".pdf") or (source.suffix in self.suffixes and source.head_text) else 0
        )

    def read(self, source: Source) -> Iterator[Paper]:
        import lxml.html

        parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True)
        page = lxml.html.document_fromstring(source.text().encode(errors="replace"), parser)
        meta: dict[str, list[str]] = {}
        for each in page.iter("meta"):
            meta.setdefault((each.get("name") or each.get("property") or "").lower(), []).append(
                each.get("content") or ""
            )

        def first(*names: str) -> str:
            return next((value for name in names for value in meta.get(name, ()) if value.strip()), "")

        blocks = _blocks(_article(page))
        heading = next((block for block in blocks if block.level == 1 and heading_role(block.heading) == "other"), None)
        if heading:
            blocks = [Block(paragraphs=heading.paragraphs), *blocks[blocks.index(heading) + 1 :]]
        paper = assemble(
            first("citation_title", "dc.title") or (heading.heading if heading else text_of(page.find(".//title"))),
            blocks,
            authors=[
                " ".join(reversed(name.split(", ", 1)))
                for name in meta.get("citation_author") or meta.get("dc.creator", [])
            ],
            year=year_of(first("citation_publication_date", "citation_date", "dc.date")),
            doi=first("citation_doi") or None,
            arxiv_id=first("citation_arxiv_id") or None,
        )
        if not paper.abstract and (abstract := first("citation_abstract")):
            paper = paper.with_abstract(Paper.build(abstract=re.sub("<[^<>]*>", " ", abstract)).abstract)
        if paper.word_count < _FEWEST_WORDS:
            raise InputError("a web page with no article in it. Save the page that shows the full text.")
        yield paper


def _article(page: Element) -> Element:
    """The innermost `article` or `main` that has most of the page's prose, without what is not prose."""
    for element in page.xpath("|".join(f"//{tag}" for tag in _NOT_PROSE) + "|//*[@hidden]"):
        element.drop_tree()
    size = sum(len(each.text_content()) for each in page.iter("p"))

    def share(element: Element) -> float:
        return sum(len(each.text_content()) for each in element.iter("p")) / (size or 1)

    for element in page.xpath("//body//*[@class]"):
        if _FURNITURE.search(element.get("class")) and share(element) < 0.3 and element.getparent() is not None:
            element.drop_tree()
    return next((each for each in reversed(page.xpath("//main|//article")) if share(each) > 0.6), page)


def _blocks(root: Element) -> list[Block]:
    blocks = [Block()]
    places = {}  # of each anchor in the reference list

    def walk(element: Element) -> None:
        listing = heading_role(blocks[-1].heading) == "references"
        if re.fullmatch("h[1-6]", element.tag):
            blocks.append(Block(with_raised(text_of(element, _inline)), int(element.tag[1])))
        elif listing and element.tag in ("li", "p"):
            number = str(len(blocks[-1].paragraphs) + 1)
            places.update(dict.fromkeys(element.xpath(".//@id|.//@name"), number))
            entry = re.sub(r"^\[?\d+[.\]]? ?", "", " ".join(" ".join(element.itertext()).split()))
            blocks[-1].paragraphs.append((f"[{number}] {re.sub(r' (?=[.,;)])', '', entry)}", None))
        elif element.tag != "head" and any(child.tag in _BLOCKS for child in element.iterdescendants()):
            for child in _in_paragraphs(element):
                walk(child)
        elif element.tag in _BLOCKS:
            waiting.append((blocks[-1], element))

    def linked(element: Element) -> str | None:
        if element.tag == "a" and (number := places.get(element.get("href", "").rpartition("#")[2])):
            printed = text_of(element)
            return cite([number], printed if re.search(r"[^\W\d]", printed) else None)
        return _inline(element)

    waiting: list[tuple[Block, Element]] = []
    walk(root)
    for block, element in waiting:
        if heading_role(block.heading) != "references":
            block.paragraphs.append((with_raised(text_of(element, linked)), None))
    return blocks


def _in_paragraphs(element: Element) -> list[Element]:
    """Its children, with each run of text that stands loose between blocks put into a paragraph."""
    children = [loose := element.makeelement("p")]
    loose.text = element.text
    for child in list(element):
        if child.tag == "head" or any(each.tag in _BLOCKS for each in child.iter()):
            children += [child, loose := element.makeelement("p")]
            loose.text, child.tail = child.tail, None
        else:
            loose.append(child)
    return [each for each in children if each.getparent() is not None or len(each.text_content().split()) > 3]


def _inline(element: Any) -> str | None:
    if element.tag == "math":
        return f"\\({element.get('alttext') or mathml_tex(element)}\\)"
    if element.tag == "sup" and element.find(".//a") is None:
        return f"<sup>{element.text_content()}</sup>"
    return " " if element.tag == "br" else None
