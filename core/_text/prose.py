"""Tell a section's prose from its tables, captions, footnotes and equations."""

import bisect
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .cleaning import clean
from .linking import cited_by_sentence
from .markers import without_anchors
from .sentences import ends_sentence, sentence_spans

Line = tuple[str, int | None]  # text and page

_BLOCK_START = re.compile(r"\\begin\{(table|tabular|figure|algorithm|equation|align)\*?\}")
_DISPLAY_MATH = re.compile(r"\\\[(?:(?!\\\[).){0,4000}?\\\](?: ?\(\w{1,4}\))?|\$\$[^$]{0,4000}\$\$")
_CAPTION = re.compile(
    r"[*_]{0,2}(?:Supplementary )?(?:Figure|Fig\.?|Table|Tab\.|Algorithm|Listing|Scheme|FIGURE|FIG\.|TABLE) ?"
    r"[A-Z]?[\dIVX]{1,4}(?:\.\d{1,2})?[a-z]?[*_]{0,2} ?(?:[:|]|\.(?: |\*|$)|[–—-] | (?=[*_]{0,2}[A-Z][a-z]* )|$)"
)
_FOOTNOTE = re.compile(
    r"Footnote[ †*]|[∗†‡§¶⋆]|\*(?=[A-Z][a-z]+ (?:[Aa]uthor|[Cc]ontribution))|\d ?(?:https?://|www\.)"
    r"|(?:Corresponding author|Equal contribution|Key ?words? ?[:—-]|Index Terms|©)"
    r"|Copyright(?::| ©| \([cC]\)| \d{4}| held| is held| by)"
    r"|\d\d(?:st|nd|rd|th) Conference on|Preprint\. Under review"
)
_NUMBERED_NOTE = re.compile(r"\d{1,2} ?[A-Z][a-z]")
_BULLET = re.compile(r"(?:[*•·◦▪●] |[–+-] (?!\d)){1,2}|[•·◦▪●]|\(?(?:\d{1,2}|[ivx]{1,4})[.)] (?=[A-Z*_])")
_RUN_IN_HEAD = re.compile(
    r"\*\*[^*]{2,90}(?:[.:]\*\*|\*\*[.:]) ?(?=[A-Z])"
    r"|[A-Z][^.,:;!?]{2,70}[a-z)s]\.(?=[A-Z](?:[a-z]+,? | [a-z]|[A-Z]+ [a-z]))"
)
_REFERENCE = re.compile(r"(?:[*-] )?(?:\[\d{1,3}\]|[A-Z][^()\[\]]{2,60} [(\[]\d{4}[a-z]?[)\]]) [A-Z][\w.-]*[ ,]+[A-Z]")
_REFERENCE_END = re.compile(r"\b(?:19|20)\d\d[a-z]?\)?\.?$|\d[-–]\d+\.?$|https?://\S+$")
_WORD = re.compile(r"[^\W\d_]{2,}")


_HEAD_NOUN = re.compile(
    r"(?:[a-z]{3,}(?:[ts]ion|ment|ing|ity|ness|ic|[ae]nce|ure|sis|ogy)s?|details|setup|works?|stud(?:y|ies)|models?|data"
    r"|datasets?|baselines?|methods?|tasks?|design|results|search|size|cost|choice|case|sketch|idea|overview|loss)\."
)


class _Piece(NamedTuple):
    """A line of a paragraph, cleaned and as it came."""

    text: str
    page: int | None
    raw: str


def is_caption(text: str) -> bool:
    """Whether a line opens the caption of a figure, table or algorithm."""
    return bool(_CAPTION.match(text))


def _is_table_row(text: str) -> bool:
    return (
        text.startswith("|")
        or (text.count(" & ") >= 2 and not re.search(r"[.!?]\W*$|\d{4}\)", text))
        or text.endswith("\\\\")
    )


def _is_wordy(text: str) -> bool:
    return sum(map(len, _WORD.findall(text))) >= 0.35 * len(text.replace(" ", ""))


def _text_lines(lines: Iterable[Line]) -> Iterator[Line]:
    closing = ""
    for text, page in lines:
        marked, text = text.strip(), without_anchors(text).strip()
        if opening := _BLOCK_START.match(text):
            closing = closing or f"\\end{{{opening[1]}"
        if closing:
            unclosed = len(text) > 300 and ends_sentence(text) and "\\caption" not in text and "&" not in text
            closing = "" if closing in text or unclosed else closing
            if not unclosed:
                continue
        reference = _REFERENCE.match(text) and _REFERENCE_END.search(text[-120:])
        if not (_is_table_row(text) or is_caption(text) or _FOOTNOTE.match(text) or reference):
            yield _DISPLAY_MATH.sub(" ", marked), page


def _paragraphs(lines: Iterable[Line], references: int) -> Iterator[list[_Piece]]:
    """Group lines so that a sentence cut by a page break or a float is whole again."""
    paragraph: list[_Piece] = []
    for raw, page in _text_lines(lines):
        bullet = _BULLET.match(raw)
        raw = raw[bullet.end() :] if bullet else raw
        head = _RUN_IN_HEAD.match(raw)
        text = clean(raw[head.end() :] if head else raw, references=references)
        if not text or not _is_wordy(text):
            continue
        is_open = bool(paragraph) and not ends_sentence(paragraph[-1][0])
        if is_open and _NUMBERED_NOTE.match(text) and page is None:
            continue
        if is_open and not bullet and not head and _goes_on(paragraph[-1][:2], (text, page)):
            paragraph.append(_Piece(text, page, raw))
            continue
        if paragraph:
            yield paragraph
        paragraph = [_Piece(text, page, raw)]
    if paragraph:
        yield paragraph


def _goes_on(previous: Line, line: Line) -> bool:
    turned_page = previous[1] is not None and previous[1] != line[1] and not previous[0].endswith(":")
    return line[0][0].islower() or line[0][0] == "(" or turned_page


def _is_head(first: str, second: str) -> bool:
    """Whether a paragraph opens with a heading of its own, such as "Implementation Details."."""
    words = first.split()
    titled = len(words) <= 8 and all(not word[0].islower() or word in ("and", "of", "for", "on") for word in words)
    return len(second.split()) >= 8 and (titled or (len(words) == 2 and bool(_HEAD_NOUN.fullmatch(words[1]))))


def prose_sentences(lines: Iterable[Line], references: int) -> Iterator[list[tuple[str, int | None, tuple[str, ...]]]]:
    """The paragraphs of a section, each as its sentences with the page on which they start and the ids they cite."""
    for paragraph in _paragraphs(lines, references):
        text = " ".join(piece.text for piece in paragraph)
        if len(text) < 40 and len(text.split()) < 5 and not ends_sentence(text):
            continue  # a label from inside a figure
        starts = [0]
        for piece in paragraph:
            starts.append(starts[-1] + len(piece.text) + 1)
        spans = [(start, end) for start, end in sentence_spans(text) if _WORD.search(text, start, end)]
        texts = [text[start:end] for start, end in spans]
        pages = [paragraph[bisect.bisect(starts, start) - 1].page for start, _ in spans]
        cited = cited_by_sentence(" ".join(piece.raw for piece in paragraph), texts)
        sentences = list(zip(texts, pages, cited, strict=True))
        yield sentences[1:] if len(texts) > 1 and _is_head(texts[0], texts[1]) else sentences
