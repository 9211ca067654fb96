"""A PDF's DOI, arXiv id and year. Only what the file states is taken."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ..._shared.documents.front_matter import ARXIV, find_dois

_OF_DATA = ("10.17605/", "10.5281/", "10.5061/", "10.6084/", "10.13039/", "10.17632/")  # registries and funders
_YEAR = re.compile(
    r"(?:©|\(c\)|copyright|published|the author\(s\)|conference|proceedings|citation:)"
    r"[^\r\n]{0,90}?\b((?:19|20)\d\d)\b",
    re.I,
)


def identifiers(pages: Sequence[str], metadata: Mapping[str, str]) -> dict[str, Any]:
    first = next(filter(str.strip, pages), "")
    end = re.search(r"\n(?:References|REFERENCES)\s", first)
    text = first[: end.start() if end else None]
    arxiv, year = ARXIV.search(text), _YEAR.search(text)
    stamped = 2000 + int(arxiv[1][:2]) if arxiv and arxiv[1][0].isdigit() else None
    return {
        "arxiv_id": arxiv and arxiv[1],
        "doi": _doi(text, pages, metadata.get("Subject", "")),
        "year": stamped or (int(year[1]) if year else None),
    }


def _doi(first: str, pages: Sequence[str], declared: str) -> str | None:
    """That of the first page, else one in the running heads, else that of a closing "Cite as"."""
    on_pages = Counter(doi for page in pages for doi in set(find_dois(page)))
    running = [doi for doi, count in on_pages.most_common(1) if count >= max(3, len(pages) / 2)]
    closing = re.findall(r"(?is)\b(?:cite (?:as|this)|citation:|how to cite).{0,600}", " ".join(pages[-2:]))
    found = [*running, *find_dois(first), *find_dois(declared), *find_dois(" ".join(closing))]
    own = [doi for doi in found if not doi.startswith(_OF_DATA)]
    # A line may break one, and a supplement's may extend it.
    longer = (doi for doi in own if doi.startswith(own[0]) and not re.search(r"\.[sgt]\d{3}$", doi))
    return own[0] if running and own else max(longer, key=len, default=None)
