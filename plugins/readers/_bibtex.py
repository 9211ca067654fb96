"""BibTeX's entries, names and TeX as plain text."""

import logging
import re
from typing import Any


def parse_bibtex(text: str, *, raw: bool = False) -> Any:
    """A library of bibtexparser. With `raw`, values keep their braces and abbreviations."""
    import bibtexparser

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
    return bibtexparser.parse_string(text, parse_stack=[] if raw else None)


def plain_text(tex: str) -> str:
    """Formulas are left for the cleaning. In a field, a bare % or & is meant as itself."""
    if not re.search(r"[\\{~`]|--|''", tex):
        return " ".join(tex.split())
    from pylatexenc.latex2text import LatexNodes2Text

    logging.getLogger("pylatexenc").setLevel(logging.ERROR)
    escaped = re.sub(r"(?<!\\)[%&]", r"\\\g<0>", tex)
    return " ".join(LatexNodes2Text(math_mode="verbatim").latex_to_text(escaped).split())


def name_parts(field: str) -> list[tuple[str, str]]:
    """Family and given names. A name in braces, such as {Food and Drug Administration}, stays whole."""
    from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names

    parts = (parse_single_name_into_parts(name, strict=False) for name in split_multiple_persons_names(field))
    names = (
        (plain_text(" ".join([*each.von, *each.last, *each.jr])), plain_text(" ".join(each.first))) for each in parts
    )
    return [name for name in names if name[0] not in ("", "others")]
