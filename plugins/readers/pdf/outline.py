"""Decide what each block is: a heading, running text, or something to leave out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from toolkit.core import ends_sentence, heading_role, is_caption

from ..._shared.documents.front_matter import INLINE_ABSTRACT
from .layout import Block, Body
from .lines import Line

_NUMBERED = re.compile(r"(?:[1-9]\d?(?:\.\d{1,2}){0,3}\.?|[IVX]{1,4}\.|[A-H](?:\.\d{1,2}){0,2}\.?) +(?:\| )?[\dA-Z“\"]")
_NOT_HEADING = re.compile(
    r"(?:Theorem|Lemma|Definition|Proposition|Corollary|Proof|Remark|Algorithm|Input|Output)\b|.*[=@]|\d+:|[^\w“\"]|.*\(\("
)
_ENTRY = re.compile(r"\[?\d{1,3}[.\]] ?[A-Z]")
_YEAR = re.compile(r"\b(?:19|20)\d\d[a-z]?[.,;)]")
_KEYWORDS = re.compile(r"(?:Key ?[Ww]ords|KEY ?WORDS|Index Terms|CCS Concepts|Plain Language Summary)\b")
_MAIN = re.compile(
    r"(?:\d\.? )?(?:Introduction|Background|(?:(?:Materials?|Patients) and )?Methods"
    r"|Results(?: and discussion)?|Discussion)",
    re.I,
)
_BACK_MATTER = ("references", "boilerplate")
_STRUCTURED = re.compile(r"(?:Background|Objectives?|Purpose|Aims?|Methods?|Results?|Findings|Conclusions?|Signific)")


@dataclass
class Part:
    """A heading and the blocks of text under it. `size` is that of its text, where this is not the body's."""

    heading: str = ""
    line: Line | None = None
    blocks: list[Block] = field(default_factory=list)
    size: float | None = None

    @property
    def role(self) -> str:
        return heading_role(self.heading)


def wordiness(text: str) -> float:
    """The share of the characters that are in plain words."""
    return sum(map(len, re.findall(r"[A-Za-zÀ-ÿА-я]{3,}|\b(?:a|of|in|is|to|we|as|by|on|be|it)\b", text))) / len(text)


def _is_prose(block: Block, body: Body) -> bool:
    words = block.text.split()
    lower = sum(word[0].islower() and len(word) > 1 for word in words) / len(words)
    if sum(line.tabular for line in block.lines) > len(block.lines) / 2:
        return False
    full = [line for line in block.lines if line.width > 0.8 * body.width and wordiness(line.text) > 0.35]
    if full and (lower > 0.3 or (body.is_size(block.first) and any(map(body.is_flush, full)) and "." in block.text)):
        return True
    if len(block.lines) >= 3 and len(words) >= 4.5 * len(block.lines):
        return lower > 0.5
    if len(block.lines) == 1 and body.is_flush(block.first) and ends_sentence(block.text):
        return True  # the last line of a paragraph, alone at the top of a column
    ending = ends_sentence(block.text) or block.text.endswith(":") or (lower > 0.6 and len(words) > 3)
    return body.is_flush(block.first, indent=3) and wordiness(block.text) > 0.4 and ending


def _is_reference_list(block: Block) -> bool:
    entries = sum(bool(_ENTRY.match(line.text)) for line in block.lines)
    initials = len(re.findall(r"\b[A-Z]\.|\b[A-Z]{1,2},", block.text))
    return (
        entries > 0
        and len(_YEAR.findall(block.text)) >= max(0.7 * entries, len(block.lines) / 6)
        and initials >= 2 * entries
    )


def _is_contents(block: Block) -> bool:
    """Lines of a table of contents end in a page number, often after a row of dots."""
    entries = sum(
        bool(re.search(r"(?:\. ?){4} ?\d{0,3}$|^[\d.]+ [A-Z][^.]* \d{1,3}$", line.text)) for line in block.lines
    )
    return entries >= len(block.lines) / 2


def _heading_text(block: Block) -> str:
    return re.sub(r"[\x02\ufffe] ?|(?<=\d )\| ", "", block.text)


def _is_heading(block: Block, following: Sequence[Block], body: Body) -> bool:
    text, line = _heading_text(block), block.first
    words = text.split()
    if len(block.lines) > 3 or len(words) > 24 or line.size < 0.78 * body.font.size or is_caption(text):
        return False
    role = heading_role(text)
    capitals = text.isupper() and sum(map(str.isalpha, text)) > 3
    other_face = line.uniform and line.font.name[:5] != body.font.name[:5]
    styled = all(map(body.stands_out, block.lines)) or capitals or (other_face and not text.endswith("."))
    numbered = bool(_NUMBERED.match(text))
    if role in ("abstract", "references") and not text.endswith("."):
        return True
    if wordiness(text) < 0.45 or text.endswith((",", ";")) or words[0].islower() or _NOT_HEADING.match(text):
        return False
    if any(each.tabular for each in block.lines) and not (numbered and styled and role != "other"):
        return False
    if not styled:
        plain = (numbered and len(words) < 9) or (role != "other" and len(words) < 4)
        if not plain or text.endswith((".", ":")) or len(block.lines) > 1 or line.width > 0.8 * body.width:
            return False
    elif text.endswith(".") and not (line.font.bold or capitals):
        return False
    centred = any(abs((line.left + line.right) / 2 - edge - body.width / 2) < 12 for edge in body.edges)
    if not (body.is_flush(line, indent=2) or centred or (role != "other" and styled and (numbered or len(words) < 3))):
        return False
    if (
        styled
        and (line.font.bold or capitals)
        and line.size >= 0.95 * body.font.size
        and numbered
        and text[0].isdigit()
    ):
        return True
    # Labels in figures and tables look the same, but have no running text under them.
    above = block
    for below in following:
        if (
            below.first.page != line.page
            or not 0 < below.top - above.bottom < 3 * body.leading
            or is_caption(below.text)
        ):
            break
        if _is_prose(below, body) and (below.first.size > 0.78 * body.font.size):
            return body.is_size(below.first) or line.size >= 0.98 * body.font.size or role != "other"
        above = below
    return styled and role != "other" and len(words) < 5 and line.size > 1.04 * body.font.size


def _split_headings(blocks: Sequence[Block], body: Body) -> Iterator[Block]:
    """Cut off a heading that is set like its text and close to it, or like another heading just above it."""
    for block in blocks:
        start = 0
        for index, line in enumerate(block.lines):
            short = line.width < 0.75 * body.width and not line.text.endswith((".", ",", ":", ";"))
            named = len(line.text.split()) <= 3 and line.text[0].isupper() and heading_role(line.text) != "other"
            free = index == start or ends_sentence(block.lines[index - 1].text)
            opens = bool(_NUMBERED.match(line.text)) and not re.match("[A-H] ", line.text)
            after = block.lines[index + 1] if index + 1 < len(block.lines) else None
            if index > start and opens and body.stands_out(line) and body.stands_out(block.lines[start]) and index < 3:
                yield Block(block.lines[start:index])
                start = index
            elif index == 0 and short and after and _is_stacked(line, after, body):
                yield Block([line])
                start = 1
            elif (
                short and free and (named or opens) and after and after.text[0].isupper() and not body.stands_out(after)
            ):
                yield from (Block(lines) for lines in (block.lines[start:index], [line]) if lines)
                start = index + 1
        yield Block(block.lines[start:])


def _is_stacked(line: Line, below: Line, body: Body) -> bool:
    """Whether a main heading has a subheading in the same style right under it."""
    return bool(
        body.stands_out(line) and body.stands_out(below) and _MAIN.fullmatch(line.text) and below.text[0].isupper()
    )


def _run_in_label(line: Line) -> str:
    """A word such as "Abstract", "Keywords" or "Funding" that opens its own paragraph."""
    if line.page <= 3 and (label := INLINE_ABSTRACT.match(line.text) or _KEYWORDS.match(line.text)):
        return label[0]
    lead = line.text[: line.lead]
    return lead if heading_role(lead) in _BACK_MATTER else ""


def outline(blocks: Sequence[Block], body: Body) -> list[Part]:
    """The first part is the front matter."""
    blocks = list(_split_headings(blocks, body))
    parts, unheaded = [Part()], Part("References")
    # A table can have a column "References". Of several, only the last is certain to head the list.
    named = [block for block in blocks if len(block.text) < 30 and heading_role(block.text) == "references"]
    columns = [block for block in named[:-1] if not body.is_flush(block.first, indent=2)]
    for index, block in enumerate(blocks):
        if any(block is column for column in columns):
            continue
        part, line = parts[-1], block.first
        in_front = len(parts) == 1 and line.page == blocks[0].first.page
        if label := _run_in_label(line):
            # Other labelled paragraphs are dropped by themselves: in a sidebar, they interrupt a section that goes on.
            if heading_role(heading := label.strip(" .:—–-")) in ("abstract", "references"):
                line.text, line.lead = line.text[len(label) :].strip() or " ", 0
                parts.append(Part(heading, line, [Block(block.lines)], line.size))
        elif _is_heading(block, blocks[index + 1 : index + 4], body) and _may_follow(block, parts, in_front):
            parts.append(Part(_heading_text(block), line))
        elif in_front:
            part.blocks.append(block)
        elif part.role == "references":
            sized_alike = not part.blocks or abs(line.size - part.blocks[0].first.size) < 0.6
            if sized_alike and not is_caption(block.text):
                part.blocks.append(block)
        elif _is_reference_list(block):
            unheaded.blocks.append(block)
        elif _is_prose(block, body) and not _is_float(block, part) and not _is_contents(block):
            long = len(block.lines) >= 3
            if not part.blocks and (long or part.role == "abstract") and line.size > 0.78 * body.font.size:
                part.size = line.size
            set_apart = part.size is not None and abs(part.size - body.font.size) > 0.045 * body.font.size
            if part.role == "abstract" and set_apart and body.is_size(line) and long:
                parts.append(Part(blocks=[block]))  # the body begins, with no heading
            elif body.is_size(line) or (part.size and abs(line.size - part.size) < 0.3):
                part.blocks.append(block)
    if unheaded.blocks and not any(part.role == "references" and part.blocks for part in parts):
        parts.append(unheaded)
    return parts


def _may_follow(block: Block, parts: list[Part], in_front: bool) -> bool:
    text, last = _heading_text(block), parts[-1]
    role, numbered = heading_role(text), bool(_NUMBERED.match(text))
    if role == "boilerplate" and block.first.page <= 2 and (in_front or last.role == "abstract"):
        return False  # a sidebar
    if in_front:  # names and addresses stand out too
        first = numbered and text[0] in "1I" and ("," not in text or role == "introduction")
        return first or (role != "other" and len(text.split()) < 6)
    if last.role == "abstract" and last.line and _STRUCTURED.match(text) and block.first.size < last.line.size - 0.3:
        return False
    if last.role == "references" and last.line:
        return role != "other" or (
            block.first.size >= last.line.size - 0.3 and block.first.font.name == last.line.font.name
        )
    return True


def _is_float(block: Block, part: Part) -> bool:
    """A column can also start with "Figure 2. The…" because a sentence ends in a reference to it."""
    pointed_at = bool(part.blocks) and re.search(r"\b(?:in|see|and|of|to)$", part.blocks[-1].last.text)
    return is_caption(block.text) and not (pointed_at and not block.first.lead and re.match(r"\S+ \w+\. ", block.text))
