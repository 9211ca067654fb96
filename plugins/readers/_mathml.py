"""MathML as TeX, which cleaning then writes as plain text."""

import re

from ._xml import Element

_SHAPES = {
    "mfrac": r"\frac{%s}{%s}",
    "msup": "%s^{%s}",
    "msub": "%s_{%s}",
    "msubsup": "%s_{%s}^{%s}",
    "munder": "%s_{%s}",
    "munderover": "%s_{%s}^{%s}",
    "mover": "%s^{%s}",
}
_ACCENTS = {
    mark: name
    for marks, name in [
        ("^ˆ\u0302", "hat"),
        ("~˜\u0303", "tilde"),
        ("¯‾―_\u0304\u0305", "bar"),
        ("→\u20d7", "vec"),
        (".˙\u0307", "dot"),
    ]
    for mark in marks
}


def mathml_tex(element: Element) -> str:
    tag = element.tag
    if tag in ("annotation", "annotation-xml", "mphantom", "none"):
        return ""
    if tag == "mspace":
        return " "
    if not len(element):
        text = re.sub(r"[\u2061-\u2064]", "", element.text or "")
        return re.sub(r"[{}_$&%#]", r"\\\g<0>", text.replace("\\", "∖").replace("~", "∼"))
    parts = [mathml_tex(child) for child in element]
    if tag == "mover" and (mark := (element[-1].text or "").strip()) in _ACCENTS:
        return f"\\{_ACCENTS[mark]}{{{parts[0]}}}"
    if tag == "mroot" and len(parts) == 2:
        return f"\\sqrt[{parts[1]}]{{{parts[0]}}}"
    if tag == "msqrt":
        return f"\\sqrt{{{''.join(parts)}}}"
    if tag == "mfenced":
        opening, closing = (re.sub("[{}]", r"\\\g<0>", element.get(*each)) for each in (("open", "("), ("close", ")")))
        return opening + element.get("separators", ",")[:1].join(parts) + closing
    if tag == "mmultiscripts":
        return _with_scripts(element, parts)
    if tag in _SHAPES and _SHAPES[tag].count("%s") == len(parts):
        compound = tag != "mfrac" and element[0].tag == "mfrac"
        return _SHAPES[tag] % (f"({parts[0]})" if compound else parts[0], *parts[1:])
    return {"mtable": "; ", "mtr": " "}.get(tag, "").join(parts)


def _with_scripts(element: Element, parts: list[str]) -> str:
    """Pairs of a lower and an upper script follow the base, and then those that stand before it."""
    divide = next((index for index, child in enumerate(element) if child.tag == "mprescripts"), len(parts))
    after, before = (
        "".join(f"{'_^'[index % 2]}{{{script}}}" for index, script in enumerate(scripts))
        for scripts in (parts[1:divide], parts[divide + 1 :])
    )
    return before + parts[0] + after
