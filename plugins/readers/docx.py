"""Word's .docx, with its tracked changes accepted."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from toolkit.core import MAX_TEXT, UNREADABLE, InputError, Paper, Reader, Source, heading_role

from .._shared.documents.front_matter import Block, assemble
from .._shared.documents.plain_text import parse_text
from ._raised import with_raised

_LARGEST = 32 * MAX_TEXT  # unpacked
_SHOWN = (
    "not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:txbxContent or ancestor::m:oMath or w:rPr/w:vanish)"
)
_PLAIN_FORMULA = {"oMath", "r", "t", "rPr", "rFonts", "sty", "i", "b", "lang", "sz", "szCs", "color"}


class Docx(Reader):
    suffixes = (".docx",)

    def match(self, source: Source) -> float:
        is_zip = source.head.startswith(b"PK\x03\x04")
        return 0.9 if is_zip and (source.suffix == ".docx" or b"\0word/document.xml" in source.head) else 0

    def read(self, source: Source) -> Iterator[Paper]:
        document = _opened(source.data())
        styles = {style.style_id: (style.name or "").lower() for style in document.styles}
        title, blocks = "", [Block()]
        for paragraph in document.element.body.xpath("./w:p | ./w:sdt//w:p[not(ancestor::w:tbl)]"):
            text, style = " ".join(_text(paragraph).split()), styles.get(paragraph.style, "")
            if not text or style.startswith(("caption", "toc")):
                continue
            level = re.fullmatch(r"heading (\d)", style)
            is_bold = not paragraph.xpath(".//w:r[w:t][normalize-space(w:t)][not(w:rPr/w:b)]")
            is_short = len(text.split()) < 12 and not text.endswith((".", ","))
            if not title and (
                style == "title" or (blocks == [Block()] and not text.endswith(".") and len(text.split()) > 3)
            ):
                title = text
            elif level or (is_short and (is_bold or (heading_role(text) != "other" and len(text.split()) < 5))):
                blocks.append(Block(text, int(level[1]) if level else None))
            else:
                blocks[-1].paragraphs.append((text, None))
        if len(blocks) > 1:
            yield assemble(title, blocks)
        else:
            yield parse_text("\n\n".join(text for text, _ in blocks[0].paragraphs), title=title or None)


def _opened(data: bytes) -> Any:
    import docx

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(each.file_size for each in archive.infolist()) > _LARGEST:
                raise InputError(f"it unpacks to more than the limit of {_LARGEST >> 20} MB.")
        return docx.Document(io.BytesIO(data))
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, EOFError) as error:
        raise InputError("the Word file is cut off or damaged.") from error


def _text(paragraph: Any) -> str:
    pieces = []
    for run in paragraph.xpath(f".//w:r[{_SHOWN}] | .//m:oMath[not(ancestor::w:del)]"):
        if run.tag.endswith("oMath"):
            is_plain = all(each.tag.rpartition("}")[2] in _PLAIN_FORMULA for each in run.iter())
            pieces.append("".join(each.text or "" for each in run.iter("{*}t")) if is_plain else UNREADABLE)
        elif run.xpath("w:sym"):
            pieces.append(UNREADABLE)
        elif run.xpath("w:rPr/w:vertAlign[@w:val='superscript']"):
            pieces.append(f"<sup>{run.text}</sup>")
        else:
            pieces.append(run.text)
    return with_raised("".join(pieces).replace("</sup><sup>", ""))
