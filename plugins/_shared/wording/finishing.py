"""From what a model wrote to whole sentences."""

from toolkit.core import ends_sentence

from .support import repeats


def finished(sentences: list[str]) -> list[str]:
    """The sentences up to the last that has its ending."""
    last = max((number for number, sentence in enumerate(sentences, 1) if ends_sentence(sentence)), default=0)
    return sentences[:last]


def without_repeats(sentences: list[str]) -> list[str]:
    kept: list[str] = []
    for sentence in sentences:
        if not any(repeats(sentence, earlier) for earlier in kept):
            kept.append(sentence)
    return kept
