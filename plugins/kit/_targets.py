"""Which references a generator is trained to write, and in what form."""

import re
from collections.abc import Callable, Sequence

from toolkit.core import Overlap, ends_sentence, split_sentences

_NUMBER = re.compile(r"(?<![\w.(])(?<!\d,)\d+(?:[.,]\d+)*(?![\d)]|[.,]\d)")  # whole, and no list mark


def typical_first(references: Sequence[str]) -> list[str]:
    """The references in order of their agreement with the others, which is what a prediction is scored by."""
    if len(references) < 3:
        return sorted(references, key=len, reverse=True)
    agreement = Overlap(references, references).scores().sum(axis=(0, 2))
    return [references[index] for index in (-agreement).argsort(kind="stable")]


def fit_target(reference: str, source: str | None, *, budget: int, count: Callable[[str], int]) -> str:
    """The reference's whole sentences within the budget.

    Given a `source`, sentences with a number that it lacks are left out: they would teach the model to invent.
    """
    sentences = split_sentences(reference)
    numbers = set(re.findall(r"\d+(?:[.,]\d+)*", source or ""))
    kept: list[str] = []
    for sentence in list(filter(ends_sentence, sentences)) or sentences:
        if source is None or numbers.issuperset(_NUMBER.findall(sentence)):
            budget -= count(sentence)
            if budget < 0 and kept:
                break
            kept.append(sentence)
    return " ".join(kept)
