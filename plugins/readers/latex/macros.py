"""Expand `\\input` and the paper's own simple macros and environments."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass

from toolkit.core import InputError

from .conditions import Conditions
from .packages import Glossary, accepted
from .tokens import PARAGRAPH, Stack, tokenize
from .units import quantity

MAX_TOKENS = 5_000_000
MAX_INPUT_DEPTH = 20

_DEFINE: tuple[str, ...] = (
    "\\newcommand",
    "\\renewcommand",
    "\\providecommand",
    "\\DeclareRobustCommand",
    "\\DeclareMathOperator",
)
_DEFINE += ("\\DeclareSIUnit",)
_LEAVE = "\\leave input"  # no file can hold this token
# Papers restyle these, but what they mean stays.
_KEPT = re.compile(
    r"\\(?:(?:sub)*(?:section|paragraph)|chapter|title|author|maketitle|abstract|appendix|begin|end|item"
    r"|cite\w*|ref|caption|footnote|thanks|par|label|thebibliography|proof|and|bibitem|newblock|bibinfo|bibfield|input|include|.*@.*)"
)


@dataclass(frozen=True)
class _Macro:
    body: list[str]
    arguments: int = 0
    default: list[str] | None = None


class Expander:
    """Turns TeX into tokens in which the paper's own definitions are put in. `find` gives the text of a file."""

    def __init__(self, find: Callable[[str], str | None]) -> None:
        self.warnings: list[str] = []
        self._find = find
        self._macros: dict[str, _Macro] = {}
        self._bodies: dict[str, list[str]] = {}
        self._conditions, self._glossary = Conditions(), Glossary()
        self._open: list[tuple[str, str]] = []  # each file that is being read, and the folder that it imports from
        self._is_aastex = False
        self._budget = MAX_TOKENS
        self._stack = Stack([])

    def expand(self, text: str) -> list[str]:
        output: list[str] = []
        self._stack = Stack([])
        self._is_aastex |= bool(re.search(r"\\documentclass[^{]{0,200}\{aastex", text))
        self._push(tokenize(text))
        stack, idle = self._stack, 0
        while stack:
            token = stack.pop()
            if token in ("\\begin", "\\end"):
                name = stack.name()
                if (token, name) == ("\\end", "document") and not self._open:
                    break
                if (token := f"{token}{{{name}}}") not in self._macros:
                    output.append(token)
                    continue
            if token in self._macros:
                if (idle := idle + 1) > 1000:
                    raise InputError(f"the macro {token} expands in a loop.")
                self._call(self._macros[token])
            elif token[0] != "\\" or not self._directive(token):
                output.append(token)
                idle = 0
        return output

    def _push(self, tokens: list[str]) -> None:
        self._budget -= len(tokens) + 1
        if self._budget < 0:
            raise InputError(f"the LaTeX loops, or expands past the limit of {MAX_TOKENS:,} tokens.")
        self._stack.push(tokens)

    def _call(self, macro: _Macro) -> None:
        values = []
        if macro.default is not None:
            values.append(macro.default if (given := self._stack.optional()) is None else given)
        values += [self._stack.argument() for _ in range(macro.arguments - len(values))]
        by_mark = {f"#{number}": value for number, value in enumerate(values, 1)}
        self._push([each for token in macro.body for each in by_mark.get(token, (token,))])

    def _directive(self, token: str) -> bool:
        """Act on a command that defines or includes something. False if it is any other."""
        stack = self._stack
        if token in _DEFINE or token in ("\\newenvironment", "\\renewenvironment"):
            stack.take("*")
            name, count, default = stack.name(), "".join(stack.optional() or "0").strip(), stack.optional()
            macro = _Macro(stack.argument(), int(count[0]) if count.isdecimal() else 0, default)
            if token in _DEFINE:
                self._define(name, macro)
            else:
                ending = _Macro(stack.argument())
                if not _KEPT.fullmatch(f"\\{name}") and not re.match("figure|table|algorithm|equation|document", name):
                    self._macros |= {f"\\begin{{{name}}}": macro, f"\\end{{{name}}}": ending}
        elif token in ("\\def", "\\gdef", "\\edef", "\\xdef"):
            name, marks = stack.name(), [each for each in stack.until("{", PARAGRAPH) if each != " "]
            body = stack.until("}")
            if all(mark.startswith("#") for mark in marks):
                self._define(name, _Macro(body, len(marks)))
        elif token == "\\let":
            name, _, other = stack.name(), stack.take("="), stack.name()
            self._conditions.declare(name, other)
            self._macros |= {name: self._macros[other]} if other in self._macros and not _KEPT.fullmatch(name) else {}
        elif token in ("\\input", "\\include", "\\subfile", "\\import", "\\subimport"):
            here = self._open[-1][1] if self._open else ""
            folder = here if "import" not in token else posixpath.join(here if "sub" in token else "", stack.name())
            self._input(self._file_name(), folder, sets_folder=token == "\\subfile")
        elif token == _LEAVE:
            self._open.pop()
        elif (text := quantity(token, stack, self._with_bodies)) is not None:
            self._push(list(text))
        elif (words := self._glossary.words(token, stack)) is not None or (
            words := accepted(token, stack, old_first=self._is_aastex)
        ) is not None:
            self._push(words)
        else:
            return self._conditions.handle(token, stack, self._bodies)
        return True

    def _with_bodies(self, tokens: list[str]) -> list[str]:
        return [each for token in tokens for each in self._bodies.get(token, (token,))]

    def _define(self, name: str, macro: _Macro) -> None:
        # A body that tests a condition or names its own macro needs TeX itself to come to an end.
        programmed = any(each.startswith("\\if") or "@" in each for each in macro.body) or (
            name in self._macros and name in macro.body
        )
        if name.startswith("\\") and not _KEPT.fullmatch(name) and not programmed:
            self._macros[name], self._bodies[name] = macro, macro.body

    def _file_name(self) -> str:
        if self._stack.peek() == "{":
            return self._stack.name()
        self._stack.take(first := self._stack.peek())
        return first + "".join(self._stack.until(" ", PARAGRAPH))

    def _input(self, name: str, folder: str, *, sets_folder: bool) -> None:
        paths = [posixpath.normpath(each).removesuffix(".tex") for each in (posixpath.join(folder, name), name)]
        path, text = next(((each, text) for each in paths if (text := self._find(each)) is not None), ("", None))
        if text is None:
            self.warnings.append(f"\\input{{{name[:100]}}} was left out: it is not in the paper's folder.")
            return
        if path in dict(self._open) or len(self._open) >= MAX_INPUT_DEPTH:
            raise InputError(f"\\input{{{name}}} loops, or is nested more than {MAX_INPUT_DEPTH} deep.")
        self._open.append((path, posixpath.dirname(path) if sets_folder else folder))
        self._push([*tokenize(text), " ", _LEAVE])
