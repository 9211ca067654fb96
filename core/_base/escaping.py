"""Keep users' text as text in spreadsheets, Markdown, LaTeX and terminals."""

import re

_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}


def cell(value: object) -> object:
    """A CSV cell that no spreadsheet runs as a formula, and no terminal as a command."""
    risky = isinstance(value, str) and (value.lstrip()[:1] in ("=", "+", "-", "@") or value[:1] in ("\t", "\r"))
    text = f"'{value}" if risky else value
    return terminal(text.replace("\t", " ").replace("\r\n", "\n")) if isinstance(text, str) else text


def markdown(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]|~$#!]", r"\\\g<0>", terminal(" ".join(text.split())))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"^(\d*)([-+=]|(?<=\d)[.)](?= ))", r"\1\\\2", text)


def latex(text: str) -> str:
    return re.sub(
        r"[\\~^<>|\[\]&%$#_{}]", lambda match: _TEX.get(match[0], "\\" + match[0]), terminal(" ".join(text.split()))
    )


def terminal(text: str) -> str:
    """Control characters, which a file's name can hold, become visible."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e]", lambda match: ascii(match[0])[1:-1], text)
