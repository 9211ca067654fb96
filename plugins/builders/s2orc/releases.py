"""What a record of each S2ORC release holds: a paper, and the sentences in which it cites others."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterator

from toolkit.core import Paper, clean, split_sentences

from ..._shared.corpora.records import Record, record_id
from ..._shared.corpora.s2orc import parse_of, s2orc_paper
from ..._shared.corpora.semantic_scholar import (
    annotated_paper,
    annotated_text,
    attributes,
    citation_spans,
    is_annotated,
    spans,
)

Mentions = dict[str, list[str]]  # the other paper's id -> the sentences
_Paragraph = tuple[str, list[tuple[int, object]]]  # its text, and each citation's offset and cited paper, if known


def is_parse(record: Record) -> bool:
    """Whether it is the record for a paper's text, which may still be missing, and not for its metadata."""
    return is_annotated(record) or any(key in record for key in ("body_text", "grobid_parse", "latex_parse"))


def has_body(record: Record) -> bool:
    return bool(annotated_text(record)[0] if is_annotated(record) else parse_of(record).get("body_text"))


def paper_of(record: Record, details: Record) -> Paper:
    return annotated_paper(record, details) if is_annotated(record) else s2orc_paper(record, details)


def citing_sentences(record: Record) -> Mentions:
    """For each paper that the record cites, the sentences that hold the start of a citation's span."""
    found: Mentions = defaultdict(list)
    for text, citations in _annotated(record) if is_annotated(record) else _listed(parse_of(record)):
        linked = [(start, str(cited)) for start, cited in citations if cited]
        sentences = split_sentences(text) if linked else []
        # Offsets are counted without spaces, which splitting changes.
        ends = list(itertools.accumulate(len(sentence.replace(" ", "")) for sentence in sentences))
        indices = [(bisect.bisect(ends, len("".join(text[:start].split()))), cited) for start, cited in linked]
        cleaned = {index: clean(sentences[index]) for index in dict(indices) if index < len(sentences)}
        for index, cited in indices:
            if cleaned.get(index) and cleaned[index] not in found[cited]:
                found[cited].append(cleaned[index])
    found.pop(record_id(record), None)
    return found


def _listed(parse: Record) -> Iterator[_Paragraph]:
    """The releases 20190928, where the key is `links`, and 20200705."""
    links = {key: each.get("link") or each.get("links") for key, each in (parse.get("bib_entries") or {}).items()}
    for paragraph in parse.get("body_text") or []:
        cited = [(int(span["start"]), links.get(span.get("ref_id"))) for span in paragraph.get("cite_spans") or []]
        yield paragraph.get("text") or "", cited


def _annotated(record: Record) -> Iterator[_Paragraph]:
    """A citation names the cited paper itself, or an entry of the bibliography that does."""
    text, annotations = annotated_text(record)
    entries = spans(annotations, "bibentry") + spans(
        (record.get("bibliography") or {}).get("annotations") or {}, "bib_entry"
    )
    links = {each["id"]: each.get("matched_paper_id") for each in map(attributes, entries) if "id" in each}
    citations = [
        (span["start"], attributes(span).get("matched_paper_id") or links.get(attributes(span).get("ref_id")))
        for span in citation_spans(annotations)
    ]
    for paragraph in spans(annotations, "paragraph"):
        start, end = paragraph["start"], paragraph["end"]
        yield text[start:end], [(offset - start, cited) for offset, cited in citations if start <= offset < end]
