"""Raised text that is not linked to anything: an exponent, or a citation."""

import re

from toolkit.core import superscript


def with_raised(text: str) -> str:
    """The text with each <sup>…</sup> as an exponent or a citation's marker."""
    return re.sub(r"<sup>([^<>]{1,40})</sup>", _raised, text)


def _raised(match: re.Match[str]) -> str:
    """Numbers after a word or a stop are citations. After a number or a unit, or before an element, they are not."""
    before, after = match.string[max(match.start() - 12, 0) : match.start()], match.string[match.end() :][:1]
    cites = re.search(r"(?:[^\W\d]{4}|[.,;:)]|\b[A-Z]{2,3})$", before) and not after.isupper()
    return f"[{match[1]}]" if cites and re.fullmatch(r"\d[\d,–\s-]*", match[1]) else superscript(match[1])
