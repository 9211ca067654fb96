"""Plain text: the reader of last resort."""

from collections.abc import Iterator

from toolkit.core import MAX_TEXT, InputError, Paper, Reader, Source

from .._shared.documents.plain_text import parse_text

_NOT_TEXT = (".json", ".jsonl", ".ndjson", ".pdf", ".xml", ".nxml", ".csv", ".tsv")


class Text(Reader):
    suffixes = (".txt", ".text")

    def match(self, source: Source) -> float:
        return 0.1 if source.head_text and not source.first_records else 0

    def read(self, source: Source) -> Iterator[Paper]:
        head = source.head_text
        if head[:15].lower().startswith(("<!doctype html", "<html")):
            raise InputError("a web page, not a paper. If it is a failed download, fetch the paper again.")
        if head.startswith("<?xml"):
            raise InputError("XML, but neither JATS nor TEI.")
        if head.startswith(("{", "[")) and (source.suffix in _NOT_TEXT or head[1:].lstrip()[:1] in '"{'):
            failure = next((record for _, record in source.records()), None)
            raise InputError(getattr(failure, "message", "it holds no papers."))
        if source.suffix in _NOT_TEXT:
            raise InputError(f"it is named {source.suffix} but is not in that format. For plain text, name it .txt.")
        yield parse_text(source.text(MAX_TEXT))
