"""Find the abstract and the identifiers in a document that does not mark them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from toolkit.core import Paper, RawSection, ends_sentence, heading_role, is_abstract_label

INLINE_ABSTRACT = re.compile(r"[*_]{0,2}(?:Abstract|ABSTRACT)[*_]{0,2}(?: ?[.:—–-]+[*_]{0,2} ?| (?=[A-Z]))")
DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"<>]{1,100}[^\s\"<>.,;)]")
ARXIV = re.compile(r"arXiv: ?(\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})")
_LONGEST_ABSTRACT = 600  # words


@dataclass
class Block:
    """A heading and its paragraphs, each with its page."""

    heading: str = ""
    level: int | None = None
    paragraphs: list[tuple[str, int | None]] = field(default_factory=list)


def find_dois(text: str) -> list[str]:
    """Without what a publisher's address adds after one."""
    found = DOI.findall(re.sub(r"(\b10\.\d{4,9}/)\s+", r"\1", text))
    return [re.sub(r"(?i)[?#].*|/(?:full|abstract|e?pdf|meta|html|suppl\w*|-/DC)\b.*|\.pdf$", "", doi) for doi in found]


def _words(paragraphs: Sequence[tuple[str, int | None]]) -> int:
    return sum(len(text.split()) for text, _ in paragraphs)


def _is_prose(text: str) -> bool:
    words = text.split()
    return len(words) >= 15 and sum(word[0].islower() for word in words) > len(words) / 2


def _mark_inline_abstract(blocks: list[Block]) -> None:
    for number, block in enumerate(blocks[:6]):
        if heading_role(block.heading) in ("abstract", "introduction"):
            return
        for index, (text, page) in enumerate(block.paragraphs[:30]):
            if label := INLINE_ABSTRACT.match(text):
                rest = [(text[label.end() :], page), *block.paragraphs[index + 1 :]]
                del block.paragraphs[index:]
                blocks.insert(number + 1, Block("Abstract", None, rest))
                return


def _mark_opening_summary(blocks: list[Block]) -> None:
    """Some journals head the abstract "Summary". Elsewhere in a paper, that is a conclusion."""
    for number, block in enumerate(blocks[:-1]):
        if block.heading.lower().strip(" .:") == "summary":
            blocks[number] = replace(block, heading="Abstract")
        if heading_role(block.heading) != "other" or _words(block.paragraphs) > _LONGEST_ABSTRACT:
            return


def _opens_body(blocks: list[Block]) -> bool:
    """Whether the first is the introduction, and not the part of an abstract that has that label too."""
    roles = [heading_role(block.heading) for block in blocks[:10]]
    return roles[0] == "introduction" and not {"introduction", "background"} & set(
        roles[3:] if "conclusion" in roles[:7] else ()
    )


def assemble(title: str, blocks: list[Block], **details: Any) -> Paper:
    """`blocks[0]` is what stands between the title and the first heading. Names and addresses there are dropped."""
    if not any(heading_role(block.heading) == "abstract" for block in blocks[:12]):
        _mark_inline_abstract(blocks)
        _mark_opening_summary(blocks)
    roles = [heading_role(block.heading) for block in blocks]
    marked = "abstract" in roles[:12]
    start = roles.index("abstract") if marked else 1
    front = [paragraph for block in blocks[:start] for paragraph in block.paragraphs]
    prose = [paragraph for paragraph in front if _is_prose(paragraph[0])]
    body = blocks[start:]
    abstract: list[tuple[str, int | None]] = []
    if marked:
        first, *body = body
        abstract = first.paragraphs
        # A structured abstract has headings of its own.
        while body and not _words(first.paragraphs) and not _opens_body(body):
            if _words(abstract) + _words(body[0].paragraphs) > _LONGEST_ABSTRACT:
                break
            label = [(f"{body[0].heading.strip(' .:')}:", None)] if is_abstract_label(body[0].heading) else []
            abstract = [*abstract, *label, *body[0].paragraphs]
            if heading_role(body.pop(0).heading) == "conclusion":
                break
        if _words(abstract) > _LONGEST_ABSTRACT or not body:  # the body follows with no heading
            end = next((index for index, (text, _) in enumerate(abstract, 1) if ends_sentence(text)), len(abstract))
            abstract, body = abstract[:end], [Block(paragraphs=abstract[end:]), *body]
        if _words(prose) > _LONGEST_ABSTRACT:
            body.insert(0, Block(paragraphs=prose))
    elif title and roles[1:2] == ["introduction"] and _words(prose) <= _LONGEST_ABSTRACT:
        abstract = prose or [
            paragraph for paragraph in front if ends_sentence(paragraph[0]) and "@" not in paragraph[0]
        ]
    else:
        body.insert(0, Block(paragraphs=front))
    header = " ".join(text for text, _ in front[:30] if not _is_prose(text))
    for name, found in (("doi", find_dois(header)), ("arxiv_id", ARXIV.findall(header))):
        if found and not details.get(name):
            details[name] = found[0]
    sections = [RawSection(block.heading, block.paragraphs, block.level) for block in body]
    return Paper.build(title=title, abstract=abstract, sections=sections, **details)
