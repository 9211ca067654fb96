"""From an entry to its paper, whatever the format of the library."""

import contextlib
import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from toolkit.core import Failure, InputError, LibraryEntry, Paper, Reader, Source, UnreadEntry, clean, read

from ..._shared.corpora.records import year_of
from .attachments import find_attachment, usable


@dataclass(frozen=True)
class Item:
    """An entry, where it stands in its file, and the paths of its attachments as they are written there."""

    place: str
    entry: LibraryEntry
    attachments: Sequence[str] = ()


class Library(Reader):
    """A reader of a reference manager's export."""

    @abstractmethod
    def items(self, source: Source) -> Iterator[Item | Failure]: ...

    def read(self, source: Source) -> Iterator[Paper | Failure]:
        keys: Counter[str] = Counter()
        for item in self.items(source):
            if isinstance(item, Failure):
                yield item
                continue
            key = item.entry.key or _made_key(item.entry)
            keys[key] += 1
            yield self._paper(item, key if keys[key] == 1 else f"{key}-{keys[key]}", source.path)

    def companions(self, files: Sequence[Path]) -> Iterator[Path]:
        for file in files:
            if file.suffix.lower() in self.suffixes and self.match(source := Source(file)) > 0.5:
                with contextlib.suppress(InputError):
                    names = (name for item in self.items(source) if isinstance(item, Item) for name in item.attachments)
                    yield from filter(None, (find_attachment(name, file) for name in usable(names)))

    def _paper(self, item: Item, paper_id: str, library: Path | None) -> Paper | Failure:
        common, problems = item.entry.common, []
        paper = listed = Paper.build(
            paper_id=paper_id, title=common.get("title", ""), abstract=common.get("abstract", "")
        )
        for name in usable(item.attachments):
            path = find_attachment(name, library)
            found = next(read(path, registry=self.registry)) if path else None
            if isinstance(found, Paper) and not found.entry:
                paper = found
                break
            cause = f"could not be read: {found.message.rstrip('.')}" if isinstance(found, Failure) else "is missing"
            problems.append(f"The attachment {name} {cause}.")
        if not paper.sentences:
            message = " ".join(["the entry has no abstract, and no attachment that can be read.", *problems])
            return UnreadEntry(source=item.place, paper_id=paper_id, message=message, entry=item.entry)
        if paper is listed:
            problems.append("Only the abstract was read.")
        arxiv = re.fullmatch(r"(?:arXiv:)?(\d{4}\.\d{4,5})(?:v\d+)?", common.get("eprint", ""))
        return replace(
            paper,
            paper_id=paper_id,
            title=listed.title or paper.title,
            abstract_sentences=paper.abstract_sentences or listed.abstract_sentences,
            authors=tuple(clean(f"{given} {family}", citations=False) for family, given in item.entry.names)
            or paper.authors,
            year=year_of(common.get("year")) or paper.year,
            doi=re.sub(r"^(?:https?://(?:dx\.)?doi\.org/|doi:)", "", common.get("doi", "")) or paper.doi,
            arxiv_id=arxiv[1] if arxiv else paper.arxiv_id,
            warnings=(*problems, *paper.warnings),
            entry=item.entry,
        )


def split_name(name: str) -> tuple[str, str]:
    """From "Family, Given". A name without a comma, or with one at its end, is an organization's."""
    if name.endswith(",") or "," not in name:
        return name.strip(" ,"), ""
    family, _, given = name.partition(",")
    return family.strip(), given.strip()


def _made_key(entry: LibraryEntry) -> str:
    words = [entry.names[0][0] if entry.names else "", *re.findall(r"\w{4,}", entry.common.get("title", ""))[:1]]
    return (
        re.sub(r"\W", "", f"{words[0]}{year_of(entry.common.get('year')) or ''}{''.join(words[1:])}").lower() or "entry"
    )
