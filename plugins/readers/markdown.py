"""Markdown, as people write it and as Nougat and Docling do."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt

from toolkit.core import MAX_TEXT, Paper, Reader, Source, heading_role

from .._shared.documents.front_matter import Block, assemble
from .._shared.documents.hyphens import Dehyphenator
from .._shared.documents.plain_text import parse_text
from ._raised import with_raised

_FRONT_MATTER = re.compile(r"\A---\n(.{0,5000}?)\n(?:---|\.\.\.)\n", re.S)
_IMAGE = re.compile(r"!\[[^\]]{0,500}\]\([^)]{0,100000}\)|\[\^\w{1,20}\](?!:)| ?\[@[^\]]{1,200}\]")
_LINK = re.compile(r"(?<!\\)\[((?:[^\[\]\\]|\\.){1,300})\]\((?:https?:|#|mailto:|\.{0,2}/)[^)\s]{0,500}\)")
_TAG = re.compile(r"</?(?:su[bp]|br|span|em|strong|[iba])(?: [^<>]{0,300})?/?>")
_NOT_PROSE = re.compile(r"<(?:table|tr|td|img|div|figure|!--)|\[\^\w+\]:")


class Markdown(Reader):
    suffixes = (".md", ".markdown", ".mmd")

    def match(self, source: Source) -> float:
        if not source.head_text:
            return 0
        if source.suffix in self.suffixes:
            return 0.6
        headed = re.match(r"#{1,6} \S", source.head_text) or re.search(r"^#{2,6} \S", source.head_text, re.M)
        return 0.3 if headed else 0

    def read(self, source: Source) -> Iterator[Paper]:
        text, title = source.text(MAX_TEXT).lstrip("\n"), ""
        blocks = [Block()]
        if front := _FRONT_MATTER.match(text):
            fields = _front_matter(front[1])
            text, title = text[front.end() :], fields.get("title", "")
            blocks += [Block("Abstract", None, [(fields["abstract"], None)]), Block()] if "abstract" in fields else []
        hyphens = Dehyphenator(text.split("\n"))
        # Inline rules are off because they would eat the backslashes and underscores of TeX.
        tokens = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline").parse(text)
        for opening, token in pairwise(tokens):
            content = _plain(hyphens.join(token.content.split("\n")))
            if opening.type == "heading_open":
                blocks.append(Block(content, int(opening.tag[1])))
            elif opening.type == "paragraph_open" and not _NOT_PROSE.match(content):
                blocks[-1].paragraphs.append((content.replace("`", ""), None))
        if len(blocks) == 1:
            yield parse_text("\n\n".join(text for text, _ in blocks[0].paragraphs), title=title or None)
            return
        if not title and _is_title(blocks):
            first = blocks.pop(1)
            title = first.heading
            if first.paragraphs and re.search(r"(?::|\b(?:with|for|of|and|in|via|to|on|a|the|by|from))$", title):
                title += " " + first.paragraphs.pop(0)[0]
            blocks[0].paragraphs += first.paragraphs
        yield assemble(title, blocks)


def _front_matter(text: str) -> dict[str, str]:
    import yaml

    try:
        fields = yaml.load(text, yaml.BaseLoader)  # every value stays text
    except yaml.YAMLError:
        fields = dict(re.findall(r"^(\w+): *(.+)$", text, re.M))  # such as a title with a colon and no quotes
    items = fields.items() if isinstance(fields, dict) else ()
    return {key: " ".join(value.split()) for key, value in items if isinstance(value, str)}


def _plain(content: str) -> str:
    content = _LINK.sub(lambda link: re.sub(r"\\([\[\]()])", r"\1", link[1]), _IMAGE.sub("", content))
    return html.unescape(_TAG.sub("", with_raised(content)))


def _is_title(blocks: list[Block]) -> bool:
    first, others = blocks[1], blocks[2:]
    named = len(first.heading.split()) <= 3 and heading_role(first.heading) != "other"
    above_all = bool(others) and all((block.level or 9) > (first.level or 9) for block in others)
    section = re.match(r"\d+\.? ", first.heading) or named
    return sum(len(text.split()) for text, _ in blocks[0].paragraphs) < 60 and (
        not section or (above_all and heading_role(first.heading) not in ("abstract", "introduction"))
    )
