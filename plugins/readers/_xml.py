"""Parse XML that may be hostile, and take the running text out of an element."""

import html.entities
import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

from lxml import etree

from toolkit.core import InputError, Source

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


def citation(element: Element) -> str | None:
    """A numbered citation in the square brackets that cleaning looks for, however it was printed. Else None."""
    numbers = re.fullmatch(r"[\[(]?(\d{1,3}(?: ?[,–−-] ?\d{1,3})*)[\]),]?", text_of(element))
    return f"[{numbers[1].replace('−', '-')}]" if numbers else None


def tidy_citations(text: str) -> str:
    """Take off the brackets that were printed around `citation`s, and those left open by them."""
    run = r"(?:\[[\d,– -]{1,60}\][,;–− -]{0,3}){1,60}"
    return re.sub(rf"[\[(] ?({run})[\])]", r"\1", text)
