"""LaTeX: a file, a folder or an arXiv archive. Nothing is compiled or run."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from toolkit.core import InputError, Paper, Reader, Source

from .macros import Expander
from .project import Archive, Folder, is_archive, is_main
from .prose import latex_paper

_BY_PRODUCTS = (".bbl", ".bib", ".bst", ".sty", ".cls", ".clo", ".aux", ".log", ".out", ".blg", ".toc", ".eps")
_GRAPHIC = re.compile(r"\\include(?:graphics|pdf)\*?\s*(?:\[[^\]]{0,200}\])?\s*\{+([^{}]{1,200})")
_DATABASES = re.compile(r"\\(?:bibliography|addbibresource)\s*\{([^{}]{1,500})")


def _optional(project: Archive | Folder, name: str) -> str:
    """The paper can be read without its references."""
    try:
        return project.find(name) or ""
    except InputError:
        return ""


class Latex(Reader):
    suffixes = (".tex", ".ltx", ".tar", ".tgz")

    def match(self, source: Source) -> float:
        if is_archive(source):
            return 0.4 if source.head.startswith(b"PK") else 0.5  # arXiv's archives may have any name
        if source.suffix in (".tex", ".ltx") and source.head_text:
            return 0.7
        return 0.55 * (source.head_text[:1] in ("%", "\\") and is_main(source.head_text))

    def read(self, source: Source) -> Iterator[Paper]:
        project = Archive(source) if is_archive(source) else Folder(source)
        expander = Expander(project.find)
        tokens = expander.expand(project.main)
        if "\\bibitem" not in tokens and "\\bibitem" in (compiled := _optional(project, f"{project.stem}.bbl")):
            tokens += ["\\begin{thebibliography}", *expander.expand(compiled[compiled.index("\\bibitem") :])]
        names = [name.strip() for found in _DATABASES.findall(project.main) for name in found.split(",")]
        databases = (_optional(project, f"{name.removesuffix('.bib')}.bib") for name in names[:20])
        paper = latex_paper(tokens, databases)
        yield replace(paper, warnings=tuple(dict.fromkeys(expander.warnings)))

    def companions(self, files: Sequence[Path]) -> Iterator[Path]:
        """A main file's parts, figures and compiled PDF. Other PDFs beside it are papers of their own."""
        texts = {}
        for file in (file for file in files if file.suffix.lower() == ".tex"):
            with contextlib.suppress(InputError):
                texts[file] = Source(file).text()
        for main in (file for file, text in texts.items() if is_main(text)):
            inside = [file for file in files if file.is_relative_to(main.parent)]
            figures = {Path(name).stem for file in inside for name in _GRAPHIC.findall(texts.get(file, ""))}
            for file in inside:
                part = file in texts and not is_main(texts[file])
                figure = file.stem in figures or (file.parent != main.parent and file.parent.name.lower()[:3] == "fig")
                made = file.suffix in _BY_PRODUCTS or file == main.with_suffix(".pdf") or file.stem == "00README"
                if file != main and (part or figure or made):
                    yield file
