"""Parse XML that may be hostile, and take the running text out of an element."""

import html.entities
import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

from lxml import etree

from toolkit.core import InputError, Source, cite

Element: TypeAlias = etree._Element


def root_name(source: Source) -> str:
    """The first element's name, without reading the file through."""
    head = re.sub(r"<!--.*?(?:-->|\Z)", "", source.head_text, flags=re.S) if source.head_text.startswith("<") else ""
    found = re.search(r"<(?:[\w-]+:)?([A-Za-z][\w.-]*)[\s>]", head)
    return found[1] if found else ""


def parse_xml(source: Source) -> Element:
    """The root, with namespaces taken off the tags. No DTD or entity is loaded, and libxml2 limits nesting to 256."""
    text = re.sub(r"\A\s*<\?xml[^>]*\?>", "", source.text())
    # Publishers' files use HTML's names for characters, which their DTD would have defined.
    text = re.sub(
        r"&(\w{2,30};)", lambda m: "".join(f"&#{ord(c)};" for c in html.entities.html5.get(m[1], "")) or m[0], text
    )
    parser = etree.XMLParser(
        resolve_entities=False, load_dtd=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(text.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        cause = "nested too deeply" if "depth" in str(error) else "cut off or not well-formed"
        raise InputError(f"the XML is {cause} ({error.msg}).") from error
    etree.strip_elements(root, etree.Entity, with_tail=False)
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2].rpartition(":")[2]
    return root


def text_of(element: Element | None, replace: Callable[[Element], str | None] = lambda _: None) -> str:
    """The text in an element. Where `replace` gives a string for a descendant, that stands in for all of it."""

    def pieces(node: Element) -> Iterator[str]:
        yield re.sub(r"\s+", " ", node.text or "")
        for child in node:
            yield from pieces(child) if (other := replace(child)) is None else [other]
            yield re.sub(r"\s+", " ", child.tail or "")

    return "" if element is None else "".join(pieces(element)).strip()


def citation(element: Element, ids: list[str]) -> str:
    """A link to references: a marker if it is numbers, however they were printed, and else its words."""
    printed = text_of(element)
    numbers = re.fullmatch(r"([\[(]?)(\d{1,3}(?: ?[,–−-] ?\d{1,3})*)[,.]?([\])]?),?", printed)
    if not numbers:
        return cite(ids, printed)
    if len(ids) == 1 and (span := re.fullmatch(r"(\d+) ?[–−-] ?(\d+)", numbers[2])) and ids[0].endswith(span[1]):
        ids = [ids[0].removesuffix(span[1]) + str(each) for each in range(int(span[1]), int(span[2]) + 1)]
    return numbers[1] + cite(ids) + numbers[3]


def spaced_text(element: Element | None) -> str:
    """The text of an element whose children may stand side by side with nothing between, as in a reference."""

    def spaced(child: Element) -> str | None:
        if child.tag == "label":
            return ""
        return None if child.tag in ("italic", "bold", "sub", "sup", "sc") else f" {text_of(child, spaced)} "

    return " ".join(text_of(element, spaced).split())
