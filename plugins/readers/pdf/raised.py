"""Tell exponents, charges and isotopes from the raised marks of citations and footnotes."""

import re

_MARK = re.compile(r"[\[(]?[\d,–−\-*∗†‡§¶⋆♠♣♦♢♡ ]+[\])]?")
_SIGNED = re.compile(r"[-−–] ?\d*|\d*[-−–]")
_TAKES_MARK = re.compile(
    r"(?:[^\W\d_]{3}|[A-Z]{2}|[^\d\s][.,;:]|\d[.,]|[)\]”’\"%]|et al|\b(?:19|20)\d\d|[A-Za-z]{2}-?\d{1,2}"
    r"|\b(?:it|is|up|so|us|of|in|by|to|on))$"
)
_TAKES_POWER = re.compile(r"\b(?:min|mol|sin|cos|log|sec|chi|[Kk]cal)$|\([^()]*[-+−/=][^()]*\w\)$(?<![a-z]{3}\))")


def is_mark(raised: str, before: str, after: str, *, spaced_before: bool, spaced_after: bool) -> bool:
    """Whether raised text points to a reference or a note. `before` and `after` are the text beside it."""
    if not _MARK.fullmatch(raised) or _SIGNED.fullmatch(raised):
        return False
    opens = spaced_before or not before or before[-1] in "([/-"
    if raised.isdecimal() and opens and not spaced_after and re.match(r"[A-Z][a-z]?(?![a-z])", after):
        return False  # an isotope
    listed = not raised.isdecimal() and not re.fullmatch(r"\d+,\d+", raised)
    return listed or not before or (bool(_TAKES_MARK.search(before[-12:])) and not _TAKES_POWER.search(before[-16:]))


def cited_numbers(mark: str) -> list[str]:
    ranges = re.findall(r"(\d{1,3})(?:[–−-](\d{1,3}))?", mark.replace(" ", ""))
    return [str(number) for first, last in ranges for number in range(int(first), int(last or first) + 1)[:60]]
