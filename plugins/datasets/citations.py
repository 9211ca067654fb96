"""The view `prior-work`: PDFs beside their publisher's JATS to score on, and SciCite's sentences to train on."""

from collections.abc import Iterator
from pathlib import Path

from toolkit.core import Dataset, Example, InputError, Paper, Sentence, Source, batched, cache_key, clean, read

from .._shared.corpora.records import Record, convert, require


class Citations(Dataset):
    """A reference is a cited work's title and a sentence that cites it, on two lines, as the JATS has them."""

    metrics = ("prior-work",)

    def examples(self, path: Path) -> Iterator[Example]:
        if path.is_dir():
            yield from map(self._pair, sorted(path.glob("*.pdf")))
            return
        rows = (require(convert(place, record, _intent)) for place, record in Source(path).records())
        for batch in batched(rows, 8):
            sentences = tuple(Sentence(text=text) for text, _ in batch if text)
            paper = Paper(paper_id=cache_key(batch), abstract_sentences=sentences)
            yield Example(paper=paper, roles={text: (label,) for text, label in batch})

    def _pair(self, pdf: Path) -> Example:
        xml = [each for ending in (".xml", ".nxml", ".xml.gz") if (each := pdf.with_suffix(ending)).is_file()]
        if not xml:
            raise InputError(f"{pdf}: there is no JATS of the same name beside it.")
        paper, truth = (require(next(read(each, registry=self.registry))) for each in (pdf, xml[0]))
        titles = {each.id: each.likely_title() or each.text for each in truth.references}
        cited = tuple(f"{titles[key]}\n{each.text}" for each in truth.sentences for key in each.citations)
        return Example(paper=paper, references={"prior-work": cited})


def _intent(record: Record) -> tuple[str, str]:
    return clean(record["text"]), record["label"]
