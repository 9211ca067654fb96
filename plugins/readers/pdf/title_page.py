"""The title, authors, year and identifiers on a PDF's first page."""

import re
from typing import Any

from toolkit.core import heading_role, normalize

from ..._shared.documents.front_matter import ARXIV, DOI, INLINE_ABSTRACT
from ..._shared.documents.hyphens import Dehyphenator
from .layout import Block, Body
from .lines import Line

_BANNER = re.compile(
    r"^(?:(?:original|research|review|regular|short|brief) (?:article|paper|research|report|communication)\b"
    r"|open access|journal of|international journal|proceedings of|arxiv:"
    r"|under review|published as|preprint|contents lists)",
    re.I,
)
_NAME = re.compile(
    r"(?:(?:[A-ZÀ-Þ][^\W\d]*[.'’-]{0,2}){1,3} (?:(?:van|von|de|der|da|di|del|la) )?){1,3}"
    r"[A-ZÀ-Þ][^\W\d]*(?:['’-][^\W\d]+)?"
)
_PLACE = re.compile(
    r"Universit|Institut|Department|Dept|School|College|Lab|Research|Cent(?:er|re)|Academy|Scien|Technolog|Comput|Group"
    r"|\b(?:Inc|AI|USA|UK|China|Google|Facebook|Microsoft|Abstract|Author|Anonymous|Received|New York|Article)\b",
    re.I,
)
_YEAR = re.compile(
    r"(?:©|\(c\)|copyright|published|the author\(s\)|conference|proceedings|citation:)"
    r"[^\r\n]{0,90}?\b((?:19|20)\d\d)\b",
    re.I,
)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", normalize(text).lower())


def _lines_of(blocks: list[Block]) -> list[Line]:
    return sorted((line for block in blocks for line in block.lines), key=lambda line: (round(line.y / 4), line.left))


def take_title(blocks: list[Block], body: Body, declared: str, hyphens: Dehyphenator) -> tuple[str, float]:
    """Take the largest text that reads like a title out of the first page's blocks, and say where it ends."""
    lowest = max((block.bottom for block in blocks), default=0)
    candidates = [
        block
        for block in blocks
        if len(block.lines) <= 6
        and len(_letters(block.text)) >= 4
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
        return declared * plausible, 0
    known = _letters(declared)

    def rank(block: Block) -> tuple[bool, float, float]:
        as_declared = len(declared.split()) > 2 and len(block.text) > 15 and known.startswith(_letters(block.text))
        # One or two very large words are more often a journal's logo than a title.
        return as_declared, block.first.size * (0.55 if len(block.text.split()) < 3 else 1), -block.top

    best = max(candidates, key=rank)
    parts = [best]
    for block in sorted(candidates, key=lambda block: abs(block.top - best.top)):
        gap = min(max(block.top - part.bottom, part.top - block.bottom) for part in parts)
        if block not in parts and abs(block.first.size - best.first.size) < 0.3 and gap < 1.3 * best.first.size:
            parts += [block] * (block.first.font.name == best.first.font.name)
    blocks[:] = [block for block in blocks if block not in parts]
    lines = _lines_of(parts)
    return hyphens.join(line.text for line in lines).rstrip("*∗†‡ "), lines[-1].y


def details(blocks: list[Block], title_bottom: float, page_text: str, metadata: dict[str, str]) -> dict[str, Any]:
    """`blocks` are the first page's, without the title. Only what the page states is taken."""
    end = re.search(r"\n(?:References|REFERENCES)\s", page_text)
    text = page_text[: end.start() if end else None]
    arxiv, year = ARXIV.search(text), _YEAR.search(text)
    dois = DOI.findall(f"{metadata.get('Subject', '')} {text}")
    stamped = 2000 + int(arxiv[1][:2]) if arxiv and arxiv[1][0].isdigit() else None
    return {
        "arxiv_id": arxiv and arxiv[1],
        "doi": max((doi for doi in dois if doi.startswith(dois[0])), key=len, default=None),  # a line may break one
        "year": stamped or (int(year[1]) if year else None),
        "authors": _authors(blocks, title_bottom, metadata.get("Author", "")),
    }


def _names(text: str) -> list[str]:
    parts = re.split(r"[,;&·•]|\band\b|[\d*∗†‡§¶⋆♠♣♦♢♡☯¤]+", normalize(text))
    return [part.strip() for part in parts if len(part.strip()) > 2]


def _authors(blocks: list[Block], below_title: float, declared: str) -> list[str]:
    """Names in the first font above the abstract that a line of nothing but names is in."""
    opens_text = (
        b.top for b in blocks if INLINE_ABSTRACT.match(b.text + " A") or heading_role(b.text) == "introduction"
    )
    end = min(opens_text, default=350)
    found: dict[str, None] = {}
    font = None
    for line in (line for line in _lines_of(blocks) if line.y < end):
        names = _names(",".join(line.fields))
        plausible = [name for name in names if len(name) < 40 and _NAME.fullmatch(name) and not _PLACE.search(name)]
        if len(plausible) > len(names) / 2 and font in (None, line.font) and line.y > below_title:
            font = line.font
            found.update(dict.fromkeys(plausible))
    listed = [name for name in _names(declared) if len(name) < 40 and _NAME.fullmatch(name)]
    return listed if len(listed) >= len(found) else list(found)
