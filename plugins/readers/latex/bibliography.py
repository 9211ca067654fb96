"""A LaTeX paper's references, from `thebibliography` or from its .bib files."""

import re
from collections.abc import Callable, Collection, Iterator

from toolkit.core import Reference

from .._bibtex import name_parts, parse_bibtex, plain_text
from .tokens import Stack

_TEXT = Callable[[list[str]], str]


def listed(tokens: list[str], text_of: _TEXT) -> Iterator[tuple[Reference, str]]:
    """Each entry of `thebibliography`, with the authors' names if its label has them."""
    stack = Stack(tokens)
    while stack and stack.pop() != "\\bibitem":
        pass
    while stack:
        label, key = text_of(stack.optional() or []), stack.name()
        entry = []
        while stack and (token := stack.pop()) not in ("\\bibitem", "\\end{thebibliography}"):
            entry.append(token)
        blocks = Stack(entry)
        parts = [" ".join(text_of(blocks.until("\\newblock")).split()) for _ in range(entry.count("\\newblock") + 1)]
        title = parts[1].rstrip(".,") if len(parts) > 2 else None
        names = re.match(r"(\D{2,60}?)[ ,]*\(?\d{4}", label)
        yield Reference(id=key, text=" ".join(parts), title=title), names[1] if names else ""
        if token != "\\bibitem":
            return


def from_database(text: str, cited: Collection[str]) -> Iterator[tuple[Reference, str]]:
    """The same for the entries of a .bib file that the paper cites."""
    for entry in parse_bibtex(text).entries:
        if entry.key in cited:
            fields = {field.key.lower(): str(field.value) for field in entry.fields}
            names, title = name_parts(fields.get("author", "")), plain_text(fields.get("title", ""))
            place = plain_text(fields.get("journal") or fields.get("booktitle") or fields.get("journaltitle", ""))
            parts = [
                ", ".join(f"{given} {family}".strip() for family, given in names),
                title,
                place,
                fields.get("year") or fields.get("date", "")[:4],
            ]
            whole = " ".join(f"{part.rstrip('.')}." for part in parts if part)
            surnames = [family for family, _ in names]
            short = " and ".join(surnames) if len(surnames) < 3 else f"{surnames[0]} et al."
            yield Reference(id=entry.key, text=whole, title=title or None, doi=fields.get("doi")), short
