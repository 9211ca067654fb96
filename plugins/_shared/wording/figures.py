"""The numbers that carry a result."""

import re

_FIGURE = re.compile(r"(?<![\d.])(?:\d*\.\d+(?!\.\d)|\d+(?= ?%))")


def key_numbers(text: str) -> set[str]:
    """Its decimals and percentages, without signs or leading zeros."""
    return {each.lstrip("0") for each in _FIGURE.findall(text.replace("·", "."))} - {""}
