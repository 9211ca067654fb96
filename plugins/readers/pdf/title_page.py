"""The title on a PDF's first page, and whether that page is only a repository's cover."""

import re
from collections import Counter

from toolkit.core import content_terms, heading_role, normalize

from ..._shared.documents.hyphens import Dehyphenator
from .layout import Block, Body
from .lines import Line

_BANNER = re.compile(
    r"^(?:(?:original|research|review|regular|short|brief) (?:article|paper|research|report|communication)\b"
    r"|open access|(?:\w+ ){0,3}journal of|international journal|www\.|proceedings of|arxiv:"
    r"|under review|published as|preprint|contents lists)",
    re.I,
)
_COVER = re.compile(
    r"to cite this (?:version|article)|to link to this|citation for (?:the )?published|this (?:repository|archive)"
    r"|(?:institutional|research|university) repository|see discussions, stats|terms (?:and conditions )?of use"
    r"|downloaded from|take-?down policy|general rights|document version|open access archive|is deposited",
    re.I,
)


def is_cover(text: str) -> bool:
    opens_paper = re.search(
        r"^\W*(?:\d\.? *)?(?:abstract|a b s t r a c t|introduction|background|summary)\b", text, re.I | re.M
    )
    return len(text) < 3000 and bool(_COVER.search(text)) and not opens_paper


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", normalize(text).lower())


def lines_of(blocks: list[Block]) -> list[Line]:
    return sorted((line for block in blocks for line in block.lines), key=lambda line: (round(line.y / 4), line.left))


def take_title(blocks: list[Block], body: Body, declared: str, hyphens: Dehyphenator) -> tuple[str, list[Line]]:
    """Take the largest text that reads like a title out of the first page's blocks, and give its lines too."""
    lowest = max((block.bottom for block in blocks), default=0)
    candidates = [
        block
        for block in blocks
        if len(block.lines) <= 6
        and len(letters(block.text)) >= 4
        and (block.top < max(0.6 * lowest, 300))
        and (block.first.size > 1.07 * body.font.size or (body.stands_out(block.first) and block is blocks[0]))
        and not _BANNER.search(block.text)
        and (heading_role(block.text) == "other" or len(block.text.split()) > 2)
        and not re.match(r"1\.? ", block.text)
    ]
    if not candidates:
        plausible = len(declared.split()) > 3 and not re.search(
            r"Microsoft Word|\.(?:docx?|dvi|pdf|tex)|\d\.\.\d", declared
        )
        return declared if plausible else "", []
    known = letters(declared)
    frequencies = Counter(term for block in blocks for term in set(content_terms(block.text)))

    def rank(block: Block) -> tuple[bool, float, float]:
        as_declared = len(declared.split()) > 2 and len(block.text) > 15 and known.startswith(letters(block.text))
        # One or two very large words are more often a journal's logo than a title.
        size = block.first.size * (0.4 if len(block.text.split()) < 3 else 1)
        own = set(content_terms(block.text))
        echoed = sum(frequencies[term] > 1 for term in own) >= len(own) / 3
        return as_declared, size if echoed else 0.7 * size, -block.top

    best = max(candidates, key=rank)
    parts = [best]
    for block in sorted(blocks, key=lambda block: abs(block.top - best.top)):
        gap = min(max(block.top - part.bottom, part.top - block.bottom) for part in parts)
        alike = abs(block.first.size - best.first.size) < 0.3 and block.first.font.name[:5] == best.first.font.name[:5]
        is_large = block in candidates or block.first.size > 1.3 * body.font.size
        if block not in parts and alike and is_large and gap < 1.3 * best.first.size and not _BANNER.search(block.text):
            parts.append(block)
    blocks[:] = [block for block in blocks if block not in parts]
    lines = lines_of(parts)
    return hyphens.join(line.text for line in lines).rstrip("*∗†‡☆ "), lines
