"""Raised and lowered text in plain characters, so that 10⁶ never reads as 106."""

import re

_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_SAME_WHEN_RAISED = re.compile(r"st|nd|rd|th|TM|[®™©°º′″'’*∗†‡§¶#,.;\s]*")


def superscript(text: str) -> str:
    """How raised text is written in a line: "6" as "⁶", "n+1" as "^(n+1)", and the "th" of "5th" as it is."""
    core = text.strip()
    if _SAME_WHEN_RAISED.fullmatch(core):
        return text
    if re.fullmatch(r"[-−–+]? ?\d+[-−–+]?|[-−–+]", core):
        return text.replace(core, core.replace(" ", "").translate(_RAISED))
    return text.replace(core, "°" if core in ("∘", "◦", "○") else f"^{grouped(core)}")


def grouped(text: str) -> str:
    """In parentheses, unless it is one number, name or bracket already."""
    single = re.fullmatch(r"\d+(?:\.\d+)?|[^\W\d_]+|[^\W\d_]\d+|.[\u0300-\u036f\u20d7]?|\([^()]*\)|", text)
    return text if single else f"({text})"
