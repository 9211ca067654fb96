"""Find a marked stretch of text again after cleaning has changed its spaces and citations."""

import re
from collections.abc import Iterable


def letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower().replace("prior work", ""))


def holds_span(sentence: str, spans: Iterable[str]) -> bool:
    """Whether it holds one of the spans, or is itself a part of one."""
    own = letters(sentence)
    return any(span in own or (len(own) > 30 and own in span) for span in map(letters, spans) if span)
