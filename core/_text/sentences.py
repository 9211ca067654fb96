"""Sentence boundaries: sentencex, corrected for the abbreviations of scientific prose."""

import re

import sentencex

_ALWAYS_CONTINUES = re.compile(
    r"(?:^|[\s(\[])(?:e\.g|i\.e|cf|vs|viz|w\.r\.t|a\.k\.a|s\.t|Dr|Prof|Figs?|Eqn?s?|cvs?|ssp|subsp|var|pv|syn)\.$", re.I
)
_ABBREVIATION = re.compile(
    r"(?:^|[\s(\[])(?:al|eqs?|eqns?|figs?|tabs?|secs?|sect|refs?|resp|app|appx|alg|algo|thm|def|prop|lem|cor|ch"
    r"|nos?|vol|pp?|approx|ca|etc|spp?|suppl?|i\.i\.d|w\.l\.o\.g|a\.s|[a-z])\.$",
    re.I,
)
_NEW_SENTENCE = re.compile(r"[\"“‘']?[A-Z](?:[a-z]| [a-z]|[A-Z]+\b(?!\.\d))")
_MISSED = re.compile(r"(?<=[\w%)\]”][.!?]) (?=[A-Z])")
_ENDING = re.compile(r"[.!?。][\"'”’)\]]{0,2}$")
_INITIAL = re.compile(r"(?:^|[\s(.])[A-Z]\.$")
_LABEL = re.compile(r"\b(?:Appendix|App\.|Section|Table|Figure|Fig\.|[a-z]{3,}) [A-Z]\.$")
_OPENER = re.compile(
    r"(?:The|This|These|That|We|Our|In|It|For|As|To|A|An|However|Then|Thus|If|When|Here|Finally|Note|There)\b"
)


def ends_sentence(text: str) -> bool:
    """Whether the text ends on a full stop, question mark or exclamation mark that closes a sentence."""
    tail = text.rstrip()[-12:]
    return bool(_ENDING.search(tail)) and not _ALWAYS_CONTINUES.search(tail)


def _continues(previous: str, following: str) -> bool:
    tail = previous[-24:]
    if _ALWAYS_CONTINUES.search(tail) or re.fullmatch(r"\(?\w{1,2}\.", previous):
        return True
    if not _ENDING.search(tail):
        return True
    if re.match(r"\([a-z]|[a-z]+ [a-z]", following) and re.search(r"\b[A-Z][a-z]{0,7}\.$", tail):
        return True  # a shortened name, such as a species' author
    if _INITIAL.search(tail):
        return not (_OPENER.match(following) or (_LABEL.search(tail) and _NEW_SENTENCE.match(following)))
    return bool(_ABBREVIATION.search(tail)) and not _NEW_SENTENCE.match(following)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The (start, end) offsets of the sentences in text with single spaces and no line breaks."""
    # sentencex never splits inside quotes or brackets, so one unclosed mark would swallow a paragraph.
    starts = {0, *(match.end() for match in _MISSED.finditer(text))}
    for offset in range(0, len(text), 4000):  # its time grows faster than its input
        position = offset
        for index, piece in enumerate(sentencex.segment("en", text[offset : offset + 4000])):
            position = text.find(piece.strip(), position)
            if position < 0:
                break
            if index and piece.strip() and text[position - 1] in " 。":
                starts.add(position)
            position += len(piece.strip())
    spans: list[tuple[int, int]] = []
    ordered = sorted(starts)
    for start, end in zip(ordered, [*ordered[1:], len(text)], strict=True):
        end -= text[start:end].endswith(" ")
        if spans and _continues(text[max(spans[-1][0], spans[-1][1] - 24) : spans[-1][1]], text[start : start + 24]):
            spans[-1] = (spans[-1][0], end)
        elif end > start:
            spans.append((start, end))
    return spans


def split_sentences(text: str) -> list[str]:
    """The sentences of English text."""
    text = " ".join(text.split())
    return [text[start:end] for start, end in sentence_spans(text)]


def split_view(text: str) -> list[str]:
    """The sentences of a view's text, in which a line break also ends one."""
    return [sentence for line in text.splitlines() for sentence in split_sentences(line)]
