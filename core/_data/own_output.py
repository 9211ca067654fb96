"""Tell the summaries that `toolkit run` wrote from papers, so that they can be replaced and are never summarized."""

import re
from collections.abc import Iterable
from pathlib import Path

from .._base.errors import InputError
from .source import Source

NOTE_MARK = "Summary by toolkit"
_SIGNS = re.compile(
    r'\A\{"paper_id": [^\n]*"summaries": \{[^\n]*"evidence": \{'
    r'|\A\{"paper_id": [^\n]*"sentences": \[\{"view": '
    r"|^\d+ supported, \d+ contradicted, \d+ not found\. "
    r"|\Apaper_id,title,[^\n]*warnings,source"
    r"|\A<!doctype html>[^$]{0,300}default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-"
    rf"|^(?:  \w+ = \{{|N1  - ){NOTE_MARK}",
    re.M,
)


def is_own_output(path: Path, headings: Iterable[str]) -> bool:
    """`headings` are those of the views. In text and Markdown, the first stands under a title and an id."""
    try:
        head = Source(path).head_text
    except InputError:
        return False
    names = "|".join(map(re.escape, ["Summary", *filter(None, headings)]))
    paper_id = r"(?:\S*[\d:-]\S*|[^\n]*-[0-9a-f]{8}\S*|Relevance \d[^\n]*|No match\.)"
    in_markdown = rf"## [^\n]*\n\n(?:{paper_id}\n\n){{1,2}}### (?:{names})\n"
    in_text = rf"(?:[^\n]+\n){{1,4}}{paper_id}\n(?:Relevance(?:[^\n]+\n){{1,9}})?\n(?:{names})\n  \S"
    untitled = rf"## {paper_id}\n\n### (?:{names})\n"
    return bool(_SIGNS.search(head) or re.match(f"{in_markdown}|{in_text}|{untitled}", head[:4000]))
