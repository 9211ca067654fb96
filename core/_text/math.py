"""Inline TeX as plain text: `\\alpha_{i} \\leq 1` becomes `α_i ≤ 1`."""

import re
import unicodedata

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega"
).split()
_SYMBOLS = {
    **{name: unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('lambda', 'lamda')}") for name in _GREEK},
    **{name.title(): unicodedata.lookup(f"GREEK CAPITAL LETTER {name.replace('lambda', 'lamda')}") for name in _GREEK},
    **dict(
        pair.split(":")
        for pair in (
            "times:× cdot:· pm:± leq:≤ le:≤ geq:≥ ge:≥ neq:≠ ne:≠ approx:≈ sim:~ simeq:≃ in:∈ notin:∉ subset:⊂ "
            "subseteq:⊆ cup:∪ cap:∩ to:→ rightarrow:→ leftarrow:← Rightarrow:⇒ mapsto:→ infty:∞ sum:Σ prod:Π int:∫ "
            "sqrt:√ nabla:∇ partial:∂ ell:ℓ ldots:… dots:… cdots:… ll:≪ gg:≫ top:T circ:° ast:* star:* prime:′ "
            "forall:∀ exists:∃ mid:| langle:⟨ rangle:⟩ propto:∝ equiv:≡ coloneqq:= varepsilon:ε varphi:φ vartheta:θ "
            "uparrow:↑ downarrow:↓ otimes:⊗ odot:⊙ oplus:⊕ lesssim:≲ gtrsim:≳"
        ).split()
    ),
    **{name: f"{name} " for name in "log ln exp max min arg sin cos tanh lim sup inf det".split()},
}
_SPAN = re.compile(
    r"\\\(((?:(?!\\\().){1,600}?)\\\)"
    r"|(?<![\\\w$])\$(?=[^\s$])([^$]{1,300}?)(?<=[^\s\\])\$(?!\d)"
    r"|(?<=\w)\$([\\^_][^$]{1,100})\$"
)
_FRACTION = re.compile(r"\\[dt]?frac\s?\{([^{}]{1,60})\}\s?\{([^{}]{1,60})\}")
_COMMAND = re.compile(r"\\([A-Za-z]+|.)")


def _symbol(match: re.Match[str]) -> str:
    name = match[1]
    if name.isalpha():
        return _SYMBOLS.get(name, "")
    return name if name in "%&#|_$" else " "


def _plain(match: re.Match[str]) -> str:
    tex = _FRACTION.sub(r"\1/\2", match[1] or match[2] or match[3])
    return _COMMAND.sub(_symbol, tex).replace("{", "").replace("}", "").strip()


def plain_math(text: str) -> str:
    """Rewrite each `\\(…\\)` and `$…$` span. Prices such as "$5 and $6" are left alone."""
    return _SPAN.sub(_plain, text) if "\\(" in text or "$" in text else text
