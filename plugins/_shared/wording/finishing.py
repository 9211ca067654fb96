"""From what a model wrote to whole sentences."""

from toolkit.core import ends_sentence, split_sentences

from .support import repeats


def whole_sentences(text: str) -> list[str]:
    """The sentences up to the last that is finished, without repeats."""
    sentences = split_sentences(text)
    while sentences and not ends_sentence(sentences[-1]):
        sentences.pop()
    kept: list[str] = []
    for sentence in sentences:
        kept += [sentence] * (not any(repeats(sentence, earlier) for earlier in kept))
    return kept
