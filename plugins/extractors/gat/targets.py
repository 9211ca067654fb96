"""What the ranker is taught."""

from collections.abc import Sequence

import numpy as np

from toolkit.core import Overlap, Paper


def target(paper: Paper, references: Sequence[str]) -> np.ndarray:
    """A distribution over the sentences: mostly by ROUGE gained per word, and a quarter by the greedy oracle's picks.

    A sentence of the body earns less for what the abstract says too. Without that, and with the oracle alone, the
    ranker favours long restatements of the abstract and loses a point of ROUGE.
    """
    texts = [sentence.text for sentence in paper.sentences]
    overlap, abstract = Overlap(texts, references), range(len(paper.abstract_sentences))
    gain = overlap.gains()
    gain[len(abstract) :] = (0.4 * gain + 0.6 * overlap.gains(abstract))[len(abstract) :]
    per_word = 100 * gain / np.array([len(text.split()) + 8 for text in texts])
    worth = np.exp((per_word - per_word.max()) / 0.15)
    picks = np.zeros(len(texts))
    for reference in range(len(references)):
        picks[overlap.greedy(reference)] += 1
    return 0.75 * worth / worth.sum() + 0.25 * picks / max(picks.sum(), 1)
