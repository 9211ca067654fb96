"""The columns of `features=2`: a sentence's role, its figures, and its place in the paper's argument."""

import re
from collections import Counter

import numpy as np

from toolkit.core import Paper
from toolkit.plugins.kit import SENTENCE_ROLES

ROLE_COLUMN = 14  # the first of those with the roles' chances
DISCOURSE_COUNT = ROLE_COLUMN + 2 * len(SENTENCE_ROLES) + 1

_TESTED = re.compile(r"\b[pP] ?[<=>≤]|\bCI\b")
_FIGURE = re.compile(r"\d\.\d|\d ?%")


def discourse_features(paper: Paper, roles: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """(sentences, DISCOURSE_COUNT). `copies` counts the sentences that are nearly the same as each, itself among them.

    A zone is all the sections of one role, such as the discussion with its subsections.
    """
    sizes = Counter(sentence.role for sentence in paper.sentences)
    last = {sentence.role: (sentence.part, sentence.paragraph) for sentence in paper.sentences}
    seen: Counter[str] = Counter()
    rows = []
    for sentence, following in zip(paper.sentences, [*paper.sentences[1:], None], strict=True):
        before, size, here = seen[sentence.role], sizes[sentence.role], (sentence.part, sentence.paragraph)
        seen[sentence.role] += 1
        rows.append(
            [
                sentence.cites,
                bool(_TESTED.search(sentence.text)),
                min(len(_FIGURE.findall(sentence.text)), 6) / 6,
                min(len(sentence.text) / 400, 1.5),
                before / size,
                1 / (1 + before / 3),
                1 / (1 + (size - 1 - before) / 3),
                here == last[sentence.role],
                following is None or here != (following.part, following.paragraph),
                *(role in sizes for role in ("introduction", "discussion", "conclusion", "background")),
                bool(re.search("primary|main|principal|key", sentence.heading, re.I)),
            ]
        )
    zones = np.array([sentence.role for sentence in paper.sentences])
    earlier = np.zeros_like(roles)  # how many sentences of each role stand before it in its zone
    for zone in sizes:
        earlier[zones == zone] = roles[zones == zone].cumsum(axis=0) - roles[zones == zone]
    return np.column_stack([rows, roles, roles / (1 + earlier), np.log(copies).clip(max=3) / 2]).astype(np.float32)
