"""Find an entry's files. Reference managers write their paths in many ways, and libraries move between machines."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

# The best first. A library can come from anyone, so it is not let to name a file of any other kind.
_PAPERS = (".pdf", ".nxml", ".xml", ".tex", ".docx", ".html", ".htm", ".md", ".txt")


def usable(names: Iterable[str]) -> list[str]:
    """Those that are local files and may hold a paper."""
    local = (name.strip() for name in names if not re.match(r"\s*(?:https?|ftp)://", name))
    ranked = [(_PAPERS.index(ending), name) for name in local if (ending := Path(name).suffix.lower()) in _PAPERS]
    return [name for _, name in sorted(ranked, key=lambda pair: pair[0])]


def find_attachment(name: str, library: Path | None) -> Path | None:
    """Where it is written to be, or else under the library's folder by the end of its path."""
    for path in _places(name, library):
        try:
            if path.is_file():
                return path
        except (OSError, ValueError):  # a name that is too long, or cannot be a path here
            continue
    return None


def _places(name: str, library: Path | None) -> Iterator[Path]:
    if address := re.match(r"(?:file:(?://(?:localhost)?)?|internal-pdf://|attachments:|storage:)(.*)", name):
        name = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(address[1]))
    name = name.replace("\\", "/")
    folder = library.parent if library else Path()
    if not name.startswith("//"):  # another machine's share
        yield folder / name
        if name.startswith("~/"):
            yield Path.home() / name[2:]
        yield Path("/", name)  # Mendeley leaves out the first slash
    parts = [part for part in name.split("/") if part not in ("", "..")]
    if library:
        yield library.with_suffix(".Data").joinpath("PDF", *parts)  # EndNote
        yield from (folder.joinpath(*parts[-count:]) for count in (3, 2, 1))
