"""The names under a PDF's title."""

import re

from toolkit.core import heading_role, normalize

from ..._shared.documents.front_matter import INLINE_ABSTRACT
from .layout import Block
from .lines import Line
from .title_page import letters, lines_of

_PARTICLES = frozenset(
    "van von de der den da das di del della dos do du la le ten ter el al bin ben e y af zu op".split()
)
_DEGREE = re.compile(
    r"(?:Ph\.? ?D|M\.?D|[MB]\.?Sc|M\.?S|MPH|M\.?A|B\.?[AS]|MB(?:BS|ChB|A)?|MM|RN|DDS|DVM|DO|DrPH|Pharm\.?D|Psy\.?D"
    r"|D?Phil|MPhil|MSN|MSW|F[A-Z]{2,5}|MRC\w+|ID|iD|(?:Senior |Student )?Member|Fellow|IEEE)\.?"
)
_NO_NAME = re.compile(
    r"Universi|Institut|Department|Dept|School|College|Laborator|Research|Cent(?:er|re)|Academy|Scien|Technolog|Comput"
    r"|Hospital|Faculty|Correspond|\b(?:Labs?|Group|Inc|AI|USA|UK|China|Google|Facebook|Microsoft|Abstract|Authors?"
    r"|Anonymous|Received|New York|Article|Study|Trial|Review|Protocol|Analysis|Access|The|Of|For|Key ?words)\b",
    re.I,
)
_BETWEEN = re.compile(
    r"[,;&·•|⋅∙\ufffd]| \.(?= |$)|(?<=[a-z])ID\b|\b(?:and|AND)\b|[\d*∗†‡§¶#⋆♠♣♦♢♡☯¤✉]+|\bon behalf of.*|\bfor the .*"
)


def _parts(text: str) -> list[str]:
    text = re.sub(r"^(?:By|BY|by|Authors?:) ", "", normalize(text))
    parts = (re.sub(r"^(?:(?:Dr|Prof)\.? )+", "", part.strip()).split() for part in _BETWEEN.split(text))
    names = (
        " ".join(w for n, w in enumerate(words) if 0 <= n < 2 < len(words) or not _DEGREE.fullmatch(w))
        for words in parts
    )
    return [name for name in names if len(name) > 2]


def _is_name(text: str) -> bool:
    words = text.split()
    shaped = all(
        word in _PARTICLES or re.fullmatch(r"(?:[a-z]{1,2}['’-])?[^\W\da-z](?:[^\W\d]|[.'’-])*", word) for word in words
    )
    return (
        shaped and 2 <= len(words) <= 7 and len(text) < 55 and words[-1] not in _PARTICLES and not _NO_NAME.search(text)
    )


def authors(blocks: list[Block], title: list[Line], declared: str) -> list[str]:
    """The names in the first font under the title that a line of names is in. `declared` are the metadata's."""
    left, right = min((line.left for line in title), default=0), max((line.right for line in title), default=9999)
    top = title[-1].y if title else 0
    opens_text = (
        b.top for b in blocks if INLINE_ABSTRACT.match(b.text + " A") or heading_role(b.text) == "introduction"
    )
    end = min((each for each in opens_text if each > top), default=max(350, top + 150))
    under = [line for line in lines_of(blocks) if top < line.y < end]
    beside = [line for line in under if line.right < left - 5 or line.left > right + 5]
    found = _listed([line for line in under if line not in beside], beside) or _listed(beside, [])
    listed = list(filter(_is_name, _parts(declared)))
    page = letters(" ".join(line.text for line in lines_of(blocks)))
    trusted = all(letters(name.split()[-1]) in page for name in listed)
    return listed if trusted and len(listed) > len(found) else found


def _listed(lines: list[Line], beside: list[Line]) -> list[str]:
    """`beside` are the lines outside the title's width. They count where they share the names' font."""

    def has_names(line: Line) -> bool:
        parts = [part for part in _parts(",".join(line.fields)) if " " in part]
        return sum(map(_is_name, parts)) > len(parts) / 2

    first = next(filter(has_names, lines), None)
    if first is None:
        return []
    text, last = "", None
    for line in sorted([*lines, *beside], key=lambda line: (round(line.y / 4), line.left)):
        if line.y < first.y - 2 or line.font.name != first.font.name or abs(line.size - first.size) > 0.3:
            continue
        if last and line.y > last.y + 2 and line in lines and _ends_the_names(line, last):
            break
        goes_on = last is not None and 0 < line.y - last.y < 1.8 * line.size and _is_list(last)
        if not (has_names(line) or (goes_on and not _NO_NAME.search(line.text))):
            continue
        text += (" " if goes_on and not text.endswith("-") else "" if goes_on else ",") + ",".join(line.fields).replace(
            "\x02", "-"
        )
        last = line
    return list(dict.fromkeys(filter(_is_name, _parts(text.lstrip(",")))))


def _ends_the_names(line: Line, last: Line) -> bool:
    """A list of names is in one piece, and addresses in its font follow it. Names in a grid have addresses between."""
    listed = len(_parts(",".join(last.fields))) > 1 or not last.fields[-1] or bool(last.marks)
    return listed and (line.y - last.y > 6 * line.size or (not line.fields[0] and bool(_NO_NAME.search(line.text))))


def _is_list(line: Line) -> bool:
    """Whether its names are parted by signs, and so the last may go on in the next line."""
    return len(re.findall(r"[,;·•|]", line.text)) >= 2 and not re.search(r"\band \w+ \w", line.text)
