"""Inline TeX as plain text with the same meaning: `\\frac{1}{n+1} \\leq \\alpha_{i}` becomes `1/(n+1) ≤ α_i`.

pylatexenc knows the symbols. Its own conversion is not used, because it drops the grouping of fractions, roots and
exponents. A command that is not known is written as UNREADABLE.
"""

import functools
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from .scripts import grouped, superscript

UNREADABLE = "\ufffd"

_SYMBOLS = {
    **dict(
        pair.split(":", 1)
        for pair in (
            "times:× cdot:· le:≤ ge:≥ ne:≠ neq:≠ sim:~ notin:∉ to:→ gets:← sum:Σ prod:Π ldots:… dots:… cdots:… "
            "dotsc:… dotsb:… top:T intercal:T ast:* star:* prime:′ mid:| vert:| lvert:| rvert:| Vert:‖ lVert:‖ "
            "rVert:‖ |:‖ coloneqq::= colon:: triangleq:≜ varepsilon:ε epsilon:ε varphi:φ phi:φ vartheta:θ neg:¬ "
            "lnot:¬ land:∧ lor:∨ setminus:∖ backslash:∖ leqslant:≤ geqslant:≥ lt:< gt:> implies:⇒ iff:⇔ bot:⊥ "
            "lbrace:{ rbrace:} lbrack:[ rbrack:] degree:° textdegree:° upmu:μ textmu:μ emptyset:∅ varnothing:∅ "
            "dag:† checkmark:✓ Box:□ square:□ bigcup:⋃ bigcap:⋂ llbracket:⟦ rrbracket:⟧ textasciicircum:^ "
            "textbackslash:∖ sun:⊙ odot:⊙ AA:Å triangle:△ rhd:▷ lhd:◁ textgreater:> textless:<"
        ).split()
    ),
    **{mark: mark for mark in "%&#_${}"},
    **dict.fromkeys([*",;: \\>", "quad", "qquad", "enspace", "thinspace", "space"], " "),
    **dict.fromkeys("!/-", ""),
}
_FUNCTIONS = frozenset(
    "log ln lg exp max min arg argmax argmin sin cos tan cot tanh sinh cosh arctan arcsin arccos lim limsup liminf sup "
    "inf det dim deg gcd ker Pr Im Re mod bmod pmod".split()
)
_STYLE = re.compile(
    r"math(?:rm|bf|it|sf|tt|cal|bb|bbm|ds|scr|frak|op|bin|rel|ord|normal|open|close)|text(?:rm|bf|it|sf|tt|sc|up|normal)?"
    r"|operatorname|boldsymbol|[pb]m|pmb|bold|Bbb|cal|rm|bf|it|sf|tt|sc|[mh]box|emph|left|right|middle|[bB]igg?[lrm]?"
    r"|(?:display|text|script|scriptscript)style|(?:no)?limits|ensuremath|underline|underbrace|overbrace|boxed|smash"
    r"|nonumber|allowbreak|xspace|(?:un)?boldmath|small|tiny|large|footnotesize|scriptsize|relax|protect|strut"
)
_HIDES_ARGUMENT = frozenset("label tag hspace vspace phantom vphantom hphantom color textcolor".split())
_ACCENTS = {
    **dict.fromkeys(["hat", "widehat"], "\u0302"),
    **dict.fromkeys(["tilde", "widetilde"], "\u0303"),
    **dict.fromkeys(["bar", "overline"], "\u0304"),
    **dict.fromkeys(["vec", "overrightarrow"], "\u20d7"),
    **{"dot": "\u0307", "ddot": "\u0308", "check": "\u030c", "breve": "\u0306", "mathring": "\u030a"},
}
_DEEPEST = 40

_SPAN = re.compile(
    r"\\\(((?:(?!\\\().){1,2000}?)\\\)"
    r"|(?<![\\\w$])\$(?=[^\s$])([^$]{1,600}?)(?<=[^\s\\])\$(?!\d)"
    r"|(?<=\w)\$([\\^_][^$]{1,100})\$"
)
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.S)


@functools.lru_cache(maxsize=1024)
def tex_symbol(name: str) -> str | None:
    """The character that a command without arguments prints, if it is known."""
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    found = getattr(_known_macros().get_macro_spec(name), "simplify_repl", None)
    return found if isinstance(found, str) and 0 < len(found) <= 2 and "%" not in found else None


@functools.cache
def _known_macros() -> Any:
    from pylatexenc.latex2text import get_default_latex_context_db

    return get_default_latex_context_db()


class _Formula:
    """Reads TeX from left to right."""

    def __init__(self, tex: str) -> None:
        self._tokens = _TOKEN.findall(tex)[::-1]
        self._depth = 0

    def until(self, closer: str | None) -> str:
        text = ""
        while self._tokens and (token := self._tokens.pop()) != closer:
            if token in ("\\over", "\\choose"):
                return _stacked(token, text.strip(), self._nested(lambda: self.until(closer)).strip())
            piece = self._piece(token)
            if token.endswith(("frac", "^", "_")):
                piece = self._set_apart(text, piece, fraction=token.endswith("frac"))
            text += piece
        return text

    def _set_apart(self, before: str, piece: str, *, fraction: bool) -> str:
        """3\\frac{1}{2} is not 31/2, \\frac{1}{2}n is not 1/2n, and x_{i}y is not x_iy."""
        following = self._tokens[-1] if self._tokens else " "
        if not fraction:
            return f"{piece} " if piece[:1] in "^_" and piece[-1:].isalnum() and following.isalnum() else piece
        if re.fullmatch(r"[\w(^{]|\\(?!right|[,;!}])\w*", following) or re.search(r"[^\W\d]$|/$", before):
            return f"({piece})"
        return f" {piece}" if before[-1:].isdigit() else piece

    def _nested(self, read: Callable[[], str]) -> str:
        if self._depth >= _DEEPEST:
            self._tokens.clear()
            return UNREADABLE
        self._depth += 1
        text = read()
        self._depth -= 1
        return text

    def _argument(self) -> str:
        while self._tokens and self._tokens[-1] == " ":
            self._tokens.pop()
        if not self._tokens:
            return ""
        token = self._tokens.pop()
        styled = _STYLE.fullmatch(token[1:]) and token != "\\pm"
        return self._nested(self._argument if styled else lambda: self._piece(token)).strip()

    def _next_is(self, token: str) -> bool:
        return self._tokens[-1:] == [token] and bool(self._tokens.pop())

    def _piece(self, token: str) -> str:
        if token == "{":
            return self._nested(lambda: self.until("}"))
        if token == "^":
            return superscript(self._argument())
        if token == "_":
            lowered = self._argument()
            return lowered and f"_{grouped(lowered)}"
        if token in ("}", "~", "&"):
            return "" if token == "}" else " "
        return self._command(token[1:]) if token.startswith("\\") and len(token) > 1 else token

    def _command(self, name: str) -> str:
        if name in ("frac", "dfrac", "tfrac", "cfrac", "nicefrac", "sfrac", "binom", "dbinom", "tbinom"):
            return _stacked(name, self._argument(), self._argument())
        if name == "sqrt":
            degree = superscript(self._nested(lambda: self.until("]"))) if self._next_is("[") else ""
            return f"{' ' if degree else ''}{degree}√{grouped(self._argument())}"
        if name == "not":
            return unicodedata.normalize("NFC", self._argument().replace("~", "∼") + "\u0338")
        if name in _ACCENTS:
            marked = self._argument()
            return marked + _ACCENTS[name] if len(marked) == 1 else f"{name.removeprefix('wide')}({marked})"
        if name in ("overset", "stackrel", "underset"):
            note, base = self._argument(), self._argument()
            return f"{base}{'_' if name == 'underset' else '^'}{grouped(note)} "
        if name in _HIDES_ARGUMENT:
            self._argument()
            return ""
        if name in _FUNCTIONS:
            return f" {name}" if self._tokens[-1:] in (["_"], ["^"], ["("]) else f" {name} "
        if name != "pm" and _STYLE.fullmatch(name):
            self._next_is("." if name in ("left", "right") else "*")
            return ""
        symbol = tex_symbol(name)
        return UNREADABLE if symbol is None else symbol


def _stacked(command: str, top: str, bottom: str) -> str:
    if command.endswith(("binom", "choose")):
        return f"({grouped(top)} choose {grouped(bottom)})"
    below = f"({bottom})" if bottom.isalpha() and 1 < len(bottom) < 3 else grouped(bottom)
    return f"{grouped(top)}/{below}"


def plain_math(text: str, finish: Callable[[str], str] = str) -> str:
    """Rewrite each `\\(…\\)` and `$…$` span, and pass it through `finish`. Prices such as "$5 and $6" stay."""

    def plain(match: re.Match[str]) -> str:
        return finish(_Formula(match[1] or match[2] or match[3]).until(None).strip())

    return _SPAN.sub(plain, text) if "\\(" in text or "$" in text else text
