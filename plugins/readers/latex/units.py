"""The numbers and units of siunitx, in plain characters."""

import re
from collections.abc import Callable

from toolkit.core import UNREADABLE, superscript, tex_symbol

from .tokens import Stack


def _table(pairs: str) -> dict[str, str]:
    return {f"\\{name}": sign for pair in pairs.split() for name, sign in [pair.split(":")]}


_PREFIXES = _table(
    "atto:a femto:f pico:p nano:n micro:μ milli:m centi:c deci:d hecto:h kilo:k mega:M giga:G tera:T peta:P"
)
_UNITS = _table(
    "metre:m meter:m gram:g kilogram:kg second:s minute:min hour:h day:d year:yr ampere:A kelvin:K mole:mol molar:M "
    "candela:cd litre:L liter:L hertz:Hz newton:N pascal:Pa joule:J watt:W coulomb:C volt:V farad:F ohm:Ω siemens:S "
    "weber:Wb tesla:T henry:H lumen:lm lux:lx becquerel:Bq gray:Gy sievert:Sv radian:rad steradian:sr degree:° "
    "degreeCelsius:°C celsius:°C percent:% %:% arcminute:′ arcsecond:″ hectare:ha tonne:t electronvolt:eV dalton:Da "
    "decibel:dB bel:B bar:bar angstrom:Å byte:B bit:bit parsec:pc astronomicalunit:au barn:b mmHg:mmHg um:μm ug:μg "
    "us:μs ul:μL uL:μL uA:μA umol:μmol"
)
_ABBREVIATION = re.compile(r"\\[fpnmcdhkMGT]?(?:[mgsAKlLNJWVF]|mol|Hz|Pa|eV|B|Wh|ohm)")
_POWERS = _table("square:² cubic:³ squared:² cubed:³")
# The count of numbers, and whether a unit follows them.
_COMMANDS = {
    **dict.fromkeys(["\\SI", "\\qty", "\\SIlist", "\\qtylist"], (1, True)),
    **dict.fromkeys(["\\SIrange", "\\qtyrange"], (2, True)),
    **dict.fromkeys(["\\num", "\\numlist", "\\ang"], (1, False)),
    **dict.fromkeys(["\\si", "\\unit"], (0, True)),
    "\\numrange": (2, False),
}


def quantity(command: str, stack: Stack, expanded: Callable[[list[str]], list[str]]) -> str | None:
    """The text of a command of siunitx, or None for any other. `expanded` puts in the paper's own macros."""
    if command not in _COMMANDS or stack.peek() not in ("{", "["):
        return None
    count, has_unit = _COMMANDS[command]
    stack.optional()
    numbers = " to ".join(_number(expanded(stack.argument())) for _ in range(count))
    if command == "\\ang":
        return "".join(part + sign for part, sign in zip(numbers.split(", "), "°′″", strict=False) if part)
    before = _unit(expanded(stack.optional() or [])) if count and has_unit else ""
    unit = _unit(expanded(stack.argument())) if has_unit and stack.peek() == "{" else ""
    return f"{before}{numbers}{'' if unit in ('%', '°') else ' '}{unit}".strip()


def _number(tokens: list[str]) -> str:
    text = "".join(map(_plain, tokens)).replace("+-", "±").replace(";", ", ")
    text = re.sub(r"(?<=\d) ?[eEdD]([-+]?\d+)", lambda match: f" × 10{superscript(match[1].lstrip('+'))}", text)
    return re.sub(r"^[eE]([-+]?\d+)", lambda match: f"10{superscript(match[1])}", text.strip())


def _unit(tokens: list[str]) -> str:
    stack, text, power, glued = Stack(tokens), "", "", True
    while stack:
        token = stack.pop()
        if token in ("\\square", "\\cubic", "\\raiseto"):
            power = _POWERS.get(token) or superscript(stack.name())
        elif token in ("\\squared", "\\cubed", "\\tothe", "^"):
            text += _POWERS.get(token) or superscript(stack.name())
        elif token == "\\per":
            text, glued = f"{text}/", True
        elif token in _PREFIXES:
            text, glued = text + ("" if glued else " ") + _PREFIXES[token], True
        elif token in _UNITS or _ABBREVIATION.fullmatch(token):
            text += ("" if glued else " ") + _UNITS.get(token, token[1:]) + power
            power, glued = "", False
        elif token != " " or not glued:
            text, glued = text + (" " if token in (".", "~") else _plain(token)), True
    return text.strip()


def _plain(token: str) -> str:
    if token.startswith("\\"):
        return "" if re.match(r"\\(?:text|math)(?:rm|it|bf)?$", token) else tex_symbol(token[1:]) or UNREADABLE
    return "" if token in "{}$" else token
