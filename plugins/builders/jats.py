"""Examples for the views `contribution` and `context` from full articles, such as PubMed Central's or a publisher's."""

import html
import random
import re
import tarfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from toolkit import core
from toolkit.core import (
    Builder,
    BuildReport,
    BuildRequest,
    Example,
    Failure,
    InputError,
    Paper,
    Source,
    clean,
    label_roles,
    read,
)

from ._by_roles import RoleSplitter
from ._splits import Splits, line_of, write_splits

_NAMED = re.compile(r"(?:(.+)-)?(train|validation|test)")
_IMPACT = re.compile(rb"impact statement</meta-name>\s*<meta-value>(.{1,2000}?)</meta-value>", re.S)
_LARGEST = 64 * 2**20  # bytes of an article in an archive


class Jats(Builder):
    """Reads a folder of articles, an archive of them, or a folder of archives.

    An archive or folder named FIELD-SPLIT, such as trials-train.tar.xz, gives its papers their field and split.
    """

    class Options(core.Options):
        roles: str | None = Field("shipped:roles", description="none writes only the labels, to train such a model")
        keep_labels: float = Field(0.15, ge=0, le=1, description="share of training papers that keep their labels")
        structured: bool = Field(False, description="take only papers whose abstract has labels")
        impact: bool = Field(False, description="add eLife's impact statement as the reference of the view tldr")
        split: str | None = Field(None, description="write only this split")

    options: Options

    def build(self, request: BuildRequest) -> BuildReport:
        splits, splitter = Splits(request.splits), RoleSplitter(self.options.roles) if self.options.roles else None
        dropped, failures = Counter[str](), list[Failure]()
        only = self.options.split

        def lines() -> Iterator[tuple[str, str]]:
            for path in _collections(request.source):
                named = _NAMED.fullmatch(path.name.partition(".")[0])
                field, given = named.groups() if named else (None, None)
                if only and given and given != only and not request.splits:
                    continue
                for paper, impact in self._papers(path):
                    if isinstance(paper, Failure):
                        failures.append(paper)
                        continue
                    paper = replace(
                        paper, paper_id=paper.doi or paper.paper_id, field=paper.field or field, source=None
                    )
                    split = splits.of(paper) if request.splits or not given else given
                    if reason := self._objection(paper, split):
                        dropped[reason] += 1
                    elif split:
                        example = self._example(paper, training=split == "train")
                        if impact and self.options.impact:
                            example = replace(example, references={"tldr": (impact,)})
                        yield split, line_of(splitter.split(example) if splitter else example)

        written = write_splits(request, [only] if only else splits.names, lines())
        return BuildReport(written=written, dropped=dropped, failures=tuple(failures))

    def _papers(self, path: Path) -> Iterator[tuple[Paper | Failure, str]]:
        """Each with its impact statement, if it has one."""
        if not _is_archive(path):
            for paper in read(path, registry=self.registry):
                is_xml = isinstance(paper, Paper) and str(paper.source).endswith("xml")
                yield paper, _impact(Source(Path(str(paper.source))).data()) if is_xml else ""
            return
        try:
            with tarfile.open(path, "r|*") as archive:
                for member in archive:
                    if member.isfile() and member.name.endswith("xml") and (file := archive.extractfile(member)):
                        for paper in read(data := file.read(_LARGEST), registry=self.registry):
                            yield replace(paper, source=f"{path}: {member.name}"), _impact(data)
        except (tarfile.TarError, EOFError, InputError) as error:
            yield Failure(source=str(path), message=f"the archive is cut off or damaged ({error})."), ""

    def _objection(self, paper: Paper, split: str | None) -> str | None:
        if not split or self.options.split not in (None, split):
            return "in no split"
        if not 1 < len(paper.abstract_sentences) < len(paper.sentences):
            return "no abstract or no body"
        labelled = {role for sentence in paper.abstract_sentences for role in label_roles(sentence.label)}
        return "no labelled results" if self.options.structured and not {"result", "conclusion"} <= labelled else None

    def _example(self, paper: Paper, *, training: bool) -> Example:
        """Most papers have no labels, so most examples lose theirs, and the paragraphs that would give them away."""
        sentences = paper.abstract_sentences
        structured = len({each.label for each in sentences}) > 2
        roles = {each.text: found for each in sentences if structured and (found := label_roles(each.label))}
        if not (training and random.Random(paper.paper_id).random() < self.options.keep_labels):
            sentences = tuple(replace(each, label="", paragraph=0) for each in sentences)
        return Example(paper=replace(paper, abstract_sentences=sentences), roles=roles)


def _impact(article: bytes) -> str:
    found = _IMPACT.search(article)
    return clean(html.unescape(re.sub("<[^>]*>", "", found[1].decode(errors="replace")))) if found else ""


def _is_archive(path: Path) -> bool:
    return path.is_file() and (".tar" in path.suffixes or path.suffix == ".tgz")


def _collections(source: Path) -> list[Path]:
    """What a folder holds, if it is divided into archives or splits, and else the source itself."""
    inside = sorted(source.glob("[!.]*")) if source.is_dir() else []
    return inside if any(_is_archive(each) or _NAMED.fullmatch(each.name) for each in inside) else [source]
