"""Papers as BibTeX and RIS, with their summaries as a note. An entry that came in the same format keeps all it had."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from .._base.escaping import latex, terminal
from .._data.entry import LibraryEntry
from .._data.own_output import NOTE_MARK
from .._data.paper import Paper
from .._data.summary import Summary

_NOTE_FIELDS = ("annote", "note", "annotation", "summary")  # the first that an entry does not use takes the summary
_VERBATIM = ("doi", "url", "eprint")
_RIS_KINDS = {"article": "JOUR", "inproceedings": "CONF", "conference": "CONF", "book": "BOOK", "incollection": "CHAP"}
_RIS_KINDS |= {
    "inbook": "CHAP",
    "phdthesis": "THES",
    "mastersthesis": "THES",
    "techreport": "RPRT",
    "unpublished": "UNPB",
}
_RIS_TAGS = {
    "title": "TI",
    "year": "PY",
    "journal": "T2",
    "booktitle": "T2",
    "volume": "VL",
    "number": "IS",
    "doi": "DO",
}
_RIS_TAGS |= {"publisher": "PB", "url": "UR", "abstract": "AB", "issn": "SN", "isbn": "SN", "note": "N1"}


class Keys:
    """Gives each entry a key that no other in the file has."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def of(self, entry: LibraryEntry) -> str:
        family = unicodedata.normalize("NFKD", entry.names[0][0].split()[-1]) if entry.names else "paper"
        made = re.sub(r"[^a-z0-9]", "", f"{family}{entry.common.get('year', '')[:4]}".lower()) or "paper"
        own = entry.key if entry.format == "bibtex" else re.sub(r"[^\w:./+-]", "", entry.key)
        key = stem = own or made
        while self._counts[key.lower()]:
            self._counts[stem.lower()] += 1
            key = f"{stem}-{self._counts[stem.lower()]}"
        self._counts[key.lower()] += 1
        return key


def entry_of(paper: Paper) -> LibraryEntry:
    """Its own, or one of what was read from the paper."""
    if paper.entry:
        return paper.entry
    common = {
        "title": paper.title,
        "year": str(paper.year or ""),
        "doi": paper.doi or "",
        "eprint": paper.arxiv_id or "",
    }
    common["archiveprefix"] = "arXiv" if paper.arxiv_id else ""
    return LibraryEntry(format="", key="", kind="misc", common=common, names=tuple(map(_name, paper.authors)))


def _name(name: str) -> tuple[str, str]:
    words = name.split()
    if (
        "," in name
        or len(words) > 5
        or re.search(r"\b(?:and|of|for|[Tt]he|Group|Consortium|Collaboration|Team)\b|&", name)
    ):
        return name, ""
    start = next((number for number, word in enumerate(words) if number and word.islower()), len(words) - 1)
    return " ".join(words[start:]), " ".join(words[:start])


def _note(summary: Summary) -> list[str]:
    views = (
        f"{summary.style(view).heading}. {text or summary.style(view).silence}"
        for view, text in summary.summaries.items()
    )
    return [f"{NOTE_MARK}.", *views]


def bibtex(entry: LibraryEntry, key: str, summary: Summary | None) -> str:
    fields = list(entry.fields if entry.format == "bibtex" else _bibtex_fields(entry))
    if summary:
        fields = [(name, value) for name, value in fields if not value.startswith(f"{{{NOTE_MARK}")]
        used = {name.lower() for name, _ in fields}
        free = next((name for name in _NOTE_FIELDS if name not in used), "toolkit")
        fields.append((free, "{" + "\n\n".join(map(_tex, _note(summary))) + "}"))
    body = "".join(f"  {name} = {value},\n" for name, value in fields)
    return terminal(f"@{entry.kind}{{{key},\n{body}}}\n".replace("\t", " "))


def _bibtex_fields(entry: LibraryEntry) -> Iterator[tuple[str, str]]:
    def protected(part: str) -> str:
        return f"{{{_tex(part)}}}" if re.search(r",|\band\b", part, re.I) else _tex(part)

    names = (
        f"{protected(family)}, {protected(given)}" if given else f"{{{_tex(family)}}}" for family, given in entry.names
    )
    if entry.names:
        yield "author", f"{{{' and '.join(names)}}}"
    for name, value in entry.common.items():
        text = re.sub(r"[{}\\\s]", "", value) if name in _VERBATIM else _tex(value)
        name = "booktitle" if name == "journal" and entry.kind in ("inproceedings", "incollection") else name
        if text:
            yield name, f"{{{{{text}}}}}" if name == "title" else f"{{{text}}}"


def _tex(text: str) -> str:
    """BibTeX counts escaped braces too, so one without a partner would end the field."""
    return latex(text).replace("\\{", r"\textbraceleft{}").replace("\\}", r"\textbraceright{}")


def ris(entry: LibraryEntry, key: str, summary: Summary | None) -> str:
    fields = list(entry.fields if entry.format == "ris" else _ris_fields(entry, key))
    if summary:
        fields = [*(each for each in fields if not each[1].startswith(NOTE_MARK)), ("N1", " ".join(_note(summary)))]
    return "".join(f"{terminal(tag)}  - {terminal(' '.join(value.split()))}\n" for tag, value in [*fields, ("ER", "")])


def _ris_fields(entry: LibraryEntry, key: str) -> Iterator[tuple[str, str]]:
    yield from (("TY", _RIS_KINDS.get(entry.kind.lower(), "GEN")), ("ID", key))
    for family, given in entry.names:
        yield "AU", f"{family}, {given}" if given else f"{family},"  # the comma marks a name that is not to be split
    yield from ((tag, entry.common[name]) for name, tag in _RIS_TAGS.items() if entry.common.get(name))
    yield from zip(
        ("SP", "EP"), filter(None, re.split(r" ?[-–]+ ?", entry.common.get("pages", ""), maxsplit=1)), strict=False
    )
    yield from (("KW", word.strip()) for word in re.split("[,;]", entry.common.get("keywords", "")) if word.strip())
