"""The words of a text that carry its content, stemmed, for matching one text against another."""

import functools
import re

_FUNCTION_WORDS = frozenset(
    "a an the of and or to in on at by for from with as into onto over via is are was were be been being has have had "
    "do does did it its this that these those which who whom whose what when where while how than then thus so such "
    "also both each either can could may might will would we our ours us they their theirs them there here but if "
    "however moreover furthermore additionally specifically finally further particular addition therefore s".split()
)


@functools.lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    from rouge_score_rs.tokenizers import DefaultTokenizer

    return "".join(DefaultTokenizer(use_stemmer=True).tokenize(word)) if word.isascii() and word.isalpha() else word


def content_terms(text: str) -> list[str]:
    """In order, with repeats. A decimal number is one term."""
    words = re.findall(r"\d+(?:\.\d+)+|[^\W_]+", re.sub(r"(?<=\d),(?=\d{3}\b)", "", text.lower()))
    return [_stem(word) for word in words if word not in _FUNCTION_WORDS]
