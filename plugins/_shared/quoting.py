"""A paper's own words, for when they are the summary or have to stand in for one."""

from toolkit.core import Extract

LONGEST_QUOTE = 200  # words of one sentence


def shortened(sentence: str) -> str:
    words = sentence.split()
    return sentence if len(words) <= LONGEST_QUOTE else " ".join(words[:LONGEST_QUOTE]).rstrip(",;:") + "..."


def own_words(extract: Extract, view: str) -> list[str]:
    """The two or three best sentences."""
    return [shortened(sentence.text) for sentence in extract.select(view, budget=60, whole=True)]
