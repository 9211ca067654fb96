"""TEI, as GROBID writes it."""

import re
from collections.abc import Iterator

from toolkit.core import Paper, RawSection, Reader, Reference, Source, superscript

from .._shared.corpora.records import year_of
from ._xml import Element, citation, parse_xml, root_name, text_of


def _replace(element: Element) -> str | None:
    if element.tag in ("figure", "formula", "note", "table"):
        return " "
    if element.tag == "ref":
        ids = element.get("target", "").replace("#", "").split()
        return {"bibr": citation(element, ids), "foot": ""}.get(element.get("type"))
    if element.tag == "hi" and element.get("rend") == "superscript" and element.find("ref") is None:
        return superscript(text_of(element))
    return f"{text_of(element, _replace)} " if element.tag == "s" else None


def _sections(element: Element) -> Iterator[RawSection]:
    head = element.find("head")
    heading = "" if head is None else f"{head.get('n', '')} {text_of(head, _replace)}".strip()
    texts = (text_of(each, _replace) for each in element.xpath("p | list/item"))
    yield RawSection(heading, "\n".join(texts))
    for child in element.iterfind("div"):
        yield from _sections(child)


def _name(person: Element) -> str:
    return " ".join(map(text_of, person.xpath("forename | surname")))


def _reference(entry: Element, place: int) -> Reference:
    titles = [text for each in entry.iterfind(".//title") if (text := text_of(each))]
    year = year_of([each.get("when") or text_of(each) for each in entry.iterfind(".//date")])
    parts = [", ".join(map(_name, entry.iterfind(".//author/persName"))), *titles, str(year or "")]
    return Reference(
        id=entry.get("{http://www.w3.org/XML/1998/namespace}id") or str(place),
        text=text_of(entry.find("note[@type='raw_reference']")) or ". ".join(filter(None, parts)) + ".",
        title=titles[0] if titles else None,
        year=year,
        doi=text_of(entry.find(".//idno[@type='DOI']")) or None,
    )


class Tei(Reader):
    suffixes = (".xml", ".tei")

    def match(self, source: Source) -> float:
        return 0.9 * (root_name(source) in ("TEI", "tei", "teiCorpus"))

    def read(self, source: Source) -> Iterator[Paper]:
        for root in parse_xml(source).iter("TEI", "tei"):
            sections = [section for body in root.iterfind("text/body") for section in _sections(body)]
            for annex in root.iterfind("text/back/div[@type='annex']"):
                sections += [RawSection("References", ""), *_sections(annex)]  # what follows them is appendix
            record = "teiHeader/fileDesc/sourceDesc/biblStruct"
            dates = [each.get("when") or text_of(each) for each in root.iterfind("teiHeader/fileDesc//date")]
            arxiv = re.search(r"\d{4}\.\d{4,5}", text_of(root.find(f"{record}//idno[@type='arXiv']")))
            yield Paper.build(
                title=text_of(root.find("teiHeader/fileDesc/titleStmt/title")),
                abstract=" ".join(text_of(p, _replace) for p in root.iterfind("teiHeader/profileDesc/abstract//p")),
                sections=sections,
                references=[
                    _reference(each, n) for n, each in enumerate(root.iterfind("text//listBibl/biblStruct"), 1)
                ],
                authors=list(map(_name, root.iterfind(f"{record}/analytic/author/persName"))),
                year=year_of(dates),
                doi=text_of(root.find(f"{record}//idno[@type='DOI']")) or None,
                arxiv_id=arxiv and arxiv[0],
            )
