"""TeX's conditionals, by which authors switch off old text."""

import operator
import re

from .tokens import Stack

_PRIMITIVES = frozenset(
    "\\if \\ifx \\ifnum \\ifdim \\ifcat \\ifodd \\ifcase \\ifmmode \\ifhmode \\ifvmode \\ifdefined \\ifcsname \\ifvoid "
    "\\ifeof \\ifinner \\ifpdf \\ifxetex \\ifluatex".split()
)
_COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


class Conditions:
    """Drops the branch that TeX would not take. Where only TeX could tell, it takes the first."""

    def __init__(self) -> None:
        self._switches = {"\\iftrue": True, "\\iffalse": False}
        self._open = 0

    def declare(self, name: str, other: str) -> None:
        """For `\\let\\ifdraft\\iffalse`."""
        if name.startswith("\\if") and other in self._switches:
            self._switches[name] = self._switches[other]

    def handle(self, token: str, stack: Stack, macros: dict[str, list[str]]) -> bool:
        """False if the token has nothing to do with conditionals. `macros` has the bodies of the paper's own."""
        setting = re.fullmatch(r"\\(\w+)(true|false)", token)
        if token == "\\newif":
            self._switches[stack.name()] = False
        elif setting and f"\\if{setting[1]}" in self._switches:
            self._switches[f"\\if{setting[1]}"] = setting[2] == "true"
        elif self._opens(token):
            if self._holds(token, stack, macros) or self._skip(stack, "\\else") == "\\else":
                self._open += 1
        elif token in ("\\else", "\\fi") and self._open:
            self._open -= 1
            if token == "\\else":
                self._skip(stack)
        else:
            return False
        return True

    def _opens(self, token: str) -> bool:
        return token in self._switches or token in _PRIMITIVES

    def _holds(self, token: str, stack: Stack, macros: dict[str, list[str]]) -> bool:
        def operand() -> str:
            name = stack.name()
            return "".join(macros.get(name, name))

        if token in ("\\if", "\\ifx") and stack.peek() != "\\csname":
            first = operand()
            if first == "0" and not stack.peek().isdecimal():  # the idiom `\if 0`, whatever text follows it
                return False
            second = operand()
            return first == second or all(each.startswith("\\") for each in (first, second))
        if token == "\\ifdefined":
            return stack.name() in macros
        if token == "\\ifnum":
            left, sign, right = (stack.pop() if stack.skip_spaces() else "" for _ in range(3))
            left, right = ("".join(macros.get(each, each)) for each in (left, right))
            if sign in _COMPARISONS and left.isdecimal() and right.isdecimal():
                return _COMPARISONS[sign](int(left[:9]), int(right[:9]))
        return self._switches.get(token, token != "\\ifmmode")

    def _skip(self, stack: Stack, also: str = "") -> str:
        """Pass over the rest of a branch, and return the token that ended it."""
        depth = 0
        while stack:
            token = stack.pop()
            if not depth and token in ("\\fi", also):
                return token
            depth += self._opens(token) - (token == "\\fi")
        return ""
