"""The place of a sentence as the contribution classifier is told it."""


def third(index: int, count: int) -> int:
    """Of more than three sentences, the first two thirds hold floor(count / 3) each."""
    return min(index // max(count // 3, 1), 2)
